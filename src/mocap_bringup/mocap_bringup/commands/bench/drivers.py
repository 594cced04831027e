"""`mocap bench drivers`."""

import argparse

from mocap_bringup.arguments import number
from mocap_bringup.bench import drivers, reporting
from mocap_bringup.bench.crowd import default_clips


def add_arguments(parser: argparse.ArgumentParser) -> None:
    reporting.add_common_arguments(parser)
    add = parser.add_argument
    add("--seconds", type=number(int, 1, 600), default=10, help="length of the measurement")
    add("--fingers", action="store_true", help="give every actor gloves too")


def run(arguments: argparse.Namespace) -> int:
    reporting.use_private_ros()
    clips = arguments.clips or default_clips()
    checks = drivers.measure(clips, arguments.seconds, arguments.fingers)
    return reporting.report(checks, arguments.json)
