# Only OpenCL's headers are needed: its library is found at run time.
has_opencl = cpp.has_header('CL/cl.h', required: get_option('opencl'))
opencl_sources = files('absent.cpp')
opencl_deps = []

if has_opencl
  kernel_files = configuration_data()
  foreach file : ['arguments.h', 'network.cl', 'retrieval.cl']
    kernel_files.set(file.split('.')[0], import('fs').read(file))
  endforeach
  opencl_sources = [
    configure_file(input: 'kernel_files.hpp.in', output: 'kernel_files.hpp', configuration: kernel_files),
    files('api.cpp', 'context.cpp', 'device.cpp', 'networks.cpp', 'operators.cpp', 'sources.cpp', 'traces.cpp'),
  ]
  opencl_deps = cpp.find_library('dl', required: false)
endif

opencl_dep = declare_dependency(
  link_with: static_library(
    'ecphor-opencl',
    opencl_sources,
    cpp_args: library_args,
    dependencies: [ecphor_dep, opencl_deps],
    include_directories: library_includes,
    override_options: get_option('optimization') == '3' ? ['optimization=2'] : [],
    install: true,
  ),
  dependencies: ecphor_dep,
)
meson.override_dependency('ecphor-opencl', opencl_dep)
