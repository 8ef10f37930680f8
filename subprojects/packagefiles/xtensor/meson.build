project('xtensor', 'cpp', version: '0.24.3')

xtensor_dep = declare_dependency(
  include_directories: 'include',
  variables: {'includedir': meson.current_source_dir() / 'include'},
)
