# These need a device, so `tools/dev test opencl` builds and runs them, and `meson test` does not.
loader = dependency('OpenCL', required: false, method: 'pkg-config')
if has_opencl and loader.found()
  shared_module(
    'faulty-driver',
    'faulty_driver.cpp',
    name_prefix: '',
    dependencies: loader,
    link_args: '-Wl,--no-as-needed',
    build_by_default: false,
  )
  executable(
    'opencl-tests',
    'commands_test.cpp',
    'failures_test.cpp',
    'results_test.cpp',
    cpp_args: test_args,
    dependencies: [cli_dep, doctest, golden_dep],
    link_with: doctest_main,
    override_options: ['optimization=0'],
    build_by_default: false,
  )
endif
