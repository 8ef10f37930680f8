# 32-bit Arm Linux: the golden cases, emulated
source tools/checks/targets.bash
need qemu-user g++-arm-linux-gnueabihf
cross armv7 tests/golden/golden
export QEMU_LD_PREFIX=/usr/arm-linux-gnueabihf
tally cortex-a7 qemu-arm -cpu cortex-a7 "$folder/tests/golden/golden" =neon
tally "cortex-a7 without NEON" qemu-arm -cpu cortex-a7,neon=off "$folder/tests/golden/golden" =scalar
summarize
