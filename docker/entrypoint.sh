#!/usr/bin/env bash
# The mocap command of the workspace that is installed beside this file.
set -e
# shellcheck source=/dev/null
source "$(dirname "$0")/install/setup.bash"
exec mocap "$@"
