"""`mocap bench record`."""

import argparse

from mocap_bringup.arguments import number
from mocap_bringup.bench import record, reporting
from mocap_bringup.bench.crowd import Crowd, default_clips


def add_arguments(parser: argparse.ArgumentParser) -> None:
    reporting.add_common_arguments(parser)
    add = parser.add_argument
    add("--seconds", type=number(int, 1, 3600), default=60, help="length of the measurement")
    add("--avatars", type=number(int, 1, 1000), default=100, help="how many (default 100)")


def run(arguments: argparse.Namespace) -> int:
    reporting.use_private_ros()
    crowd = Crowd(arguments.clips or default_clips())
    checks = record.measure(crowd, arguments.avatars, arguments.seconds)
    return reporting.report(checks, arguments.json)
