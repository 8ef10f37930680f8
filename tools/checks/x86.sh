# the same bits on emulated CPUs without AVX-512, and without AVX
[[ $(uname -m) == x86_64 ]] || { echo "Skipped: this is no x86 host."; return; }
configure build
need qemu-user
ninja -C build
for cpu in qemu64 Haswell-noTSX,check=off; do
  for suite in kernels episodic associative; do
    qemu-x86_64 -cpu "$cpu" "build/tests/$suite-tests" --test-case='*give the same bits*,reproducible*,a product*'
  done
done
