# 64-bit Arm Linux: the golden cases and an instruction count, emulated
source tools/checks/targets.bash
need qemu-user
[[ $(uname -m) == aarch64 ]] || need g++-aarch64-linux-gnu
cross aarch64 tests/golden/golden tests/counts/counts
export QEMU_LD_PREFIX=/usr/aarch64-linux-gnu
tally cortex-a53 qemu-aarch64 -cpu cortex-a53 "$folder/tests/golden/golden" scalar =neon
tally cortex-a76 qemu-aarch64 -cpu cortex-a76 "$folder/tests/golden/golden" =dotprod
tally max qemu-aarch64 -cpu max "$folder/tests/golden/golden" =i8mm
count qemu-aarch64 -cpu cortex-a76
at_most "digits recall, with dotprod" "$(counted recall)" 0.25 "instructions a multiply-add"
summarize
