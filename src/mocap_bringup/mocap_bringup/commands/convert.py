"""`mocap convert`: one motion file to another, with an account of what was guessed."""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from mocap_core import rig, settings
from mocap_core.errors import MocapError, unknown
from mocap_core.motion import Motion
from mocap_core.motion_files import BvhOptions, Recording, check_writable, write_motions
from mocap_core.motion_files.retarget import Findings
from mocap_drivers.kinect.recordings import read_any_recording


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "input", type=Path, metavar="IN", help="BVH, MVNX, CSV, NPZ or a Kinect recording; .xz too"
    )
    parser.add_argument("output", type=Path, metavar="OUT", help="ends in .bvh, .csv or .npz")
    parser.add_argument("--performer", metavar="NAME", help="keep only this performer")
    parser.add_argument("-v", "--verbose", action="store_true", help="list each joint's source")
    parser.add_argument("-q", "--quiet", action="store_true", help="print only warnings")
    group = parser.add_argument_group(
        "overruling a guess about BVH or MVNX", "Give a negative axis as --forward=-z."
    )
    for name, field in settings.fields(BvhOptions).items():
        flag, text = f"--{name.replace('_', '-')}", field.metadata["description"]
        if name == "joints":
            group.add_argument("--joint", dest=name, action="append", metavar="RIG=FILE", help=text)
        elif isinstance(field.default, bool):
            group.add_argument(flag, action="store_const", const=True, help=text)
        else:
            group.add_argument(flag, metavar="|".join(field.metadata["choices"]) or None, help=text)


def run(arguments: argparse.Namespace) -> int:
    source, target = arguments.input, arguments.output
    given = {
        name: value
        for name in settings.fields(BvhOptions)
        if (value := getattr(arguments, name)) is not None
    }
    options = settings.load(BvhOptions, given)
    check_writable(target)
    recording = read_any_recording(source, options)
    if target.exists() and target.samefile(source):
        raise MocapError(f"{target} is the input; choose another name, so that it is not lost")
    if given and not recording.findings:
        raise MocapError(
            f"{source} is {recording.format}, already on the rig; "
            f"{', '.join(given)} can be set only for BVH and MVNX"
        )
    names = [motion.performer for motion in recording.motions]
    if arguments.performer not in (None, *names):
        raise MocapError(unknown("performer", arguments.performer, names))
    kept = [index for index, name in enumerate(names) if arguments.performer in (None, name)]
    write_motions(target, [recording.motions[index] for index in kept])
    for warning in recording.warnings:
        print(f"mocap: warning: {source}: {warning}", file=sys.stderr)
    if not arguments.quiet:
        for index in kept:
            print(*_account(recording, index, set(given), arguments.verbose), sep="\n")
        print(f"Wrote {target}")
    return 0


def _account(recording: Recording, index: int, given: set[str], verbose: bool) -> Iterator[str]:
    motion = recording.motions[index]
    yield f"{motion.performer}: {recording.format}, {_extent(motion)}"
    if recording.findings:
        yield from _guesses(recording.findings[index], given, verbose)
    for word, level in (("inferred", rig.INFERRED), ("lost", rig.LOST)):
        if len(joints := np.flatnonzero(motion.poses.confidences.max(axis=0) == level)):
            yield f"  {word:9}{', '.join(rig.JOINTS[joint] for joint in joints)}"


def _extent(motion: Motion) -> str:
    height = f"head joint {motion.head_height:.2f} m high when standing"
    frames, seconds = len(motion.times), motion.duration - motion.times[0]
    if frames == 1:
        return f"1 frame, {height}"
    return f"{frames} frames, {seconds:.2f} s at {(frames - 1) / seconds:.4g} Hz, {height}"


def _guesses(findings: Findings, given: set[str], verbose: bool) -> Iterator[str]:
    guessed = {name: value for name, value in findings.settings.items() if name not in given}
    flags = (f"--{name.replace('_', '-')}={value}" for name, value in guessed.items())
    if guessed:
        yield f"  guessed  {' '.join(flags)}"
    yield f"  fit      joints within {findings.errors.max() * 1000:.1f} mm of the file's"
    if verbose:
        yield from (f"    {joint:17}{source}" for joint, source in findings.joints.items())
