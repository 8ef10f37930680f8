# the golden cases on emulated x86-64 CPUs without AVX-512, and without AVX
source tools/checks/targets.bash
need qemu-user
if [[ $(uname -m) == x86_64 ]]; then
  folder=build
  configure build
  ninja -C build tests/golden/golden
else
  need g++-x86-64-linux-gnu
  cross x86 tests/golden/golden
  export QEMU_LD_PREFIX=/usr/x86_64-linux-gnu
fi
tally qemu64 qemu-x86_64 -cpu qemu64 "$folder/tests/golden/golden" scalar =sse2
tally Haswell qemu-x86_64 -cpu Haswell-noTSX,check=off "$folder/tests/golden/golden" =avx2
summarize
