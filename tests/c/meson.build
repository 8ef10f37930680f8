# In strict C99, and through the shared library, as another language would call it.
c_tests = executable(
  'c-tests',
  ['associative_test.c', 'check.c', 'conventions_test.c', 'episodic_test.c', 'store_test.c'],
  c_args: ['-pedantic-errors', '-Wshadow', '-Wconversion', '-Wstrict-prototypes'],
  include_directories: public_includes,
  link_with: shared,
  override_options: ['c_std=c99', 'optimization=0'],
)
test('c', c_tests, args: meson.project_source_root() / 'models', workdir: meson.current_build_dir())
