"""The data folder's recordings with their labels, and recordings as a game would see them."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mocap_core.arrays import Floats
from mocap_core.errors import MocapError
from mocap_core.frames import NANOSECONDS
from mocap_core.motion import Motion
from mocap_core.motion_files import read_recording
from mocap_sports.arena import ArenaFrame
from mocap_sports.basketball.body import Past, body_of
from mocap_sports.track import Track
from mocap_sports.training.labels import Label, read_labels

_WORLD = ArenaFrame((0, 0, 0), 0)


class Clip(NamedTuple):
    """An unbroken stretch of a recording."""

    name: str
    subject: str
    motion: Motion
    labels: list[Label]
    """Those of this stretch and of the whole recording, with times from the start of `motion`."""
    contact: Floats | None = None
    """(frames,) 1 where a tracked ball touches the player."""
    start_s: float = 0.0
    """In the whole recording."""

    def times_of(self, event: str) -> list[float]:
        return [each.time for each in self.labels if each.event == event and each.time is not None]


def read_corpus(data: Path, name: str) -> list[Clip]:
    """All of one of the folder's sets, such as `cmu`."""
    folder = data / name
    files = sorted([*folder.glob("corpus/*/*.npz"), *folder.glob("*.npz")])
    if not files:
        raise MocapError(f"{folder} holds no corpus; see docs/basketball.md for the data folder")
    labels = read_labels(folder / "events.tsv") if (folder / "events.tsv").exists() else []
    return [clip for file in files for clip in _clips_in(file, labels)]


def _clips_in(file: Path, labels: list[Label]) -> Iterator[Clip]:
    segments = read_recording(file).segments
    with np.load(file) as archive:
        flags = archive["contact"].astype(float) if "contact" in archive else None
    first = 0
    for name, source_frame, source_fps, motion in segments:
        start_s, frames = source_frame / source_fps, len(motion.times)
        own = [
            label if label.time is None else label._replace(time=label.time - start_s)
            for label in labels
            if label.clip == name
            and (label.time is None or 0 <= label.time - start_s <= motion.duration)
        ]
        contact = None if flags is None else flags[first : first + frames]
        yield Clip(name, file.stem, motion, own, contact, start_s)
        first += frames


def steps_of(motion: Motion) -> Iterator[tuple[float, Past]]:
    """The time of each of a game's steps, and what it would know of the player then."""
    stamps = (motion.times * NANOSECONDS).round().astype(int).tolist()
    track, past = Track(("", ""), "", stamps[0], motion.poses[0]), None
    for frame, stamp_ns in enumerate(stamps):
        if frame:
            track.extend("", stamp_ns, motion.poses[frame])
        for player in track.take(stamp_ns):
            past = Past.after(past, body_of(player.pose, _WORLD))
            yield player.stamp_ns / NANOSECONDS, past
