"""`mocap eval body`."""

import argparse
import json
from dataclasses import replace
from pathlib import Path

from mocap_body.evaluation.scores import Scores, score
from mocap_body.settings import BodySettings
from mocap_body.solver import METHODS, BodySolver, infer
from mocap_bringup.arguments import add_settings, number, read_settings
from mocap_bringup.progress import warn
from mocap_core import rig
from mocap_core.errors import MocapError
from mocap_core.motion import Motion
from mocap_core.motion_files import BvhOptions, read_all
from mocap_core.placement import Placement

TITLES = {
    "mpjpe_cm": "Mean joint error, cm",
    "lower_cm": "Hips and legs, cm",
    "head_worst_cm": "Head, worst, cm",
    "hands_cm": "Hands, mean, cm",
    "hands_in_reach_worst_cm": "Hands within reach, worst, cm",
    "foot_slide_cm_s": "Sliding of planted feet, cm/s",
    "recorded_slide_cm_s": "  in the recordings, cm/s",
    "below_floor_cm": "Foot below the floor, worst, cm",
    "jitter_ratio": "Jerk, times the recordings'",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("recordings", type=Path, nargs="+", metavar="FILE", help="motion files, or folders of them")
    add("--method", action="append", choices=METHODS, help="may be repeated (default: all at hand)")
    add("--model", type=Path, metavar="NPZ", help="weights for the learned method")
    add("--database", type=Path, metavar="NPZ", help="the database for motion matching")
    add("--json", action="store_true", help="print one JSON object")
    add("--plot", type=Path, metavar="PNG", help="draw the errors")
    add(
        "--strip", type=Path, metavar="PNG", help="draw frames of the first recording, side by side"
    )
    add("--rate", type=number(float, 5, 1000), metavar="HZ", help="resample the recordings first")
    add(
        "--place",
        type=number(float, -1e6, 1e6),
        nargs=3,
        default=(0, 0, 0),
        metavar=("X", "Y", "DEGREES"),
        help="move and turn the recordings first",
    )
    add_settings(parser, BvhOptions)


def run(arguments: argparse.Namespace) -> int:
    settings = BodySettings(model=arguments.model, database=arguments.database)
    truths = _recordings(arguments)
    names = arguments.method or _methods_at_hand(settings)
    bodies = {name: infer(truths, replace(settings, method=name)) for name in dict.fromkeys(names)}
    scores = {name: score(truths, each) for name, each in bodies.items()}

    frames = sum(len(truth.times) for truth in truths)
    if arguments.json:
        about = {"method": names[0], "recordings": len(truths), "frames": frames}
        print(json.dumps({**about, **scores[names[0]], "methods": scores}))
    else:
        print(f"{len(truths)} recording{'s' * (len(truths) > 1)}, {frames} frames\n")
        _print_table(scores)

    if arguments.plot or arguments.strip:
        from mocap_body.evaluation import pictures  # Matplotlib takes a second to load

        if arguments.plot:
            pictures.plot(arguments.plot, truths, bodies)
        if arguments.strip:
            pictures.strip(arguments.strip, truths[0], {n: each[0] for n, each in bodies.items()})
    return 0


def _methods_at_hand(settings: BodySettings) -> list[str]:
    """The default first. Motion matching is left out if nobody has built or named a database."""
    names = sorted(METHODS, key=lambda name: name != settings.method)
    if not settings.database:
        try:
            BodySolver(replace(settings, method="matching"))
        except MocapError as error:
            warn(f"left out matching: {error}")
            names.remove("matching")
    return names


def _recordings(arguments: argparse.Namespace) -> list[Motion]:
    x, y, degrees = arguments.place
    placement, truths = Placement((x, y, 0), degrees), []
    for motion in read_all(arguments.recordings, warn, read_settings(arguments, BvhOptions)):
        times, poses = motion.times, motion.poses
        if not (poses.confidence("head") > rig.LOST).any():
            warn(f"left out {motion.performer}: it has no head")
            continue
        if arguments.rate:
            times = motion.steady_times(arguments.rate)
            poses = motion.at(times)
        truths.append(Motion(motion.performer, times, placement.apply(poses)))
    if not truths:
        raise MocapError("no recording has a head to infer a body from")
    return truths


def _print_table(scores: dict[str, Scores]) -> None:
    print(" " * 32, *(f"{name:>11}" for name in scores))
    for key, title in TITLES.items():
        figures = (each[key] for each in scores.values())
        print(f"{title:32}", *(f"{'-' if x is None else f'{x:.2f}':>11}" for x in figures))
