# The files by which pkg-config and CMake find an installed ecphor. Each finds the rest from where it
# lies, so that the tree can be moved.
libdir = get_option('libdir')

# What a user's own code is compiled with, as in usage_dep. `beside` is a folder of more headers.
usage = {'compile': [], 'link': [], 'beside': ''}
if bare_metal
  beside = get_option('includedir') / 'ecphor-bare-metal'
  usage = {'compile': sections + ['-fno-exceptions'], 'link': ['-Wl,--gc-sections'] + whole, 'beside': beside}
  install_subdir('../platform/bare_metal/include', install_dir: beside, strip_directory: true)
  # The build machine's /usr/include must stay off a cross compiler's path, so these are copied.
  foreach name : ['xtensor', 'xtl']
    install_subdir(dependency(name).get_variable('includedir') / name, install_dir: beside)
  endforeach
endif

# A debugging or hardened build may call the standard library, which a C program does not link.
standard_library = cpp.get_define('_LIBCPP_VERSION', prefix: '#include <version>') == '' ? 'stdc++' : 'c++'

# From the library's folder up to the prefix, unless it lies outside that.
up = []
foreach _ : libdir.split('/')
  up += '..'
endforeach
up = join_paths(up)
fixed = import('fs').is_absolute(libdir) ? get_option('prefix') : ''

compile = ['-I${includedir}'] + usage['compile']
if bare_metal
  compile += ['-isystem${prefix}' / beside, '-include${prefix}' / beside / 'quiet_xtensor.h']
endif
packages = {'ecphor': ['Associative and episodic memory in a fixed footprint', ['-lecphor'] + usage['link'] + ['-lm']]}
if has_posix
  packages += {
    'ecphor-threads': ['A thread pool for ecphor', ['-lecphor-threads', '-lecphor', '-pthread']],
    # It calls more of the library than the shared one exports.
    'ecphor-opencl': ['ecphor on OpenCL devices', ['-lecphor-opencl', '${libdir}/libecphor.a', '-ldl']],
  }
endif
foreach name, package : packages
  configure_file(
    input: 'ecphor.pc.in',
    output: name + '.pc',
    configuration: {
      'name': name,
      'description': package[0],
      'version': meson.project_version(),
      'prefix': fixed == '' ? '${pcfiledir}/..' / up : fixed,
      'libdir': '${prefix}' / libdir,
      'includedir': '${prefix}' / get_option('includedir'),
      'models': '${prefix}' / models_dir,
      'compile': ' '.join(compile),
      'link': ' '.join(package[1]),
      'standard_library': standard_library,
    },
    install_dir: libdir / 'pkgconfig',
  )
endforeach

foreach file : ['ecphor-config.cmake', 'ecphor-config-version.cmake']
  configure_file(
    input: file + '.in',
    output: file,
    format: 'cmake@',
    configuration: {
      'version': meson.project_version(),
      'prefix': fixed == '' ? '${CMAKE_CURRENT_LIST_DIR}/../..' / up : fixed,
      'bindir': '${_ecphor}' / get_option('bindir'),
      'libdir': '${_ecphor}' / libdir,
      'includedir': '${_ecphor}' / get_option('includedir'),
      'models': '${_ecphor}' / models_dir,
      'beside': '${_ecphor}' / usage['beside'],
      'compile': ' '.join(usage['compile']),
      'link': ' '.join(usage['link']),
      'shared': bare_metal ? '' : import('fs').name(shared.full_path()),
      'standard_library': standard_library,
      'bare_metal': bare_metal.to_int(),
      'has_posix': has_posix.to_int(),
      'has_tools': with_tools.to_int(),
    },
    install_dir: libdir / 'cmake/ecphor',
  )
endforeach

install_data('../LICENSE', install_dir: get_option('datadir') / 'ecphor')
