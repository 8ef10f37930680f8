# clang 21 and xtensor 0.27 without a warning, and RealtimeSanitizer (needs micromamba)
source tools/checks/targets.bash
need meson ninja-build pkg-config
command -v micromamba >/dev/null || { echo "Install micromamba, then try again." >&2; exit 1; }
conda=$PWD/build-conda
[[ -x $conda/bin/clang++ ]] ||
  micromamba create -y -q -p "$conda" -c conda-forge clangxx=21 compiler-rt=21 xtensor=0.27 libhwy
[[ -f build-realtime/build.ninja ]] ||
  CXX=$conda/bin/clang++ PKG_CONFIG_LIBDIR=$conda/lib/pkgconfig:$conda/share/pkgconfig \
    meson setup build-realtime -Dtools=false -Dwerror=true -Doptimization=0 -Ddebug=false \
    -Dcpp_args=-fsanitize=realtime -Dcpp_link_args=-fsanitize=realtime >/dev/null
ninja -C build-realtime tests/golden/realtime

catches_an_allocation() {
  [[ $(build-realtime/tests/golden/realtime --allocate 2>&1) == *unsafe-library-call* ]]
}
tally RealtimeSanitizer build-realtime/tests/golden/realtime
verdict "RealtimeSanitizer catches an allocation" catches_an_allocation
summarize
