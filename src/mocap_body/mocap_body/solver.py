"""Whole bodies for any number of players, who come and go."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import numpy as np

from mocap_body import extra_trackers, height
from mocap_body.batching import join, put, share_out
from mocap_body.learned import Learned
from mocap_body.matching import Matching
from mocap_body.method import Ground, Method, State, Tracking, level_ground
from mocap_body.players import Key, Players
from mocap_body.procedural import Procedural
from mocap_body.settings import BodySettings
from mocap_core import quat, rig
from mocap_core.arrays import Bools, Floats, Z, length, unit
from mocap_core.errors import MocapError, unknown
from mocap_core.frames import NANOSECONDS, BodyFrame, Origin
from mocap_core.motion import Motion
from mocap_core.poses import Poses

METHODS: dict[str, Callable[[BodySettings], Method]] = {
    "learned": Learned,
    "matching": Matching,
    "procedural": Procedural,
}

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
        self._ground = ground or level_ground(settings.floor)
        self._forget_after = settings.forget_after
        self._players = Players(
            [
                ("seen", bool),  # Whether the head has ever been tracked
                ("head_position", float, 3),
                ("head_rotation", float, 4),
                ("height", height.MEMORY),
                ("method", self._method.memory),
                ("extra", extra_trackers.MEMORY),
            ]
        )

    @property
    def players(self) -> list[Key]:
        """The (source, id) of everyone who is remembered."""
        return self._players.keys

    def solve(self, frames: Sequence[BodyFrame]) -> list[BodyFrame]:
        """Bodies for frames of trackers, in the same order and with the same origins.

        Frames of different players are solved in one batch. A body whose frame is a repeat, or
        came too late, is left out, and so is a frame with no other.
        """
        for frame in frames:
            _check(frame)
        solved: dict[int, BodyFrame] = {}
        for batch in self._players.turns(frames):
            given = [frames[index] for index in batch]
            fresh, rows, state = self._players.admit(given)
            if len(rows):
                bodies = self._step(state, *_trackers(given, fresh))
                self._players.write(rows, state)
                solved |= {batch[n]: each for n, each in share_out(given, fresh, bodies).items()}
        return [solved[index] for index in sorted(solved)]

    def calibrate(self, players: Iterable[Key]) -> None:
        """Measures these players again, each as soon as they stand still and look ahead."""
        rows = [self._players.row(key) for key in players if key in self._players]
        state = self._players.read(rows)
        height.ask(state["height"])
        self._players.write(rows, state)

    def age(self, seconds: float) -> None:
        """Lets time pass, and forgets the players who have been silent for `forget_after`."""
        for key in self._players.age(seconds, self._forget_after):
            self.forget(key)

    def forget(self, key: Key) -> None:
        """Drops all that is known of the player (source, id), their estimated height too."""
        self._players.forget(key)

    def _step(self, state: State, trackers: Poses, heights: Floats) -> Poses:
        present = state["seen"] | (trackers.confidence("head") > rig.LOST)
        if present.all():
            return self._infer(state, trackers, heights)
        # Until a head is seen there is nothing to hang a body from.
        bodies, some = Poses.t_pose(len(state)), state[present]
        bodies.confidences[:] = rig.LOST
        if present.any():
            put(bodies, present, self._infer(some, trackers[present], heights[present]))
            state[present] = some
        return bodies

    def _infer(self, state: State, trackers: Poses, heights: Floats) -> Poses:
        position, rotation = trackers.position("head"), trackers.rotation("head")
        lost = trackers.confidence("head") <= rig.LOST
        position[lost] = state["head_position"][lost]
        rotation[lost] = state["head_rotation"][lost]
        trackers.confidence("head")[lost] = rig.INFERRED

        gap = state["gap_s"]
        moved = length(position - state["head_position"])[:, 0]
        new = ~state["seen"] | (gap > LONGEST_GAP_S) | (moved > TELEPORT_DISTANCE + TOP_SPEED * gap)
        dt = np.where(new, SHORTEST_STEP_S, np.maximum(gap, SHORTEST_STEP_S))
        state["seen"] = True
        state["head_position"], state["head_rotation"] = position, rotation

        above_ground = position[:, 2] - self._ground(position[:, :2])
        upright = np.where(lost, 0, quat.rotate(rotation, Z)[:, 2])
        asked = state["height"]["asked"].copy()
        standing = height.standing_height(
            state["height"], heights, above_ground, upright, moved / dt, dt
        )
        extra_trackers.refit(state["extra"], asked & ~state["height"]["asked"])
        tracking = Tracking(trackers, standing / rig.REST_HEAD_HEIGHT, dt, self._ground)
        if new.any():
            started = np.zeros(new.sum(), state["method"].dtype)
            self._method.start(started, tracking.of(new))
            state["method"][new] = started
        bodies = self._method.step(state["method"], tracking)
        extra_trackers.obey(state["extra"], tracking, bodies, new)
        return bodies


def infer(
    motions: Sequence[Motion], settings: BodySettings | None = None, ground: Ground | None = None
) -> list[Motion]:
    """Each recording as inferred from its head, hands and height alone, streamed side by side."""
    solver = BodySolver(settings, ground)
    heights = [np.array([motion.head_height]) for motion in motions]
    bodies = [Poses.lost(len(motion.times)) for motion in motions]
    for n in range(max((len(motion.times) for motion in motions), default=0)):
        frames = []
        for number, motion in enumerate(motions):
            if n < len(motion.times):
                origin = Origin(str(number), 0, n, round(motion.times[n] * NANOSECONDS))
                points = motion.poses[n : n + 1].only(rig.THREE_POINTS)
                frames.append(BodyFrame(origin, ("",), ("",), points, heights[number]))
        for frame in solver.solve(frames):
            put(bodies[int(frame.origin.source)], np.array([n]), frame.poses)
    return [replace(motion, poses=poses) for motion, poses in zip(motions, bodies, strict=True)]


def _check(frame: BodyFrame) -> None:
    count, source = len(frame.ids), frame.origin.source
    if frame.poses.confidences.shape != (count, rig.COUNT):
        raise MocapError(
            f"source {source!r} needs poses of shape ({count}, {rig.COUNT}) for its ids, "
            f"not {frame.poses.confidences.shape}"
        )
    if len(frame.names) != count or (frame.heights is not None and len(frame.heights) != count):
        raise MocapError(f"source {source!r} needs one name and one height for each of its ids")


def _trackers(frames: list[BodyFrame], kept: Bools) -> tuple[Poses, Floats]:
    """The trackers and heights of some of the frames' bodies. A joint that is no pose is lost."""
    poses = join([frame.poses for frame in frames])
    heights = np.concatenate(
        [np.zeros(len(frame.ids)) if frame.heights is None else frame.heights for frame in frames],
        dtype=float,
    )
    if not kept.all():
        poses, heights = poses[kept], heights[kept]
    positions, rotations, confidences = poses.positions, poses.rotations, poses.confidences
    usable = np.isfinite(length(positions)) & (np.abs(length(rotations) - 1) < 0.5)
    trackers = Poses(
        np.where(usable, positions, 0),
        unit(np.where(usable, rotations, quat.IDENTITY)),
        np.where(usable[..., 0] & (confidences > rig.LOST), confidences, rig.LOST),
    )
    return trackers, heights
