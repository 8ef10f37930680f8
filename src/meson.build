sources = files('envelope.cpp', 'isa.cpp', 'status.cpp')
subdir('associative')
subdir('episodic')
subdir('store')
subdir('c_api')

library = static_library(
  'ecphor',
  sources,
  platform_sources,
  cpp_args: library_args,
  dependencies: platform_deps,
  include_directories: library_includes,
  link_whole: [path_libraries, c_api],
  install: true,
)
install_subdir('../include/ecphor', install_dir: get_option('includedir'))

ecphor_dep = declare_dependency(
  link_with: library,
  include_directories: public_includes,
  dependencies: [xtensor, xtl, usage_dep],
)
meson.override_dependency('ecphor', ecphor_dep)

# The same objects again. Its soname changes when a built program could no longer use it.
if not bare_metal
  exports = meson.current_source_dir() / 'exports.map'
  versions = has_posix ? {'version': meson.project_version(), 'soversion': '0'} : {'name_prefix': ''}
  shared = shared_library(
    'ecphor',
    link_whole: library,
    link_args: host_machine.system() == 'darwin' ? [] : ['-Wl,--version-script=' + exports],
    link_depends: exports,
    kwargs: versions,
    install: true,
  )
  alias_target('shared', shared)
endif
