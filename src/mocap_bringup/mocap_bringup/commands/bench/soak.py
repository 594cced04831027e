"""`mocap bench soak`."""

import argparse
import importlib
import tempfile
from pathlib import Path
from types import ModuleType

from mocap_bringup.arguments import number
from mocap_bringup.bench import reporting
from mocap_bringup.bench.crowd import default_clips
from mocap_bringup.bench.soak_plan import PARTS, SCENARIOS, Plan
from mocap_core.errors import MocapError
from mocap_core.motion_files import read_motions


def add_arguments(parser: argparse.ArgumentParser) -> None:
    reporting.add_common_arguments(parser)
    add = parser.add_argument
    add("--only", nargs="+", choices=SCENARIOS, default=SCENARIOS)
    add("--parts", nargs="+", choices=PARTS, default=PARTS, metavar="PART", help=", ".join(PARTS))
    add("--lossy", type=number(float, 1, 3600), default=60, help="seconds of packet loss")
    cut = number(float, 1, 50)
    add("--partitions", nargs="+", type=cut, default=[5, 30], help="the length of each, seconds")
    add("--minutes", type=number(float, 0.1, 1440), default=30, help="of the endurance scenario")
    add("--avatars", type=number(int, 1, 1000), default=100, help="in that scenario")
    add("--keep", type=Path, metavar="DIR", help="a new folder, to keep the logs and takes in")


def run(arguments: argparse.Namespace) -> int:
    reporting.use_private_ros()
    clips = [clip.resolve() for clip in arguments.clips or default_clips()]
    read_motions(clips[0])
    lengths = arguments.lossy, arguments.partitions, 60 * arguments.minutes
    plan = Plan(clips, arguments.parts, *lengths, arguments.avatars)
    if keep := arguments.keep:
        try:
            keep.mkdir(parents=True)
        except OSError as error:
            raise MocapError(f"cannot make {keep}: {error.strerror}") from None
    with tempfile.TemporaryDirectory(prefix="mocap-") as temporary:
        folder = Path(keep or temporary).resolve()
        checks = (
            check
            for name in dict.fromkeys(arguments.only)
            for check in _scenario(name).measure(plan, folder / name)
        )
        return reporting.report(checks, arguments.json)


def _scenario(name: str) -> ModuleType:
    package = "mocap_bringup.bench" if name == "files" else "mocap_bringup.bench.ros.soak"
    return importlib.import_module(f"{package}.{name}")
