# Of the tools these take only headers, so that ThreadSanitizer's build is the library and little more.
threads_tests = executable(
  'threads-tests',
  'engine_test.cpp',
  'memory_test.cpp',
  'pool_test.cpp',
  cpp_args: test_args,
  dependencies: [
    cli_dep.partial_dependency(compile_args: true, includes: true),
    doctest,
    golden_dep,
    thread_pool_dep,
  ],
  link_with: doctest_main,
  override_options: ['optimization=0'],
)
test('threads', threads_tests, timeout: 900)
