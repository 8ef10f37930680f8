library_includes = [public_includes, include_directories('.', '../src')]

# A fused multiply-add rounds once where other targets round twice, so none may appear unasked.
library_args = ['-fno-exceptions', '-fno-rtti', '-ffp-contract=off', '-fno-math-errno']

# Each path is its source and the flags that it is compiled with.
paths = {'scalar': ['scalar/path.cpp', []]}
path_deps = []
platform_sources = []
platform_deps = []
board_dep = declare_dependency()

if host_machine.cpu_family() == 'x86_64'
  avx2 = ['-mavx2', '-mfma', '-mf16c', '-mbmi', '-mbmi2']
  avx512 = avx2 + ['-mavx512f', '-mavx512vl', '-mavx512bw', '-mavx512dq', '-mavx512vnni']
  paths += {'avx2': ['x86/avx2.cpp', avx2], 'avx512': ['x86/avx512.cpp', avx512]}
  platform_sources += files('x86/dispatch.cpp')

  highway = dependency('libhwy', version: '>=1.0', include_type: 'system')
  path_deps += declare_dependency(
    dependencies: highway.partial_dependency(compile_args: true, includes: true),
    compile_args: ['-DHWY_COMPILE_ONLY_STATIC', '-DHWY_DISABLE_PCLMUL_AES'],
  )
else
  platform_sources += files('scalar/dispatch.cpp')
endif

if host_machine.system() not in ['none', 'windows']
  subdir('posix')
endif

# Optimised even in a debug build, so that no helper is left out of line with one path's flags.
path_libraries = []
foreach name, path : paths
  path_libraries += static_library(
    name,
    path[0],
    cpp_args: library_args + path[1],
    dependencies: path_deps,
    include_directories: library_includes,
    override_options: [get_option('b_sanitize') == 'none' ? 'optimization=2' : 'optimization=1'],
  )
endforeach
