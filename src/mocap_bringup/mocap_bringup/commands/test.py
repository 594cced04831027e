"""`mocap test`: every check of a checkout."""

import argparse
import importlib.util
import os
import subprocess
import sys
from pathlib import Path

from mocap_core.errors import MocapError

# One more than there are cores, since tests of live programs mostly wait.
WORKERS = min((os.cpu_count() or 1) + 1, 4)
IN_PARALLEL = (f"--numprocesses={WORKERS}", "--dist=loadgroup")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "pytest",
        nargs=argparse.REMAINDER,
        metavar="PATH [PYTEST OPTIONS]",
        help="run only these tests, and no linter",
    )


def run(arguments: argparse.Namespace) -> int:
    if "MOCAP_CHECKOUT" not in os.environ:
        raise MocapError("the tests are not installed; run ./mocap test in a checkout")
    root = Path(os.environ["MOCAP_CHECKOUT"])
    module = [sys.executable, "-m"]
    if arguments.pytest:
        return subprocess.call([*module, "pytest", *arguments.pytest])
    has_ros = importlib.util.find_spec("rclpy") is not None
    # Without ROS, mypy cannot see what a node's base class is.
    blind = [] if has_ros else ["--allow-subclassing-any"]
    checks = {
        "ruff": [*module, "ruff", "check"],
        "format": [*module, "ruff", "format", "--check"],
        "mypy": [*module, "mypy", *blind],
        "tsc": ["npm", "--prefix", "src/mocap_relay/web", "run", "--silent", "check"],
        "tests": [*module, "pytest", "-m", "not alone", *IN_PARALLEL],
    }
    if has_ros:
        checks["live shows"] = [*module, "pytest", "-m", "alone"]
    # Tests start hundreds of programs, each of which would compile our modules anew.
    environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": ""}
    failed = []
    for name, command in checks.items():
        print(f"\n== {name}", flush=True)
        if subprocess.call(command, cwd=root, env=environment):
            failed.append(name)
    if failed:
        print(f"mocap: failed: {', '.join(failed)}", file=sys.stderr)
    return 1 if failed else 0
