# The dependencies are only headers, so the build machine's serve any target. Its /usr/include must
# stay off the cross compiler's path, so their folders are linked into the build folder.
foreach name, folder : {'xtl': 'xtl', 'xtensor': 'xtensor', 'libhwy': 'hwy'}
  if dependency(name, method: 'pkg-config', required: false, allow_fallback: false).found()
    continue
  endif
  native = dependency(name, method: 'pkg-config', native: true, required: false, allow_fallback: false)
  if native.found()
    staged = meson.current_build_dir()
    run_command('ln', '-sfn', native.get_variable('includedir') / folder, staged / folder, check: true)
    headers = declare_dependency(
      compile_args: ['-isystem' + staged],
      variables: {'includedir': native.get_variable('includedir')},
      version: native.version(),
    )
    meson.override_dependency(name, headers)
  endif
endforeach
