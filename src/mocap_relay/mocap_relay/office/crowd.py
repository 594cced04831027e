"""The audience's heads and hands, gathered into one source.

A message for each person would cost every node on the way a hundred times as much.
"""

from typing import NamedTuple

import numpy as np

from mocap_core.arrays import Floats, dot, unit
from mocap_core.poses import Poses
from mocap_relay import upstream
from mocap_relay.protocol import TICKS_PER_SECOND, time_of
from mocap_relay.upstream import THREE_POINTS

FASTEST, SLOWEST = 30, 15
"""Frames a second. The body node's legs get worse below the slowest."""
GONE_AFTER_S = 1.5
"""A browser may wake a hidden tab only once a second."""
LONGEST_GLIDE_S = 0.1


class _Report(NamedTuple):
    name: str
    joints: bytes
    height: float
    captured: float
    due: float


class Sample(NamedTuple):
    ids: tuple[str, ...]
    names: tuple[str, ...]
    poses: Poses
    heights: Floats


class Crowd:
    def __init__(self, frames_a_second: float) -> None:
        """That many, of all bodies together, is what the nodes downstream are to be given."""
        self._frames_a_second = frames_a_second
        self._newest: dict[str, _Report] = {}
        self._shown: dict[str, Floats] = {}
        self._sampled = 0.0

    @property
    def rate(self) -> float:
        """How often to `sample`."""
        return min(max(self._frames_a_second / max(len(self._newest), 1), SLOWEST), FASTEST)

    def put(self, id: str, name: str, message: bytes, now: float) -> None:
        height, joints = upstream.three_points(message)
        captured, last = time_of(message) / TICKS_PER_SECOND, self._newest.get(id)
        gap = min(max(captured - last.captured, 0), LONGEST_GLIDE_S) if last else 0
        self._newest[id] = _Report(name, joints, height, captured, now + gap)

    def remove(self, id: str) -> None:
        self._newest.pop(id, None)

    def sample(self, now: float) -> Sample | None:
        """Each glides to its newest pose: their frames and ours are not in step, and would beat."""
        self._newest = {id: r for id, r in self._newest.items() if r.due > now - GONE_AFTER_S}
        last, self._sampled = self._sampled, now
        if not self._newest:
            self._shown = {}
            return None
        ids, reports = tuple(self._newest), self._newest.values()
        joints = np.frombuffer(b"".join(report.joints for report in reports), upstream.JOINT)
        goal = np.column_stack([joints["pose"], joints["confidence"]]).reshape(len(ids), -1, 8)
        was = np.array([self._shown.get(id, goal[row]) for row, id in enumerate(ids)])
        left = np.array([report.due for report in reports]) - last
        share = ((now - last) / np.maximum(left, max(now - last, 1e-6)))[:, None, None]
        share = np.where((was[..., 7:] > 0) & (goal[..., 7:] > 0), share, 1.0)
        was[..., 3:7] *= np.copysign(1, dot(was[..., 3:7], goal[..., 3:7]))
        shown = was + (goal - was) * share
        shown[..., 3:7], shown[..., 7] = unit(shown[..., 3:7]), goal[..., 7]
        self._shown = dict(zip(ids, shown, strict=True))
        poses = Poses.lost(len(ids))
        poses.positions[:, THREE_POINTS], poses.rotations[:, THREE_POINTS] = (
            shown[..., :3],
            shown[..., 3:7],
        )
        poses.confidences[:, THREE_POINTS] = shown[..., 7] / 2
        names = tuple(report.name for report in reports)
        return Sample(ids, names, poses, np.array([report.height for report in reports]))
