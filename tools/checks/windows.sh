# the DLL, built with MinGW: the C tests, the manual's sample and the golden cases, under Wine
source tools/checks/samples.bash
if [[ $(uname -m) != x86_64 ]]; then
  echo "Skipped: Wine runs x86-64 programs only on an x86-64 machine."
  summarize
  return
fi
need g++-mingw-w64-x86-64-win32 wine64 cmake

build

project source first.c CMakeLists.txt
ln -s "$checkout"/{LICENSE,examples,include,meson.build,meson_options.txt,models,package,platform,src,tests} \
  "$home/source"
bin=$home/ecphor-windows/bin
built=$home/source/build-windows
export WINEPREFIX=$home/wine WINEPATH=$bin WINEDEBUG=-all WINEDLLOVERRIDES='mscoree=;mshtml='
wine() { timeout 300 /usr/lib/wine/wine64 "$@"; }
trap '/usr/lib/wine/wineserver --kill --wait || true; rm -rf "$home"' EXIT

describe_dll() { x86_64-w64-mingw32-objdump -p "$bin/ecphor.dll"; }
exported() { describe_dll | grep -oE '\] ecphor_\w+' | cut -c3-; }
needs_only_windows() { ! describe_dll | grep 'DLL Name' | grep -viE 'kernel32|msvcrt'; }

# The stack there is aligned to 16 bytes, and these moves would fault on it now and then.
has_no_aligned_wide_moves() {
  x86_64-w64-mingw32-objdump -d --no-show-raw-insn "$bin/ecphor.dll" >"$home/code" &&
    grep -q 'vmovup.*%ymm' "$home/code" && ! grep -E 'vmov(ap|dqa).*[yz]mm' "$home/code" | grep '(%r[sb]p'
}

with_cmake() {
  within source cmake -B build -DCMAKE_SYSTEM_NAME=Windows -DCMAKE_C_COMPILER=x86_64-w64-mingw32-gcc \
    -DCMAKE_PREFIX_PATH="$home/ecphor-windows" && within source cmake --build build &&
    prints '^7 8 9$' within source wine build/first.exe
}

verdict "the manual's commands build and install the DLL" follow source windows.sh
verdict "the tests build" within source ninja -C "$built" tests/c/c-tests.exe tests/golden/golden.exe
verdict "the DLL exports every C function" agree declared_in_c exported
verdict "it needs only Windows's own DLLs" needs_only_windows
verdict "it spills no vector with an aligned move" has_no_aligned_wide_moves
verdict "the manual's sample runs" prints '^7 8 9$' within . wine "$bin/first.exe"
verdict "so does its CMake project, with the static library" with_cmake
cd "$home"
tally "the C tests" wine "$built/tests/c/c-tests.exe" "$checkout/models"
tally "every instruction set" wine "$built/tests/golden/golden.exe"
verdict "its store file opens on Linux" \
  prints '"id": ?79' within . "$checkout/build/ecphor" list c-test.store --json
summarize
