project(
  'ecphor',
  'cpp',
  version: '0.1.0',
  license: 'BSD-3-Clause',
  meson_version: '>=0.61',
  default_options: ['cpp_std=c++20', 'buildtype=release', 'warning_level=2'],
)

cpp = meson.get_compiler('cpp')
add_project_arguments('-Wshadow', '-Wconversion', language: 'cpp')

if meson.is_cross_build()
  subdir('platform/cross')
endif
xtl = dependency('xtl', include_type: 'system')
xtensor = dependency('xtensor', version: '>=0.24', include_type: 'system')
public_includes = include_directories('include')

subdir('platform')
subdir('src')
if host_machine.system() not in ['none', 'windows']
  subdir('platform/opencl')
endif

if get_option('tests')
  subdir('tests/golden')
  subdir('tests/counts')
endif
if host_machine.cpu().startswith('cortex-m') and not meson.is_subproject()
  subdir('examples/firmware')
endif

if get_option('tools')
  subdir('models')
  subdir('tools')
  program = executable('ecphor', 'tools/cli/main.cpp', dependencies: cli_dep, install: true, install_tag: 'bin')
  if get_option('python')
    subdir('tools/python')
  endif
  if get_option('tests')
    subdir('tests')
  endif
endif
