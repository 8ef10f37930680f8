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
    echo "ok      $1: ${BASH_REMATCH[1]} golden cases"
    passed=$((passed + BASH_REMATCH[1]))
  else
    grep -v ' passed, ' <<<"$output" || true
    verdict "$1: the golden cases" false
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

# Usage: cortex_m TARGET BOARD
cortex_m() {
  board=$2
  need gcc-arm-none-eabi libnewlib-arm-none-eabi libstdc++-arm-none-eabi-newlib qemu-system-arm
  cross "$1" tests/golden/golden tests/counts/counts
  tally "$board" on_board "$folder/tests/golden/golden"
  count on_board
}
