platform_sources += files('file.cpp', '../store_file.cpp')

# Apart from the library, which has no heap, locks or threads.
thread_pool_dep = declare_dependency(
  link_with: static_library(
    'ecphor-threads',
    'thread_pool.cpp',
    cpp_args: library_args,
    dependencies: dependency('threads'),
    include_directories: public_includes,
    install: true,
  ),
  include_directories: public_includes,
)
meson.override_dependency('ecphor-threads', thread_pool_dep)
