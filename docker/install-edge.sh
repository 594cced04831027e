#!/bin/sh
# Usage: install-edge.sh VENV
# Installs mocap without ROS, and without the charts that an edge never draws.
set -eu
here=$(dirname "$0")
echo matplotlib | MOCAP_ROS=none "$here/install.sh" "$1" --excludes /dev/stdin "$here/.."
