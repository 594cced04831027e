"""`mocap convert`: one motion file to another, with an account of what was guessed."""

import argparse
import contextlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from mocap_bringup.arguments import add_settings, read_settings
from mocap_bringup.progress import Progress, warn
from mocap_core import rig, settings, takes
from mocap_core.errors import MocapError, unknown
from mocap_core.motion import Motion
from mocap_core.motion_files import BvhOptions, Recording, check_writable, write_chunks
from mocap_core.motion_files.reels import Outline
from mocap_core.motion_files.retarget import Findings
from mocap_drivers.kinect.recordings import read_any_recording


def add_arguments(parser: argparse.ArgumentParser) -> None:
    readable = "a take, BVH, MVNX, CSV, NPZ, Unity JSON or a Kinect recording; .xz too"
    writable = "ends in .bvh, .csv, .npz, .glb, .gltf or .mcap; with no extension, a take"
    parser.add_argument("input", type=Path, metavar="IN", help=readable)
    parser.add_argument("output", type=Path, metavar="OUT", help=writable)
    parser.add_argument("--performer", metavar="NAME", help="keep only this performer")
    parser.add_argument("-v", "--verbose", action="store_true", help="list each joint's source")
    parser.add_argument("-q", "--quiet", action="store_true", help="print only warnings")
    group = parser.add_argument_group(
        "overruling a guess about BVH or MVNX", "Give a negative axis as --forward=-z."
    )
    add_settings(group, BvhOptions, skip=["joints"])
    # One pair at a time, so that IN and OUT may follow.
    about = settings.fields(BvhOptions)["joints"].metadata["description"]
    group.add_argument(
        "--joint", dest="setting_joints", action="append", metavar="RIG=FILE", help=about
    )


def run(arguments: argparse.Namespace) -> int:
    source, target = arguments.input, arguments.output
    options = read_settings(arguments, BvhOptions)
    given = [key for key in vars(options) if getattr(arguments, f"setting_{key}") is not None]
    check_writable(target)
    if target.exists() and source.exists() and target.samefile(source):
        raise MocapError(f"{target} is the input; choose another name, so that it is not lost")
    with contextlib.ExitStack() as stack:
        progress = stack.enter_context(Progress(silent=arguments.quiet))
        if takes.is_take(source):
            take = stack.enter_context(takes.Take(source))
            recording = Recording("take", [], warnings=take.warnings)
            chunks = _reporting(takes.motion_chunks(take), take.duration, progress)
        else:
            recording = read_any_recording(source, options)
            chunks = iter([recording.motions])
        if given and not recording.findings:
            raise MocapError(
                f"{source} is {recording.format}, already on the rig; "
                f"{', '.join(given)} can be set only for BVH and MVNX"
            )
        if arguments.performer is not None:
            chunks = _only(chunks, arguments.performer)
        outlines = write_chunks(target, chunks, lambda share: progress.show("writing", share))
    for warning in recording.warnings:
        warn(f"{source}: {warning}")
    if not arguments.quiet:
        names = (motion.performer for motion in recording.motions)
        findings = dict(zip(names, recording.findings, strict=False))
        for outline in outlines:
            print(f"{outline.performer}: {recording.format}, {_extent(outline)}")
            if found := findings.get(outline.performer):
                print(*_guesses(found, set(given), arguments.verbose), sep="\n")
            for word, level in (("inferred", rig.INFERRED), ("lost", rig.LOST)):
                if len(joints := np.flatnonzero(outline.best == level)):
                    print(f"  {word:9}{', '.join(rig.JOINTS[joint] for joint in joints)}")
        print(f"Wrote {target}")
    return 0


def _reporting(
    chunks: Iterator[list[Motion]], seconds: float, progress: Progress
) -> Iterator[list[Motion]]:
    for chunk in chunks:
        progress.show("reading", chunk[0].duration / max(seconds, 1))
        yield chunk


def _only(chunks: Iterator[list[Motion]], performer: str) -> Iterator[list[Motion]]:
    names: dict[str, None] = {}
    for chunk in chunks:
        names.update(dict.fromkeys(piece.performer for piece in chunk))
        yield [piece for piece in chunk if piece.performer == performer]
    if performer not in names:
        raise MocapError(unknown("performer", performer, names))


def _extent(outline: Outline) -> str:
    height = f"head joint {outline.first.head_height:.2f} m high when standing"
    frames, seconds = outline.frames, outline.end - outline.start
    if frames == 1:
        return f"1 frame, {height}"
    return f"{frames} frames, {seconds:.2f} s at {(frames - 1) / seconds:.4g} Hz, {height}"


def _guesses(findings: Findings, given: set[str], verbose: bool) -> Iterator[str]:
    guessed = {name: value for name, value in findings.settings.items() if name not in given}
    flags = (f"--{name.replace('_', '-')}={value}" for name, value in guessed.items())
    if guessed:
        yield f"  guessed  {' '.join(flags)}"
    if findings.errors.any():
        yield f"  fit      joints within {findings.errors.max() * 1000:.1f} mm of the file's"
    if verbose:
        yield from (f"    {joint:17}{source}" for joint, source in findings.joints.items())
