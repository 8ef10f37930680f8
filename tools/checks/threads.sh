# the threads under ThreadSanitizer
configure build-threads -Db_sanitize=thread -Doptimization=1 -Ddebug=false -Dopencl=disabled
ninja -C build-threads tests/threads/threads-tests
TSAN_OPTIONS=halt_on_error=1 build-threads/tests/threads/threads-tests
