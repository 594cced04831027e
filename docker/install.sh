#!/bin/sh
# Usage: install.sh VENV UV_ARGUMENTS...
# Installs into a virtual environment, which it makes if need be, at the locked versions.
set -eu
venv=$1
shift
locks="$(dirname "$0")/../requirements"

if [ ! -d "$venv" ]; then
  # A ROS installation keeps some of its Python packages among the system's.
  python3 -m venv --without-pip ${ROS_DISTRO:+--system-site-packages} "$venv"
fi

tools=$(mktemp -d)
trap 'rm -rf "$tools"' EXIT
python3 -m venv "$tools"
"$tools/bin/pip" install --quiet --no-cache-dir --require-hashes --requirement "$locks/uv.txt"
"$tools/bin/uv" pip install --no-cache --python "$venv" --compile-bytecode \
  --constraints "$locks/base.txt" "$@"
