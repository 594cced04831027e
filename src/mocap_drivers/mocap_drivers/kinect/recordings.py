"""Kinect recordings as frames, or as motions on the rig."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mocap_core import limits, motion_files, text_files
from mocap_core.errors import BrokenFile, MocapError, naming
from mocap_core.frames import NANOSECONDS
from mocap_core.motion import Motion
from mocap_core.motion_files import BvhOptions, Recording
from mocap_core.poses import Poses
from mocap_drivers.kinect import formats, sdk
from mocap_drivers.kinect.decoder import Decoder


class Tape(NamedTuple):
    name: str
    format: str
    frames: list[sdk.Frame]
    """Their times start at 0."""
    warnings: list[str]

    @property
    def period_ns(self) -> int:
        """From the start of one loop to the next."""
        return (self.frames[-1].time_ns or 0) + NANOSECONDS // sdk.RATE


def is_tape(path: Path) -> bool:
    try:
        return formats.format_of(text_files.read_text(path, limits.RECORDING_BYTES)) is not None
    except MocapError:
        return False


def read_tape(path: Path) -> Tape:
    text = text_files.read_text(path, limits.RECORDING_BYTES)
    with naming(path):
        frames, warnings = formats.parse(text)
        _check(frames)
    start_ns = frames[0].time_ns or 0
    frames = [frame._replace(time_ns=(frame.time_ns or 0) - start_ns) for frame in frames]
    name = motion_files.performer_name(path)
    return Tape(name, formats.format_of(text) or "", frames, warnings)


def read_any_recording(path: Path, options: BvhOptions | None = None) -> Recording:
    """A motion file of any kind, or else a Kinect recording."""
    try:
        return motion_files.read_recording(path, options)
    except MocapError:
        if not is_tape(path):
            raise
    tape = read_tape(path)
    return Recording(tape.format, to_motions(tape.frames, tape.name), warnings=tape.warnings)


def to_motions(frames: Sequence[sdk.Frame], name: str) -> list[Motion]:
    """What the driver would publish. Someone who returns under a new id keeps their name."""
    decoder = Decoder(name)
    decoder.survey(frames)
    takes: defaultdict[str, dict[float, Poses]] = defaultdict(dict)
    for frame in frames:
        time_ns = frame.time_ns or 0
        for bodies in decoder.decode(frame, time_ns).bodies:
            for row, performer in enumerate(bodies.names):
                takes[performer][time_ns / NANOSECONDS] = bodies.poses[row]
    return [
        Motion(performer, np.array(list(take)), Poses.stack(list(take.values())))
        for performer, take in takes.items()
    ]


def _check(frames: Sequence[sdk.Frame]) -> None:
    """Catches other units, which would else play as a heap, or in the blink of an eye."""
    root, top = sdk.Joint.SpineBase, sdk.Joint.SpineShoulder
    bodies = [body for frame in frames for body in frame.bodies if body.states[root]]
    if not bodies:
        raise BrokenFile("nobody is tracked in this recording")
    trunk = np.median([np.linalg.norm(b.positions[top] - b.positions[root]) for b in bodies])
    if not 0.1 < trunk < 1.5 or np.median([np.abs(b.positions[root]).max() for b in bodies]) > 50:
        raise BrokenFile(f"positions must be in metres, but the trunk is {trunk:.3g} long")
    steps = np.diff([float(frame.time_ns or 0) for frame in frames]) / NANOSECONDS
    if steps.sum() > limits.LONGEST_S:
        raise BrokenFile(f"the times leap by {steps.max():.3g} s")
    if len(steps) and not 0.002 < np.median(steps) < 10:
        raise BrokenFile(
            f"frames are {np.median(steps):.3g} s apart: times must be in units of 100 ns in CSV, "
            "and milliseconds in JSON Lines"
        )
