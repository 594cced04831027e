"""`mocap gesture`: keeps a file of gestures, and looks for them in recordings."""

import argparse
import json
import math
import sys
from pathlib import Path

from mocap_bringup import arguments as options
from mocap_bringup.arguments import number
from mocap_bringup.progress import warn
from mocap_bringup.runner import require_ros
from mocap_core.arrays import Floats
from mocap_core.errors import MocapError, unknown
from mocap_core.frames import NANOSECONDS
from mocap_core.motion import Motion
from mocap_drivers.gestures import lesson, library, spotter
from mocap_drivers.gestures.examples import LONGEST_S, make_example
from mocap_drivers.gestures.settings import GestureSettings
from mocap_drivers.kinect.recordings import read_any_recording


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True, metavar="ACTION")

    def action(name: str, about: str) -> argparse.ArgumentParser:
        own = actions.add_parser(name, help=about, description=about)
        if name != "record":
            own.add_argument("setting_file", type=Path, metavar="GESTURES", help="a gesture file")
        if name in ("add", "record", "remove"):
            own.add_argument("name", metavar="NAME", help="the gesture's")
        if name in ("add", "find"):
            own.add_argument("files", nargs="+", type=Path, metavar="FILE", help="a recording")
        if name in ("add", "record", "find"):
            own.add_argument("--performer", default="", metavar="NAME", help="of several")
        return own

    add = action("add", "take an example from each recording").add_argument
    add("--from", dest="start", type=number(float, 0), default=0, metavar="S", help="seconds")
    add("--to", dest="end", type=number(float, 0), default=math.inf, metavar="S", help="seconds")
    add = action("record", "take an example from a performer in the running show").add_argument
    add("--world", default="", help="of several")
    add("--delay", type=number(float, 0, lesson.LONGEST_DELAY_S), default=3, help="default 3 s")
    length = number(float, lesson.SHORTEST_S, LONGEST_S)
    add("--seconds", type=length, default=lesson.USUAL_S, help=f"default {lesson.USUAL_S:g}")
    action("list", "show each gesture's examples, limbs and limit")
    add = action("remove", "drop a gesture, or one of its examples").add_argument
    add("--example", type=number(int, 1), metavar="N", help="counted from 1")
    find = action("find", "print each gesture made in the recordings")
    find.add_argument("--json", action="store_true", help="a JSON object on each line")
    options.add_settings(find, GestureSettings, skip=["file"])


def run(arguments: argparse.Namespace) -> int:
    if arguments.action == "record":
        _record(arguments)
        return 0
    path = arguments.setting_file
    if arguments.action == "add":
        examples = [_example(file, arguments) for file in arguments.files]
        print(*library.add(path, arguments.name, examples), sep="\n")
    elif arguments.action == "remove":
        library.remove(path, arguments.name, arguments.example)
    elif arguments.action == "list":
        for gesture in library.learn_all(library.read(path)):
            lengths = ", ".join(f"{library.seconds(each):.1f}" for each in gesture.examples)
            limbs = ", ".join(gesture.limb_names)
            print(f"{gesture.name}: {lengths} s of {limbs}; limit {gesture.limit:.2f}")
    else:
        _find(arguments)
    return 0


def _motions(file: Path, performer: str) -> list[Motion]:
    recording = read_any_recording(file)
    for warning in recording.warnings:
        warn(f"{file}: {warning}")
    motions = [each for each in recording.motions if performer in ("", each.performer)]
    if not motions:
        names = (each.performer for each in recording.motions)
        raise MocapError(f"{file}: {unknown('performer', performer, names)}")
    return motions


def _example(file: Path, arguments: argparse.Namespace) -> Floats:
    motion, *others = _motions(file, arguments.performer)
    if others:
        raise MocapError(f"{file}: pick one with --performer, such as {motion.performer!r}")
    kept = (arguments.start <= motion.times) & (motion.times <= arguments.end)
    try:
        return make_example(motion.times[kept], motion.poses[kept])
    except MocapError as error:
        hint = f"it lasts {motion.duration:.1f} s, from which --from and --to pick"
        raise MocapError(f"{file}: {error}; {hint}") from None


def _find(arguments: argparse.Namespace) -> None:
    settings = options.read_settings(arguments, GestureSettings)
    gestures, count = library.learn_all(library.read(settings.file)), 0
    for file in arguments.files:
        motions = _motions(file, arguments.performer)
        matches = [m for each in motions for m in spotter.find(gestures, each, settings.tolerance)]
        count += len(matches)
        for found in sorted(matches, key=lambda each: each.stamp_ns):
            time = round(found.stamp_ns / NANOSECONDS, 3)
            event = {"time": time, "event": "gesture", "performer": found.performer}
            words = f"{time:7.2f} s  {found.performer}: {found.gesture} ({found.distance:.2f})"
            print(json.dumps(event | found.details) if arguments.json else words)
    if not count:
        print("no gesture was found", file=sys.stderr)


def _record(arguments: argparse.Namespace) -> None:
    library.check_name(arguments.name)
    require_ros()
    from mocap_bringup.ros import calls

    with calls.visitor() as node:
        service = calls.find_service(node, "RecordGesture", "gestures node", world=arguments.world)
        delay, seconds = float(arguments.delay), float(arguments.seconds)
        print(f"in {delay:g} s, make the gesture once, within {seconds:g} s", file=sys.stderr)
        who = {"gesture": arguments.name, "performer": arguments.performer}
        when = {"delay": delay, "seconds": seconds}
        print(calls.call(node, "RecordGesture", service, delay + seconds, **who, **when))
