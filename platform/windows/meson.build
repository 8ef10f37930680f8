platform_sources += files('file.cpp', '../store_file.cpp')

if cpp.get_id() == 'gcc' and host_machine.cpu_family() == 'x86_64'
  # GCC spills AVX registers with aligned moves to a stack that it cannot align here (its bug 54412).
  # This needs binutils 2.38.
  library_args += '-Wa,-muse-unaligned-vector-move'
endif

# Programs and the DLL then need none of MinGW's own DLLs.
add_project_link_arguments('-static', language: ['c', 'cpp'])

# The tests read models with POSIX's calls, which would translate line ends.
binary_mode = run_command(cpp.cmd_array(), '-print-file-name=binmode.o', check: true).stdout().strip()
board_dep = declare_dependency(link_args: binary_mode)
