# the C++ tests under AddressSanitizer and UBSan
configure build-sanitize -Db_sanitize=address,undefined -Doptimization=0 -Ddebug=false \
  -Dcpp_args="-fsanitize=float-cast-overflow -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS"
meson test -C build-sanitize --print-errorlogs
