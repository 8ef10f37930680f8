# What the checks of the CPU targets share. Each ends with `summarize`.
passed=0 failed=0

# Usage: verdict TEXT COMMAND...
verdict() {
  local text=$1
  shift
  if "$@"; then
    echo "ok      $text"
    passed=$((passed + 1))
  else
    echo "FAILED  $text"
    failed=$((failed + 1))
  fi
}

summarize() {
  echo "$passed passed, $failed failed"
  ((failed == 0))
}

# Usage: at_most NAME VALUE LIMIT UNIT
at_most() {
  verdict "$1: $2 $4, of at most $3" \
    awk -v value="$2" -v limit="$3" 'BEGIN { exit !(value > 0 && value <= limit) }'
}

# Builds programs in build-TARGET, from platform/cross/TARGET.ini. Usage: cross TARGET PROGRAM...
cross() {
  folder=build-$1
  need g++ meson ninja-build pkg-config libxtensor-dev xtl-dev libhwy-dev
  [[ -f $folder/build.ninja ]] ||
    meson setup "$folder" --cross-file "platform/cross/$1.ini" -Dtools=false -Dwerror=true >/dev/null ||
    { grep ERROR "$folder/meson-logs/meson-log.txt"; exit 1; }
  ninja -C "$folder" "${@:2}"
}

# Counts the cases of a program that ends with "N passed, M failed". Usage: tally TEXT COMMAND...
tally() {
  local output status=0
  output=$("${@:2}" 2>&1) || status=$?
  if ((status == 0)) && [[ $output =~ ([0-9]+)\ passed,\ 0\ failed ]]; then
    echo "ok      $1: ${BASH_REMATCH[1]} cases"
    passed=$((passed + BASH_REMATCH[1]))
  else
    grep -v ' passed, ' <<<"$output" || true
    verdict "$1: the cases" false
  fi
}

# Runs tests/counts under an emulator, and keeps its profile. Usage: count EMULATOR...
count() {
  local plugin=build-plugin/count.so
  mkdir -p build-plugin
  [[ $plugin -nt tests/counts/plugin.cpp ]] ||
    c++ -std=c++20 -O1 -shared -fPIC tests/counts/plugin.cpp -o "$plugin"
  "$@" -plugin "$plugin" "$folder/tests/counts/counts" | c++filt >"$folder/counts.txt"
}

# The instructions for each unit of a piece of work, in the latest count. Usage: counted WORK
counted() {
  awk -v work="$1" '$1 == "work" { units = $2 == work ? $3 : 0 }
    $1 == "instructions" && units { printf "%.3f", $2 / units }' "$folder/counts.txt"
}

# Usage: on_board [QEMU OPTION...] PROGRAM
on_board() {
  timeout 300 qemu-system-arm -machine "$board" -display none -monitor none -serial none -semihosting \
    "${@:1:$#-1}" -kernel "${!#}"
}

# The bytes of one of the firmware's symbols. Usage: size_of NAME
size_of() {
  arm-none-eabi-nm -CS --radix=d "$firmware" |
    awk -v name="$1" '$NF ~ "(^|:)" name "$" { print $2 + 0 }'
}

has_no_allocator() {
  local symbols
  symbols=$(arm-none-eabi-nm -C "$firmware") &&
    ! grep -E ' _*(malloc|calloc|realloc|free|sbrk)(_r)?$|operator (new|delete)' <<<"$symbols"
}

run_firmware() { on_board "$firmware" >"$folder/firmware.txt" || { cat "$folder/firmware.txt"; false; }; }

# Sets model, arena, ram, code and stack. Code is all that is in flash but the model.
check_firmware() {
  firmware=$folder/examples/firmware/firmware
  verdict "the firmware recalls and settles" run_firmware
  verdict "the firmware has no allocator" has_no_allocator
  local text data bss reserved
  read -r text data bss _ < <(arm-none-eabi-size "$firmware" | tail -1)
  model=$(size_of digits_model) arena=$(size_of arena)
  code=$((text + data - model))
  reserved=$(arm-none-eabi-size -A "$firmware" | awk '$1 == ".stack" { print $2 }')
  ram=$((data + bss - arena - reserved))
  stack=$(awk '$1 == "stack:" { print $2 }' "$folder/firmware.txt")
  at_most code "$code" 64000 bytes
  at_most arena "$arena" 49152 bytes
  at_most stack "$stack" 4096 bytes
}

# Usage: cortex_m TARGET BOARD
cortex_m() {
  board=$2
  need gcc-arm-none-eabi libnewlib-arm-none-eabi libstdc++-arm-none-eabi-newlib qemu-system-arm
  build
  ninja -C build tests/counts/counts-host
  PATH=$PWD/build:$PATH cross "$1" tests/golden/golden tests/counts/counts examples/firmware/firmware
  tally "$board" on_board "$folder/tests/golden/golden"
  check_firmware

  rm -f "$folder/from-board.flash"
  build/tests/counts/counts-host write "$folder/from-host.flash"
  count on_board
  verdict "a store that the board wrote to opens on the host" \
    build/tests/counts/counts-host check "$folder/from-board.flash"
}
