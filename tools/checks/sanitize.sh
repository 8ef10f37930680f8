# the C++ tests, with the library and the file readers under AddressSanitizer and UBSan
# All else is compiled as in build/, and so comes from the compiler's cache.
sanitizers=-fsanitize=address,undefined,float-cast-overflow
configure build-sanitize -Dcpp_link_args="$sanitizers" -Dc_link_args="$sanitizers" \
  -Dchecks="['-O1', '$sanitizers', '-fno-sanitize-recover=all', '-D_GLIBCXX_ASSERTIONS']"
meson test -C build-sanitize --print-errorlogs
