# pip installs nanobind in a new temporary folder for each build. A copy in the build folder outlives
# that, and has a path that a compiler cache knows again.
copy_nanobind = '''
import nanobind, pathlib, shutil, sys
for part in ("include", "src", "ext"):
    source = pathlib.Path(nanobind.__file__).parent / part
    shutil.copytree(source, pathlib.Path(sys.argv[1], "nanobind", part), dirs_exist_ok=True)
'''
run_command(python, '-c', copy_nanobind, meson.current_build_dir(), check: true)
nanobind_includes = include_directories(
  'nanobind/include',
  'nanobind/src',
  'nanobind/ext/robin_map/include',
  is_system: true,
)
binding_args = ['-DNB_DOMAIN=ecphor', '-fno-strict-aliasing', '-ffunction-sections', '-fdata-sections']
python_dep = python.dependency().as_system()
binding_options = get_option('optimization') == '3' ? ['optimization=2'] : []

nanobind = static_library(
  'nanobind',
  configure_file(input: 'nanobind.cpp.in', output: 'nanobind.cpp', copy: true),
  cpp_args: binding_args + ['-DNDEBUG', '-DNB_COMPACT_ASSERTIONS'],
  dependencies: python_dep,
  gnu_symbol_visibility: 'hidden',
  include_directories: nanobind_includes,
  override_options: binding_options,
)

binding = python.extension_module(
  '_core',
  'module.cpp',
  cpp_args: binding_args + ['-DECPHOR_VERSION="@0@"'.format(meson.project_version())],
  dependencies: [cli_dep, python_dep],
  gnu_symbol_visibility: 'hidden',
  include_directories: nanobind_includes,
  link_args: cpp.get_supported_link_arguments('-Wl,--gc-sections', '-Wl,--exclude-libs,ALL'),
  link_with: nanobind,
  override_options: binding_options,
  install: true,
  install_tag: 'python-runtime',
  subdir: 'ecphor',
)
