"""Picks one performer from the stage's frames, with their fingers and face."""

from collections.abc import Sequence
from typing import NamedTuple

from mocap_core import rig
from mocap_core.arrays import Floats
from mocap_core.frames import NANOSECONDS, BodyFrame, FaceFrame, HandFrame, is_audience
from mocap_core.poses import Poses

GONE_S = 0.5
"""As on the stage, this long a silence means that a performer, or their face, has left."""
_EARLY = 0.5
"""Of a period. With none, jitter would skip frames of a source that runs at the output's rate."""


class Performance(NamedTuple):
    name: str
    seconds: float
    """Of capture time since the first frame. It keeps rising through a loop or a new performer."""
    pose: Poses
    hands: Sequence[Floats | None]
    shapes: dict[str, float]


class Follower:
    """`performer` is a name in any letter case, or empty for the first seen, until they leave."""

    def __init__(self, performer: str, rate: float) -> None:
        self._wanted, self._period_s = performer.casefold(), 1 / rate
        self._key: tuple[str, str] | None = None
        self._seen_s = self._hands_s = self._face_s = self._due_s = -GONE_S
        self._hands: Sequence[Floats | None] = (None, None)
        self._shapes: dict[str, float] = {}
        self._seconds = 0.0
        self._stamp_ns: int | None = None

    def is_following(self, now_s: float) -> bool:
        return now_s - self._seen_s < GONE_S

    def take_bodies(self, frames: Sequence[BodyFrame], now_s: float) -> Performance | None:
        """The performer's newest frame, if one is due."""
        newest = None
        for frame in frames:
            if frame.rig == rig.NAME and (row := self._row(frame, now_s)) is not None:
                newest = frame, row
        if newest is None or now_s < self._due_s - _EARLY * self._period_s:
            return None
        self._due_s = max(self._due_s + self._period_s, now_s)
        frame, row = newest
        if self._stamp_ns is not None:
            step_s = (frame.origin.stamp_ns - self._stamp_ns) / NANOSECONDS
            self._seconds += step_s if step_s > 0 else self._period_s
        self._stamp_ns = frame.origin.stamp_ns
        hands = self._hands if now_s - self._hands_s < GONE_S else (None, None)
        if now_s - self._face_s >= GONE_S:  # An avatar keeps its last expression unless told
            self._shapes = dict.fromkeys(self._shapes, 0.0)
        return Performance(frame.names[row], self._seconds, frame.poses[row], hands, self._shapes)

    def take_hands(self, frames: Sequence[HandFrame], now_s: float) -> None:
        for frame in frames:
            if (row := self._own_row(frame)) is not None:
                sides = zip(frame.rotations[row], frame.confidences[row], strict=True)
                self._hands = [hand if known > rig.LOST else None for hand, known in sides]
                self._hands_s = now_s

    def take_faces(self, frames: Sequence[FaceFrame], now_s: float) -> None:
        for frame in frames:
            if (row := self._own_row(frame)) is not None:
                self._shapes = dict(zip(frame.shapes, frame.weights[row].tolist(), strict=True))
                self._face_s = now_s

    def _row(self, frame: BodyFrame, now_s: float) -> int | None:
        if self._wanted:
            names = [name.casefold() for name in frame.names]
            row = names.index(self._wanted) if self._wanted in names else None
        elif self.is_following(now_s):
            row = self._own_row(frame)
        else:
            row = 0 if frame.ids and not is_audience(frame.origin.source) else None
        if row is not None:
            if self._key != (key := (frame.origin.source, frame.ids[row])):
                self._key, self._hands_s, self._face_s = key, -GONE_S, -GONE_S
            self._seen_s = now_s
        return row

    def _own_row(self, frame: BodyFrame | HandFrame | FaceFrame) -> int | None:
        if self._key and self._key[0] == frame.origin.source and self._key[1] in frame.ids:
            return frame.ids.index(self._key[1])
        return None
