"""Stages that remember each body's recent past: holding lost joints, and smoothing."""

from collections.abc import Callable
from typing import Protocol

import numpy as np

from mocap_core import quat, rig
from mocap_core.arrays import Bools, dot, unit
from mocap_core.filters import OneEuro
from mocap_core.frames import NANOSECONDS, REWIND_NS, BodyFrame
from mocap_core.poses import Poses

MOST_BODIES = 1024
"""Remembered at once. A Kinect gives each passer-by a new id."""

LEVER_M = 0.3
"""A turn counts as the speed that it gives to the end of a bone this long."""


def joined_to_hips(known: Bools) -> Bools:
    """(22,) the joints that are known, with every joint between them and the hips."""
    joined = known.copy()
    for joint, parent in enumerate(rig.PARENTS[1:], start=1):
        joined[joint] &= joined[parent]
    return joined


class Follower(Protocol):
    def follow(self, pose: Poses, stamp_ns: int) -> Poses:
        """Takes one body's next pose, and returns what to publish: `pose` itself if unchanged."""


class EachBody:
    """Gives each body a follower of its own, and a new one after a break in its stream."""

    def __init__(self, create: Callable[[], Follower]) -> None:
        self._create = create
        self._bodies: dict[tuple[str, str], tuple[int, int, Follower]] = {}

    def apply(self, frame: BodyFrame) -> BodyFrame:
        source, epoch, _, stamp_ns, *_ = frame.origin
        poses, changed = [], False
        for row, id in enumerate(frame.ids):
            last_epoch, last_ns, follower = self._bodies.pop((source, id), (None, 0, None))
            if follower is None or epoch != last_epoch or not 0 <= stamp_ns - last_ns < REWIND_NS:
                follower = self._create()
            self._bodies[source, id] = epoch, stamp_ns, follower
            pose = frame.poses[row]
            poses.append(follower.follow(pose, stamp_ns))
            changed |= poses[-1] is not pose
        while len(self._bodies) > MOST_BODIES:
            del self._bodies[next(iter(self._bodies))]
        return frame.with_poses(Poses.stack(poses)) if changed else frame


class Hold:
    """A joint that has just been lost keeps its place on its parent, and is marked inferred."""

    def __init__(self, seconds: float) -> None:
        self._hold_ns = seconds * NANOSECONDS
        self._seen_ns = np.full(rig.COUNT, np.iinfo(np.int64).min)
        self._last = Poses.lost()

    def follow(self, pose: Poses, stamp_ns: int) -> Poses:
        seen = pose.confidences > rig.LOST
        self._seen_ns[seen] = stamp_ns
        if not seen.all():
            held = np.flatnonzero(~seen & (self._seen_ns >= stamp_ns - self._hold_ns))
            if len(held):
                pose = Poses(pose.positions.copy(), pose.rotations.copy(), pose.confidences.copy())
            for joint in held:
                self._carry(pose, int(joint))
        self._last = pose
        return pose

    def _carry(self, pose: Poses, joint: int) -> None:
        last, parent = self._last, rig.PARENTS[joint]
        position, rotation = last.positions[joint], last.rotations[joint]
        if parent >= 0 and min(pose.confidences[parent], last.confidences[parent]) > rig.LOST:
            turn = quat.multiply(pose.rotations[parent], quat.inverse(last.rotations[parent]))
            position = pose.positions[parent] + quat.rotate(turn, position - last.positions[parent])
            rotation = unit(quat.multiply(turn, rotation))
        pose.positions[joint], pose.rotations[joint] = position, rotation
        pose.confidences[joint] = rig.INFERRED


class Smooth:
    """The One Euro filter. A whole body is rebuilt from its smoothed turns, to keep its bones."""

    def __init__(self, cutoff_hz: float, beta: float) -> None:
        self._cutoff_hz, self._beta = cutoff_hz, beta
        self._filters: tuple[OneEuro, OneEuro] | None = None
        self._stamp_ns = 0
        self._lost: Bools = np.ones(rig.COUNT, bool)

    def follow(self, pose: Poses, stamp_ns: int) -> Poses:
        places, turns = self._filters = self._filters or (
            OneEuro(pose.positions, self._cutoff_hz, self._beta),
            # A quaternion changes at half the rate of its angle.
            OneEuro(pose.rotations, self._cutoff_hz, self._beta * 2 * LEVER_M),
        )
        # A joint that comes back must not glide in from its placeholder.
        places.value[self._lost] = pose.positions[self._lost]
        turns.value[self._lost] = pose.rotations[self._lost]
        dt_s = max(stamp_ns - self._stamp_ns, 1) / NANOSECONDS
        self._stamp_ns, self._lost = stamp_ns, pose.confidences <= rig.LOST

        positions = places.step(pose.positions, dt_s)
        nearer = np.where(dot(pose.rotations, turns.value) < 0, -pose.rotations, pose.rotations)
        rotations = unit(turns.step(nearer, dt_s))
        if self._lost[0]:
            return Poses(positions.copy(), rotations, pose.confidences)
        body = Poses.from_rotations(positions[0], rotations, pose.offsets(), pose.confidences)
        if self._lost.any():
            # Between a tracked point and the hips lie placeholders, which make no bones.
            loose = ~self._lost & ~joined_to_hips(~self._lost)
            body.positions[loose] = positions[loose]
        return body
