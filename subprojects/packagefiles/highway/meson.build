project('highway', 'cpp', version: '1.0.3')

highway_dep = declare_dependency(include_directories: '.')
