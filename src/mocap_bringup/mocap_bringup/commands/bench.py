"""`mocap bench`: measures the stack against its targets."""

import argparse
import importlib.util
import itertools
import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import psutil

from mocap_bringup.bench import ramp, relay
from mocap_bringup.bench.checks import Check
from mocap_bringup.bench.crowd import Crowd, default_clips
from mocap_core.errors import MocapError
from mocap_core.ros_domain import private_domain
from mocap_relay.gateway.scene import MAX_OCCUPANTS
from mocap_relay.running import allow_many_sockets

FALLS_SHORT = 1


def add_arguments(parser: argparse.ArgumentParser) -> None:
    common = argparse.ArgumentParser(add_help=False)
    common.add_argument("--json", action="store_true", help="print the checks as one JSON object")
    common.add_argument(
        "--clips", nargs="+", type=Path, metavar="FILE", help="by default, the CMU clips"
    )
    names = parser.add_subparsers(dest="name", required=True)

    options = names.add_parser("relay", parents=[common], help="size, cost, scale and latency")
    options.add_argument("--seconds", type=float, default=10, help="length of each measurement")
    options.add_argument("--only", nargs="+", choices=relay.SCENARIOS, default=relay.SCENARIOS)
    options.set_defaults(measure=_relay, limits={"seconds": (1, 120)})

    options = names.add_parser("ramp", parents=[common], help="add avatars until data is lost")
    options.add_argument("--interval", type=float, default=0.05, help="seconds between avatars")
    options.add_argument("--spectators", type=int, default=1)
    options.add_argument("--limit", type=int, default=MAX_OCCUPANTS, help="most avatars to try")
    options.add_argument(
        "--out", type=Path, default=Path("ramp"), help="writes OUT.csv and OUT.png"
    )
    limits = {"interval": (0.001, 60), "spectators": (1, 1999), "limit": (1, MAX_OCCUPANTS)}
    options.set_defaults(measure=_ramp, limits=limits)


def run(arguments: argparse.Namespace) -> int:
    for option, (low, high) in arguments.limits.items():
        if not low <= getattr(arguments, option) <= high:
            raise MocapError(f"--{option} must be from {low} to {high}")
    if importlib.util.find_spec("rclpy") is None:
        raise MocapError("the benchmarks need ROS 2: source it, or use Linux on x86-64")
    crowd = Crowd(arguments.clips or default_clips())
    os.environ.update(private_domain())
    allow_many_sockets()
    checks = []
    for check in itertools.chain(arguments.measure(crowd, arguments), _stolen(psutil.cpu_times())):
        checks.append(check)
        print(check, file=sys.stderr if arguments.json else sys.stdout, flush=True)
    if arguments.json:
        print(json.dumps({"checks": [check._asdict() for check in checks]}))
    return 0 if all(check.ok for check in checks) else FALLS_SHORT


def _stolen(before: Any) -> Iterator[Check]:
    """On a virtual machine, latency means little if its host kept taking the cores away."""
    now = psutil.cpu_times()
    share = (now.steal - before.steal) / (sum(now) - sum(before))
    yield Check("CPU time that a hypervisor took meanwhile, %", 100 * share)


def _relay(crowd: Crowd, arguments: argparse.Namespace) -> Iterator[Check]:
    for name in arguments.only:
        yield from relay.SCENARIOS[name](crowd, arguments.seconds)


def _ramp(crowd: Crowd, arguments: argparse.Namespace) -> Iterator[Check]:
    table, plot = Path(f"{arguments.out}.csv"), Path(f"{arguments.out}.png")
    if not os.access(table.parent, os.W_OK):
        raise MocapError(f"cannot write in {table.parent}")
    rows = []
    for row in ramp.ramp(crowd, arguments.spectators, arguments.interval, arguments.limit):
        rows.append(row)
        ramp.write_csv(table, rows)  # Each time, so that Ctrl-C loses nothing
        progress = (
            f"{row.avatars} avatars: {row.loss_percent:.1f}% lost, {row.latency_p50_ms:.0f} ms"
        )
        print(progress, file=sys.stderr)
    ramp.write_plot(plot, rows, f"One relay, {arguments.spectators} watching")
    print(f"Wrote {table} and {plot}", file=sys.stderr)
    first_loss = next((index for index, row in enumerate(rows) if not row.sound), len(rows))
    yield Check(
        "Avatars at 60 Hz before the first loss", rows[first_loss - 1].avatars if first_loss else 0
    )
    yield Check(
        "Most avatars without loss", max((row.avatars for row in rows if row.sound), default=0)
    )
