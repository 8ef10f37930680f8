# The AN547 has too little memory beside the core for the tests, and more elsewhere.
ram = host_machine.cpu() == 'cortex-m55' ? '0x21000000' : '0x20000000'
board_dep = declare_dependency(
  link_whole: static_library('board', 'start.cpp', 'semihosting.cpp', cpp_args: sections + ['-fno-exceptions', '-fno-lto'], build_by_default: false),
  link_args: ['-nostartfiles', '-Wl,--defsym=ram_start=' + ram, '-T' + meson.current_source_dir() / 'mps.ld'],
)
