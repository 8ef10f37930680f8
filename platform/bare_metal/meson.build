# The linker can then drop whatever a firmware does not call.
sections = ['-ffunction-sections', '-fdata-sections']
library_args += sections + ['-DECPHOR_BARE_METAL']
path_optimization = 's'

# Optimising the library as a whole, as it is linked, saves a tenth of its code. The objects also
# hold plain code, for a linker that has no plugin.
whole = []
if cpp.get_id() == 'gcc'
  whole = ['-flto-partition=one']
  library_args += ['-flto', '-ffat-lto-objects', '-fconserve-stack', '--param=large-stack-frame-growth=20']
  # With Helium, GNU as 2.40 takes a conditional vcvtne for the vector instruction vcvtn.
  if cpp.get_define('__ARM_FEATURE_MVE') != ''
    library_args += '-fno-if-conversion2'
  endif
endif

platform_sources += files('abort.cpp')

headers = meson.current_source_dir() / 'include'
usage_dep = declare_dependency(
  compile_args: sections + ['-fno-exceptions', '-isystem' + headers, '-include' + headers / 'quiet_xtensor.h'],
  link_args: ['-Wl,--gc-sections'] + whole,
)

if host_machine.cpu().startswith('cortex-m')
  subdir('mps')
endif
