sources = files('envelope.cpp', 'isa.cpp', 'status.cpp')
subdir('associative')
subdir('episodic')
subdir('store')

library = static_library(
  'ecphor',
  sources,
  platform_sources,
  cpp_args: library_args,
  dependencies: platform_deps,
  include_directories: library_includes,
  link_whole: path_libraries,
  install: true,
)
install_subdir('../include/ecphor', install_dir: get_option('includedir'))

ecphor_dep = declare_dependency(
  link_with: library,
  include_directories: public_includes,
  dependencies: [xtensor, xtl, usage_dep],
)
meson.override_dependency('ecphor', ecphor_dep)
