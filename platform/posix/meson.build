platform_sources += files('file_medium.cpp')
