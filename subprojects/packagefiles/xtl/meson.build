project('xtl', 'cpp', version: '0.7.2')

xtl_dep = declare_dependency(
  include_directories: 'include',
  variables: {'includedir': meson.current_source_dir() / 'include'},
)
