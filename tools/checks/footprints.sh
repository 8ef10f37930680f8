# the Cortex-M checks, and then the tables of docs/targets.md
source tools/checks/targets.bash
sizes=('| Core | Model | Code | Arena | Other RAM | Stack |' '|---|---|---|---|---|---|')
counts=('| CPU | Recall | Remember and search |' '|---|---|---|')

for core in m4:mps2-an386 m7:mps2-an500 m55:mps3-an547; do
  cortex_m "cortex-${core%:*}" "${core#*:}"
  sizes+=("| cortex-${core%:*} | $model | $code | $arena | $ram | $stack |")
  counts+=("| cortex-${core%:*} | $(counted recall) | $(counted remember) |")
done

# Usage: count_linux TARGET QEMU TRIPLE CPU
count_linux() {
  [[ $(uname -m) == "$1" ]] || need "g++-$3"
  cross "$1" tests/counts/counts
  build/tests/counts/counts-host write "$folder/from-host.flash"
  QEMU_LD_PREFIX=/usr/$3 count "qemu-$2" -cpu "$4"
  counts+=("| $4 | $(counted recall) | $(counted remember) |")
}
need qemu-user
count_linux armv7 arm arm-linux-gnueabihf cortex-a7
for cpu in cortex-a53 cortex-a76 max; do count_linux aarch64 aarch64 aarch64-linux-gnu $cpu; done

printf '%s\n' '' "${sizes[@]}" '' "${counts[@]}" ''
summarize
