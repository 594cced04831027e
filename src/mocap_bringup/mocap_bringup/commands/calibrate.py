"""`mocap calibrate`: calls a source's calibration service, for those who have no `ros2`."""

import argparse
import sys

from mocap_bringup.arguments import number
from mocap_bringup.runner import require_ros
from mocap_drivers.source import CLEAR, LONGEST_DELAY_S
from mocap_drivers.stances import STANCES

POSES = (*STANCES, CLEAR)
_ARMS = {"t": "arms straight out and palms down", "n": "arms hanging and palms inward"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "source", nargs="?", default="", help="its node's name, if there are several"
    )
    parser.add_argument("--pose", choices=POSES, default="t", help="clear undoes a calibration")
    add_stance_arguments(parser)


def add_stance_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    delay = number(float, 0, LONGEST_DELAY_S)
    add("--delay", type=delay, default=5.0, help="seconds in which to take the pose (default 5)")
    add("--stature", type=number(float, 0.5, 2.75), default=0.0, help="true height, in metres")


def instruction(pose: str, delay: float) -> str:
    if pose == CLEAR:
        return "clearing the calibration"
    return f"within {delay:g} s, stand at the origin, facing forward, with {_ARMS[pose]}; hold it"


def run(arguments: argparse.Namespace) -> int:
    require_ros()
    from mocap_bringup.ros import calls

    with calls.visitor() as node:
        service = calls.find_service(node, "Calibrate", "source", arguments.source)
        print(instruction(arguments.pose, arguments.delay), file=sys.stderr)
        request = {"pose": arguments.pose, "delay": arguments.delay, "height": arguments.stature}
        print(calls.call(node, "Calibrate", service, arguments.delay, **request))
    return 0
