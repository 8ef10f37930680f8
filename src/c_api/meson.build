# It only converts arguments, so it gains nothing from the optimiser's time.
c_api = static_library(
  'c-api',
  ['classifier.cpp', 'common.cpp', 'engine.cpp', 'hierarchy.cpp', 'medium.cpp', 'memory.cpp', 'store.cpp'],
  bare_metal ? [] : ['store_file.cpp'],
  cpp_args: library_args + ['-DECPHOR_VERSION="@0@"'.format(meson.project_version())],
  include_directories: library_includes,
  override_options: get_option('optimization') in ['2', '3'] ? ['optimization=1'] : [],
)
