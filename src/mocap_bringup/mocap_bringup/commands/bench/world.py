"""`mocap bench world`."""

import argparse

from mocap_bringup.arguments import number
from mocap_bringup.bench import reporting
from mocap_bringup.bench.crowd import Crowd, default_clips
from mocap_bringup.bench.world import SCENARIOS, Plan
from mocap_relay.running import allow_many_sockets


def add_arguments(parser: argparse.ArgumentParser) -> None:
    reporting.add_common_arguments(parser)
    add = parser.add_argument
    add("--seconds", type=number(float, 1, 55), default=20, help="length of each measurement")
    add("--only", nargs="+", choices=SCENARIOS, default=SCENARIOS)
    rate = number(float, 100, 1e6)
    add("--lines", nargs="+", type=rate, default=[1000, 400], help="the throttled rates, kbit/s")
    add("--delay", type=number(float, 0, 500), default=20, help="of those lines, ms each way")


def run(arguments: argparse.Namespace) -> int:
    reporting.use_private_ros()
    allow_many_sockets()
    crowd = Crowd(arguments.clips or default_clips())
    plan = Plan(arguments.seconds, arguments.lines, arguments.delay / 1e3)
    checks = (each for name in arguments.only for each in SCENARIOS[name](crowd, plan))
    return reporting.report(checks, arguments.json)
