#!/usr/bin/env bash
# Usage: build-workspace.sh PREFIX [PYTEST OPTIONS]
# Builds src/ into PREFIX against the ROS that is sourced, then runs its tests.
set -eo pipefail
prefix=$(realpath -m "$1")
shift
cd "$(dirname "$0")/.."

colcon build --base-paths src --install-base "$prefix"

# One package at a time, since each already keeps the cores busy.
colcon test --base-paths src --install-base "$prefix" --executor sequential \
  --return-code-on-test-failure --event-handlers console_direct+ --pytest-args "${@/#/ }"
colcon test-result --all

# They skip where launch cannot be imported, which must not pass for success where ROS has it.
if command -v ros2 >/dev/null &&
  ! grep -Eq 'name="test_the_demo_launches"[^>]*/>' build/mocap_bringup/pytest.xml; then
  echo "build-workspace.sh: the launch tests did not run" >&2
  exit 1
fi
