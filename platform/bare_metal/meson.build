# The linker can then drop whatever a firmware does not call.
sections = ['-ffunction-sections', '-fdata-sections']
library_args += sections
platform_sources += files('abort.cpp')

headers = meson.current_source_dir() / 'include'
usage_dep = declare_dependency(
  compile_args: sections + ['-fno-exceptions', '-isystem' + headers, '-include' + headers / 'quiet_xtensor.h'],
  link_args: ['-Wl,--gc-sections'],
)

if host_machine.cpu().startswith('cortex-m')
  subdir('mps')
endif
