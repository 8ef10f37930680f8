platform_sources += files('file_medium.cpp')
thread_pool_dep = declare_dependency()
