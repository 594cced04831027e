"""The audience's heads and hands, gathered into one source.

A message for each person would cost every node on the way a hundred times as much.
"""

from typing import NamedTuple

import numpy as np

from mocap_core import rig
from mocap_core.arrays import Floats, dot, unit
from mocap_core.poses import Poses
from mocap_relay import upstream
from mocap_relay.protocol import TICKS_PER_SECOND, time_of

RATE = 30
GONE_AFTER_S = 1.5
"""A browser may wake a hidden tab only once a second."""
LONGEST_GLIDE_S = 0.1
_JOINTS = [rig.index(joint) for joint in rig.THREE_POINTS]
_LOST = (0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0)


class _Report(NamedTuple):
    name: str
    joints: list[tuple[float, ...]]
    height: float
    captured: float
    due: float


class Sample(NamedTuple):
    ids: tuple[str, ...]
    names: tuple[str, ...]
    poses: Poses
    heights: Floats


class Crowd:
    def __init__(self) -> None:
        self._newest: dict[str, _Report] = {}
        self._shown: dict[str, Floats] = {}
        self._sampled = 0.0

    def put(self, id: str, name: str, message: bytes, now: float) -> None:
        height, sent = upstream.unpack(message)
        joints = [sent.get(joint, _LOST) for joint in _JOINTS]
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
        goal = np.array([report.joints for report in reports])
        was = np.array([self._shown.get(id, goal[row]) for row, id in enumerate(ids)])
        left = np.array([report.due for report in reports]) - last
        share = ((now - last) / np.maximum(left, max(now - last, 1e-6)))[:, None, None]
        share = np.where((was[..., 7:] > 0) & (goal[..., 7:] > 0), share, 1.0)
        was[..., 3:7] *= np.copysign(1, dot(was[..., 3:7], goal[..., 3:7]))
        shown = was + (goal - was) * share
        shown[..., 3:7], shown[..., 7] = unit(shown[..., 3:7]), goal[..., 7]
        self._shown = dict(zip(ids, shown, strict=True))
        poses = Poses.lost(len(ids))
        poses.positions[:, _JOINTS], poses.rotations[:, _JOINTS] = shown[..., :3], shown[..., 3:7]
        poses.confidences[:, _JOINTS] = shown[..., 7] / 2
        names = tuple(report.name for report in reports)
        return Sample(ids, names, poses, np.array([report.height for report in reports]))
