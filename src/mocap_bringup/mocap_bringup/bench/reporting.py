"""What every `mocap bench` command does around its measurements."""

import argparse
import importlib.util
import itertools
import json
import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import psutil

from mocap_bringup.bench.checks import Check
from mocap_core.errors import MocapError
from mocap_core.ros_domain import private_domain

FALLS_SHORT = 1


def add_common_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the checks as one JSON object")
    parser.add_argument(
        "--clips", nargs="+", type=Path, metavar="FILE", help="by default, the CMU clips"
    )


def use_private_ros() -> None:
    """For a benchmark that starts nodes."""
    if importlib.util.find_spec("rclpy") is None:
        raise MocapError("the benchmarks need ROS 2: source it, or use Linux on x86-64")
    os.environ.update(private_domain())


def report(measurements: Iterable[Check], as_json: bool) -> int:
    """Prints each check as it is made, and returns the command's exit status."""
    checks = []
    for check in itertools.chain(measurements, _stolen(psutil.cpu_times())):
        checks.append(check)
        print(check, file=sys.stderr if as_json else sys.stdout, flush=True)
    if as_json:
        print(json.dumps({"checks": [check._asdict() for check in checks]}))
    return 0 if all(check.ok for check in checks) else FALLS_SHORT


def _stolen(before: Any) -> Iterator[Check]:
    """On a virtual machine, latency means little if its host kept taking the cores away."""
    now = psutil.cpu_times()
    share = (getattr(now, "steal", 0) - getattr(before, "steal", 0)) / (sum(now) - sum(before))
    yield Check("CPU time that a hypervisor took meanwhile, %", 100 * share)
