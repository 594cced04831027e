"""State as it travels: bodies or objects at one instant, with where they came from."""

import enum
import secrets
from collections.abc import Hashable
from dataclasses import dataclass
from typing import NamedTuple

from mocap_core import rig
from mocap_core.arrays import Floats, Ints
from mocap_core.poses import Poses

NANOSECONDS = 1_000_000_000

REWIND_NS = NANOSECONDS // 2
"""A stamp this much older than the last is a rewind, such as a looping bag, not a late frame."""

AUDIENCE = "@audience"
"""The source of the audience's bodies."""
REPLAYED = "replay/"
"""Goes before a recorded source's name, so that a replayed body is never taken for a live one."""


def is_audience(source: str) -> bool:
    """Live or replayed."""
    return source.endswith(AUDIENCE)


class Origin(NamedTuple):
    """The fields of `mocap_msgs/SourceFrame`, and the capture time."""

    source: str
    epoch: int
    sequence: int
    stamp_ns: int
    part: int = 0
    parts: int = 1


@dataclass(frozen=True, eq=False)
class BodyFrame:
    """Whole bodies, or the tracked points of some. A body's key is (origin.source, id)."""

    origin: Origin
    ids: tuple[str, ...]
    names: tuple[str, ...]
    poses: Poses
    """(bodies, joints)."""
    heights: Floats | None = None
    """(bodies,) standing height of the head joint, or 0 if unknown. Only trackers carry it."""
    rig: str = rig.NAME

    def with_poses(self, poses: Poses) -> "BodyFrame":
        return BodyFrame(self.origin, self.ids, self.names, poses, self.heights, self.rig)


@dataclass(frozen=True, eq=False)
class ObjectFrame:
    """Balls and props; see `mocap_msgs/Objects`."""

    origin: Origin
    ids: tuple[str, ...]
    kinds: tuple[str, ...]
    sizes: Floats
    positions: Floats
    rotations: Floats
    velocities: Floats


@dataclass(frozen=True, eq=False)
class HandFrame:
    """Fingers; see `mocap_msgs/Hands`. The ids are those of the bodies."""

    origin: Origin
    ids: tuple[str, ...]
    rotations: Floats
    """(performers, left and right, 15, 4), each relative to the joint before it."""
    confidences: Floats
    """(performers, 2)."""
    states: Ints
    """(performers, 2) of `fingers.HandState`."""


@dataclass(frozen=True, eq=False)
class FaceFrame:
    """Blend shapes; see `mocap_msgs/Faces`."""

    origin: Origin
    ids: tuple[str, ...]
    shapes: tuple[str, ...]
    weights: Floats
    """(performers, shapes) from 0 to 1."""


@dataclass(frozen=True, eq=False)
class LeanFrame:
    """See `mocap_msgs/Leans`."""

    origin: Origin
    ids: tuple[str, ...]
    leans: Floats
    """(performers, 2) forward and to their left, from -1 to 1."""
    confidences: Floats
    """(performers,)."""


def new_epoch() -> int:
    """A value that no earlier run used. It has 52 bits, so JSON readers keep it exact."""
    return secrets.randbits(52)


class Stamper:
    """Numbers one source's frames, and keeps their stamps from going backward."""

    def __init__(self, source: str) -> None:
        self.source = source
        self._stamp_ns = 0
        self.restart()

    def restart(self) -> None:
        """Starts a new epoch, after a loop, a seek or a device's restart."""
        self._epoch, self._sequence = new_epoch(), -1

    def next(self, stamp_ns: int) -> Origin:
        if stamp_ns < self._stamp_ns - REWIND_NS:
            self.restart()
            self._stamp_ns = stamp_ns
        self._stamp_ns = max(stamp_ns, self._stamp_ns)
        self._sequence += 1
        return Origin(self.source, self._epoch, self._sequence, self._stamp_ns)


class Step(enum.Enum):
    NEXT = enum.auto()
    """The frame follows the last one."""
    RESTART = enum.auto()
    """It is the first, or has nothing to do with the last: forget that body's past."""
    STALE = enum.auto()
    """It is a repeat, or came too late: ignore it."""


class Continuity:
    """Tells a receiver how each body's frame relates to the one before."""

    def __init__(self) -> None:
        self._last: dict[Hashable, Origin] = {}

    def step(self, key: Hashable, origin: Origin) -> Step:
        last = self._last.get(key)
        if (
            last is None
            or origin.epoch != last.epoch
            or origin.stamp_ns < last.stamp_ns - REWIND_NS
        ):
            step = Step.RESTART
        elif origin.stamp_ns <= last.stamp_ns:
            return Step.STALE
        else:
            step = Step.NEXT
        self._last[key] = origin
        return step

    def forget(self, key: Hashable) -> None:
        self._last.pop(key, None)
