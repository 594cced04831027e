# shellcheck shell=bash

# Usage: from_conda_forge NAME PACKAGE...
# Installs programs that Debian does not carry into .build/NAME, unless they are there.
from_conda_forge() {
  local folder="$PWD/.build/$1"
  shift
  [ -e "$folder.done" ] && [ -d "$folder" ] && return
  if ! command -v micromamba >/dev/null; then
    echo "$0: needs micromamba, to install from conda-forge: $*" >&2
    exit 2
  fi
  rm -rf "$folder" "$folder.done"
  micromamba create -y -q -p "$folder" --override-channels -c conda-forge "$@"
  touch "$folder.done"
}
