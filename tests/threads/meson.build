# The tests of threads.
