"""`mocap bench relay`."""

import argparse

from mocap_bringup.arguments import number
from mocap_bringup.bench import reporting
from mocap_bringup.bench.crowd import Crowd, default_clips
from mocap_bringup.bench.relay import SCENARIOS
from mocap_relay.running import allow_many_sockets


def add_arguments(parser: argparse.ArgumentParser) -> None:
    reporting.add_common_arguments(parser)
    add = parser.add_argument
    add("--seconds", type=number(float, 1, 120), default=10, help="length of each measurement")
    add("--only", nargs="+", choices=SCENARIOS, default=SCENARIOS)


def run(arguments: argparse.Namespace) -> int:
    reporting.use_private_ros()
    allow_many_sockets()
    crowd = Crowd(arguments.clips or default_clips())
    checks = (each for name in arguments.only for each in SCENARIOS[name](crowd, arguments.seconds))
    return reporting.report(checks, arguments.json)
