"""`mocap record`: a running show's world, into a take."""

import argparse
from pathlib import Path

from mocap_bringup.arguments import add_seconds, add_settings, read_settings
from mocap_bringup.runner import require_ros
from mocap_core.takes.writer import require_unused
from mocap_stage.takes.settings import RecordSettings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="the new take's folder")
    parser.add_argument("--world", default="", help="which world, if several are running")
    add_settings(parser, RecordSettings, skip=("folder", "start"))
    add_seconds(parser)


def run(arguments: argparse.Namespace) -> int:
    extra_topics = read_settings(arguments, RecordSettings).topics
    require_unused(arguments.folder)
    require_ros()
    from mocap_bringup.ros import takes

    takes.record(arguments.folder, arguments.world, extra_topics, arguments.seconds)
    return 0
