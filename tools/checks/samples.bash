# What the checks of installing share. They work as a new user would: outside the checkout, in a home
# folder of their own, and from the manual's own samples.
source tools/checks/targets.bash
checkout=$PWD
home=$(mktemp -d)
trap 'rm -rf "$home"' EXIT

# Prints the block of docs/c.md or docs/install.md whose fence gives it this name. Usage: sample NAME
sample() {
  awk -v name="$1" '/^```/ { inside = $2 == name; found += inside; next } inside
    END { exit found != 1 }' "$checkout"/docs/{c,install}.md
}

# Makes a folder in the home folder, with these samples in it. Usage: project FOLDER SAMPLE...
project() {
  mkdir -p "$home/$1"
  for name in "${@:2}"; do sample "$name" >"$home/$1/$name"; done
}

# Runs a command, and shows its output only if it fails. Usage: within FOLDER COMMAND...
within() {
  (cd "$home/$1" && "${@:2}") >"$home/output" 2>&1 || { tail -n 40 "$home/output"; return 1; }
}

# Runs a shell sample. Usage: follow FOLDER SAMPLE
follow() {
  local script
  script=$(sample "$2") && within "$1" env HOME="$home" bash -eo pipefail -c "$script"
}

# Whether a command succeeds, and prints a line that matches. Usage: prints PATTERN COMMAND...
prints() {
  "${@:2}" && { tr -d '\r' <"$home/output" | grep -qE "$1" || { cat "$home/output"; return 1; }; }
}

# Whether two commands print the same lines, and some. Usage: agree COMMAND COMMAND
agree() {
  [[ -n $("$1") ]] && diff <("$1" | sort -u) <("$2" | sort -u)
}

declared_in_c() { grep -ohE '\becphor_\w+\(' "$checkout"/include/ecphor/c/*.h | tr -d '('; }
