"""`mocap sim`: recordings, sent in a device's own protocol. It needs no ROS."""

import argparse
from pathlib import Path

from mocap_bringup import arguments as options
from mocap_bringup.stopping import until_signalled
from mocap_drivers import catalog


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_device(parser, catalog.SIMULATED)


def run(arguments: argparse.Namespace) -> int:
    simulator = catalog.simulator(arguments.device)
    parser = options.Parser(prog=f"mocap sim {arguments.device}", description=simulator.ABOUT)
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="a motion file")
    options.add_settings(parser, simulator.Settings)
    own = parser.parse_args(arguments.options)
    settings = options.read_settings(own, simulator.Settings)
    until_signalled(lambda: simulator.run(own.files, settings))
    return 0
