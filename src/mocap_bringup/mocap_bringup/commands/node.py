"""`mocap node`: one node alone, for those who have no `ros2 run`."""

import argparse
import os
import sys
from pathlib import Path
from typing import NoReturn

from mocap_bringup.graph import NODE_ENVIRONMENT
from mocap_bringup.runner import require_ros
from mocap_core.errors import MocapError, unknown


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("package", metavar="PACKAGE", help="such as mocap_body")
    add("executable", metavar="EXECUTABLE", help="such as body")
    add("ros_arguments", nargs=argparse.REMAINDER, metavar="...", help="--ros-args and so on")


def run(arguments: argparse.Namespace) -> NoReturn:
    require_ros()
    program = _find(arguments.package, arguments.executable)
    environment = {**NODE_ENVIRONMENT, "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST", **os.environ}
    # A script's `#!` line cannot hold a path with a space.
    os.execve(sys.executable, [sys.executable, str(program), *arguments.ros_arguments], environment)


def _find(package: str, executable: str) -> Path:
    from ament_index_python import get_packages_with_prefixes  # Only where there is ROS

    installed = {
        name: programs
        for name, prefix in get_packages_with_prefixes().items()
        if name.startswith("mocap_")
        and (programs := {file.name: file for file in sorted(Path(prefix, "lib", name).glob("*"))})
    }
    if not installed:
        raise MocapError("ROS cannot find our nodes: use ./mocap, or source the workspace")
    if package not in installed:
        raise MocapError(unknown("package", package, sorted(installed)))
    if executable not in installed[package]:
        raise MocapError(unknown("executable", executable, installed[package]))
    return installed[package][executable]
