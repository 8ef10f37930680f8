opencl_dep = declare_dependency()
