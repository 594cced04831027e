"""Motions of any length, kept on disk, so that a writer holds only a piece of each at a time."""

from collections.abc import Callable, Iterator, Sequence
from typing import IO

import numpy as np
from numpy.typing import NDArray

from mocap_core import limits, rig
from mocap_core.arrays import Floats
from mocap_core.motion import Motion
from mocap_core.poses import Poses

PIECE_FRAMES = 256
_TIMED_FRAMES = 4096
"""A motion's rate is judged from its first frames."""
_FRAME = np.dtype(
    [
        ("times", float),
        ("positions", float, (rig.COUNT, 3)),
        ("rotations", float, (rig.COUNT, 4)),
        ("confidences", float, rig.COUNT),
    ]
)


class Outline:
    """What can be said of one performer's motion without its frames."""

    def __init__(self, piece: Motion) -> None:
        self.performer = piece.performer
        self.first = Motion(piece.performer, piece.times[[0]], piece.poses[[0]])
        self.start = self.end = float(piece.times[0])
        self.frames = 0
        self.best = np.zeros(rig.COUNT)
        """Each joint's highest confidence."""
        self.any_lost = False
        self._early_times: Floats = np.zeros(0)

    def extend(self, piece: Motion) -> None:
        self.frames += len(piece.times)
        self.end = piece.duration
        self.best = np.maximum(self.best, piece.poses.confidences.max(axis=0))
        self.any_lost |= bool(piece.poses.confidences.min() == rig.LOST)
        if room := _TIMED_FRAMES - len(self._early_times):
            self._early_times = np.concatenate([self._early_times, piece.times[:room]])

    @property
    def step(self) -> float:
        """The usual time between frames, whatever the rounding, jitter and gaps."""
        steps = np.diff(self._early_times)
        usual = np.sort(steps)[len(steps) // 2]
        return float(steps[np.abs(steps - usual) <= usual / 2].mean())


class Reel(Outline):
    """An outline with its frames, which are in a file that all reels share."""

    def __init__(self, piece: Motion, file: IO[bytes], on_read: Callable[[int], None]) -> None:
        super().__init__(piece)
        self._file, self._on_read = file, on_read
        self._places: list[tuple[int, int]] = []

    def extend(self, piece: Motion) -> None:
        super().extend(piece)
        for first in range(0, len(piece.times), PIECE_FRAMES):
            rows = slice(first, first + PIECE_FRAMES)
            times, poses = piece.times[rows], piece.poses[rows]
            frames = np.empty(len(times), _FRAME)
            frames["times"] = times
            for field in ("positions", "rotations", "confidences"):
                frames[field] = getattr(poses, field)
            self._places.append((self._file.seek(0, 2), frames.nbytes))
            self._file.write(frames.tobytes())

    def frame_arrays(self) -> Iterator[NDArray[np.void]]:
        """Pieces as records, with the fields of a `Motion` and its `Poses`."""
        for offset, size in self._places:
            self._file.seek(offset)
            frames = np.frombuffer(self._file.read(size), _FRAME)
            self._on_read(len(frames))
            yield frames

    def pieces(self) -> Iterator[Motion]:
        return (self._motion(frames) for frames in self.frame_arrays())

    def sampled(self, clock: "EvenClock") -> Iterator[Poses]:
        """The poses at each of the clock's blocks of times. The ends are held."""
        arrays = self.frame_arrays()
        window = next(arrays)
        for times in clock.blocks():
            while window["times"][-1] < times[-1] and (more := next(arrays, None)) is not None:
                window = np.concatenate([window, more])
            yield self._motion(window).at(times)
            window = window[max(window["times"].searchsorted(times[-1]) - 1, 0) :]

    def _motion(self, frames: NDArray[np.void]) -> Motion:
        poses = Poses(frames["positions"], frames["rotations"], frames["confidences"])
        return Motion(self.performer, frames["times"], poses)


class EvenClock:
    """One steady rate for several performers: the fastest one's."""

    def __init__(self, outlines: Sequence[Outline]) -> None:
        steps = [outline.step for outline in outlines if outline.frames > 1]
        self.step = max(min(steps, default=1 / 60), 1e-3)
        self.start = min(outline.start for outline in outlines)
        seconds = max(outline.end for outline in outlines) - self.start
        self.frames = round(seconds / self.step) + 1
        recorded = sum(outline.frames for outline in outlines)
        limits.check_resampling(recorded, self.frames * len(outlines), seconds)

    def blocks(self) -> Iterator[Floats]:
        for first in range(0, self.frames, PIECE_FRAMES):
            yield self.start + np.arange(first, min(first + PIECE_FRAMES, self.frames)) * self.step
