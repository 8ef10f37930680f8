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

stands_alone = not meson.is_subproject()
with_tools = get_option('tools') == 'true' or (get_option('tools') == 'auto' and stands_alone and not meson.is_cross_build())
with_tests = get_option('tests') == 'true' or (get_option('tests') == 'auto' and stands_alone)
bare_metal = host_machine.system() == 'none'
has_posix = not bare_metal and host_machine.system() != 'windows'

if meson.is_cross_build()
  subdir('platform/cross')
endif
xtl = dependency('xtl', include_type: 'system')
xtensor = dependency('xtensor', version: '>=0.24', include_type: 'system')
public_includes = include_directories('include')

subdir('platform')
subdir('src')
if has_posix
  subdir('platform/opencl')
endif
subdir('models')
subdir('package')

if with_tests
  subdir('tests/golden')
  subdir('tests/counts')
endif
if with_tests and not bare_metal
  add_languages('c', native: false)
  subdir('tests/c')
  if has_posix
    subdir('examples/rig')
  endif
endif
if host_machine.cpu().startswith('cortex-m') and stands_alone
  subdir('examples/firmware')
endif

if with_tools
  subdir('tools')
  program = executable('ecphor', 'tools/cli/main.cpp', dependencies: cli_dep, install: true, install_tag: 'bin')
  if get_option('python')
    subdir('tools/python')
  endif
  if with_tests
    subdir('tests')
  endif
endif
