"""`mocap run`: start a show file's nodes, and keep them running."""

import argparse
from pathlib import Path

from mocap_bringup.arguments import add_seconds
from mocap_bringup.stopping import exit_on_signal


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("show", type=Path, metavar="SHOW.yaml", help="the show file")
    add_seconds(parser, "stop this long after the page is up")


def run(arguments: argparse.Namespace) -> int:
    exit_on_signal()
    from mocap_bringup.preflight import check_files
    from mocap_bringup.runner import require_ros, run_show
    from mocap_bringup.show import load_show

    show = load_show(arguments.show)
    require_ros()
    check_files(show)
    run_show(show, arguments.seconds)
    return 0
