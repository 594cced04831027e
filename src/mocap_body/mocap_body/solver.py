"""Whole bodies for any number of players, who come and go."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence

import numpy as np

from mocap_body import height
from mocap_body.method import Ground, Method, State, Tracking
from mocap_body.procedural import Procedural
from mocap_body.settings import BodySettings
from mocap_core import quat, rig
from mocap_core.arrays import Floats, Ints, Z, length, unit
from mocap_core.errors import MocapError, unknown
from mocap_core.frames import NANOSECONDS, BodyFrame, Continuity, Origin, Step
from mocap_core.motion import Motion
from mocap_core.poses import Poses

METHODS: dict[str, Callable[[BodySettings], Method]] = {"procedural": Procedural}

LONGEST_GAP_S = 0.5
"""After a longer silence, a player's movement starts afresh. Their height is kept."""
SHORTEST_STEP_S = 0.001
TELEPORT_DISTANCE = 0.5
TOP_SPEED = 12.0
"""A head that moves `TELEPORT_DISTANCE` further in a frame than this allows did not run there."""


class BodySolver:
    """Turns tracked points into bodies, a frame at a time, with no look-ahead.

    `ground` gives the height of uneven ground; without it, the ground is `settings.floor`.
    """

    def __init__(self, settings: BodySettings | None = None, ground: Ground | None = None) -> None:
        settings = settings or BodySettings()
        if settings.method not in METHODS:
            raise MocapError(unknown("method", settings.method, METHODS))
        self._method = METHODS[settings.method](settings)
        self._ground = ground or (lambda points: np.full(points.shape[:-1], settings.floor))
        self._forget_after = settings.forget_after
        self._continuity = Continuity()
        self._rows: dict[Hashable, int] = {}
        self._free_rows: list[int] = []
        self._table = np.zeros(
            0,
            [
                ("stamp_ns", np.int64),
                ("silent_s", float),
                ("seen", bool),  # Whether the head has ever been tracked
                ("head_position", float, 3),
                ("head_rotation", float, 4),
                ("height", height.MEMORY),
                ("method", self._method.memory),
            ],
        )

    @property
    def players(self) -> list[Hashable]:
        """The (source, id) of everyone who is remembered."""
        return list(self._rows)

    def solve(self, frames: Sequence[BodyFrame]) -> list[BodyFrame]:
        """Bodies for frames of trackers, in the same order and with the same origins.

        Frames of different players are solved in one batch. A body whose frame is a repeat, or
        came too late, is left out, and so is a frame with no other.
        """
        for frame in frames:
            _check(frame)
        # A player's n-th frame must wait for the one before, so it joins the n-th batch.
        turns: dict[Hashable, int] = {}
        batches: defaultdict[int, list[int]] = defaultdict(list)
        for index, frame in enumerate(frames):
            keys = [(frame.origin.source, id) for id in frame.ids]
            turn = max((turns.get(key, 0) for key in keys), default=0)
            turns.update(dict.fromkeys(keys, turn + 1))
            batches[turn].append(index)
        solved: dict[int, BodyFrame] = {}
        for turn in sorted(batches):
            solved |= self._solve_batch({index: frames[index] for index in batches[turn]})
        return [solved[index] for index in sorted(solved)]

    def age(self, seconds: float) -> None:
        """Lets time pass, and forgets the players who have been silent for `forget_after`."""
        self._table["silent_s"] += seconds
        gone = self._table["silent_s"] > self._forget_after
        for key in [key for key, row in self._rows.items() if gone[row]]:
            self.forget(key)

    def forget(self, key: Hashable) -> None:
        """Drops all that is known of the player (source, id), their estimated height too."""
        if key in self._rows:
            self._free_rows.append(self._rows.pop(key))
            self._continuity.forget(key)

    def _solve_batch(self, frames: dict[int, BodyFrame]) -> dict[int, BodyFrame]:
        rows: list[int] = []
        stamps: list[int] = []
        fresh: dict[int, BodyFrame] = {}
        for index, frame in frames.items():
            admitted = [self._admit(frame.origin, id) for id in frame.ids]
            if kept := [body for body, row in enumerate(admitted) if row is not None]:
                fresh[index] = _select(frame, kept)
                rows += [row for row in admitted if row is not None]
                stamps += [frame.origin.stamp_ns] * len(kept)
        if not rows:
            return {}

        state = self._table[rows]
        bodies = self._step(state, np.array(stamps), *_join(list(fresh.values())))
        self._table[rows] = state

        solved, start = {}, 0
        for index, frame in fresh.items():
            end = start + len(frame.ids)
            solved[index] = BodyFrame(frame.origin, frame.ids, frame.names, bodies[start:end])
            start = end
        return solved

    def _admit(self, origin: Origin, id: str) -> int | None:
        """The player's row in the table, or None if this frame is stale."""
        key = (origin.source, id)
        step = self._continuity.step(key, origin)
        if step is Step.STALE:
            return None
        if key not in self._rows:
            if not self._free_rows:
                size = len(self._table)
                self._table = np.concatenate([self._table, np.zeros(size + 1, self._table.dtype)])
                self._free_rows = list(range(size, len(self._table)))
            self._rows[key] = self._free_rows.pop()
        if step is Step.RESTART:
            self._table[self._rows[key]] = 0
        return self._rows[key]

    def _step(self, state: State, stamps_ns: Ints, trackers: Poses, heights: Floats) -> Poses:
        state["silent_s"] = 0
        present = state["seen"] | (trackers.confidence("head") > rig.LOST)
        if present.all():
            return self._infer(state, stamps_ns, trackers, heights)
        # Until a head is seen there is nothing to hang a body from.
        bodies, some = Poses.t_pose(len(state)), state[present]
        bodies.confidences[:] = rig.LOST
        if present.any():
            found = self._infer(some, stamps_ns[present], trackers[present], heights[present])
            state[present] = some
            bodies.positions[present] = found.positions
            bodies.rotations[present] = found.rotations
            bodies.confidences[present] = found.confidences
        return bodies

    def _infer(self, state: State, stamps_ns: Ints, trackers: Poses, heights: Floats) -> Poses:
        position, rotation = trackers.position("head"), trackers.rotation("head")
        lost = trackers.confidence("head") <= rig.LOST
        position[lost] = state["head_position"][lost]
        rotation[lost] = state["head_rotation"][lost]
        trackers.confidence("head")[lost] = rig.INFERRED

        gap = (stamps_ns - state["stamp_ns"]) / NANOSECONDS
        moved = length(position - state["head_position"])[:, 0]
        new = ~state["seen"] | (gap > LONGEST_GAP_S) | (moved > TELEPORT_DISTANCE + TOP_SPEED * gap)
        dt = np.where(new, SHORTEST_STEP_S, np.maximum(gap, SHORTEST_STEP_S))
        state["seen"], state["stamp_ns"] = True, stamps_ns
        state["head_position"], state["head_rotation"] = position, rotation

        above_ground = position[:, 2] - self._ground(position[:, :2])
        upright = np.where(lost, 0, quat.rotate(rotation, Z)[:, 2])
        standing = height.standing_height(
            state["height"], heights, above_ground, upright, moved / dt, dt
        )
        scale = standing / rig.REST_HEAD_HEIGHT
        if new.any():
            started = np.zeros(new.sum(), self._method.memory)
            self._method.start(started, Tracking(trackers[new], scale[new], dt[new], self._ground))
            state["method"][new] = started
        return self._method.step(state["method"], Tracking(trackers, scale, dt, self._ground))


def infer(
    motions: Sequence[Motion], settings: BodySettings | None = None, ground: Ground | None = None
) -> list[Motion]:
    """Each recording as inferred from its head, hands and height alone, streamed side by side."""
    solver = BodySolver(settings, ground)
    frames = []
    for number, motion in enumerate(motions):
        points, heights = motion.poses.only(rig.THREE_POINTS), np.array([motion.head_height])
        for n, time in enumerate(motion.times):
            origin = Origin(str(number), 0, n, round(time * NANOSECONDS))
            frames.append(BodyFrame(origin, ("",), ("",), points[n : n + 1], heights))
    bodies: defaultdict[str, list[BodyFrame]] = defaultdict(list)
    for frame in solver.solve(frames):
        bodies[frame.origin.source].append(frame)
    return [
        Motion(
            motion.performer,
            motion.times[[frame.origin.sequence for frame in bodies[str(number)]]],
            Poses.stack([frame.poses[0] for frame in bodies[str(number)]]),
        )
        for number, motion in enumerate(motions)
    ]


def _check(frame: BodyFrame) -> None:
    count, source = len(frame.ids), frame.origin.source
    if frame.poses.confidences.shape != (count, rig.COUNT):
        raise MocapError(
            f"source {source!r} needs poses of shape ({count}, {rig.COUNT}) for its ids, "
            f"not {frame.poses.confidences.shape}"
        )
    if len(frame.names) != count or (frame.heights is not None and len(frame.heights) != count):
        raise MocapError(f"source {source!r} needs one name and one height for each of its ids")


def _select(frame: BodyFrame, bodies: list[int]) -> BodyFrame:
    if len(bodies) == len(frame.ids):
        return frame
    return BodyFrame(
        frame.origin,
        tuple(frame.ids[body] for body in bodies),
        tuple(frame.names[body] for body in bodies),
        frame.poses[bodies],
        None if frame.heights is None else frame.heights[bodies],
    )


def _join(frames: list[BodyFrame]) -> tuple[Poses, Floats]:
    """The frames' trackers and heights in double precision. A joint that is no pose is lost."""
    positions = np.concatenate([frame.poses.positions for frame in frames], dtype=float)
    rotations = np.concatenate([frame.poses.rotations for frame in frames], dtype=float)
    confidences = np.concatenate([frame.poses.confidences for frame in frames], dtype=float)
    heights = np.concatenate(
        [np.zeros(len(frame.ids)) if frame.heights is None else frame.heights for frame in frames],
        dtype=float,
    )
    usable = np.isfinite(length(positions)) & (np.abs(length(rotations) - 1) < 0.5)
    trackers = Poses(
        np.where(usable, positions, 0),
        unit(np.where(usable, rotations, quat.IDENTITY)),
        np.where(usable[..., 0] & (confidences > rig.LOST), confidences, rig.LOST),
    )
    return trackers, heights
