# the same, with the tools' and the tests' own code checked too (slow to build)
configure build-sanitize-all -Db_sanitize=address,undefined -Doptimization=0 -Ddebug=false \
  -Dcpp_args="-fsanitize=float-cast-overflow -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS"
meson test -C build-sanitize-all --print-errorlogs
