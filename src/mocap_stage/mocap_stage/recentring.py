"""Putting a performer back on a spot, when a suit has drifted or a room is too small.

A request says where the performer belongs, not how far to move them. So it does no harm to get it
twice, or to get it again when a take is replayed whose frames have been moved already.
"""

import json
import math
from typing import NamedTuple

from mocap_core import rig
from mocap_core.errors import MocapError
from mocap_core.frames import NANOSECONDS, BodyFrame
from mocap_core.placement import Placement
from mocap_core.poses import Poses

DELAY_NS = 3 * NANOSECONDS // 10
"""From a request's stamp to the first frame that it moves. The request has long arrived by then,
so it is the same frame in every run."""
LAPSES_NS = 5 * NANOSECONDS
"""A request that is this far from its performer's frames is from another time, as after a seek."""

_SHOULDERS = [rig.index(f"{side}_upper_arm") for side in rig.SIDES]
_HIPS = rig.index("hips")


class _Request(NamedTuple):
    stamp_ns: int
    x: float
    y: float
    yaw: float


class Recentring:
    def __init__(self) -> None:
        self._asked: dict[tuple[str, str], _Request] = {}
        self._waiting: set[tuple[str, str]] = set()
        self._placements: dict[tuple[str, str], Placement] = {}
        self._sources: set[str] = set()

    def ask(self, stamp_ns: int, details: str) -> None:
        """From a `recentre` event: JSON with `source`, `id`, `position` and `yaw` in degrees."""
        try:
            fields = json.loads(details)
            key = str(fields["source"]), str(fields["id"])
            x, y, yaw = map(float, (*fields["position"][:2], fields["yaw"]))
        except (ValueError, TypeError, KeyError):
            raise MocapError("a recentre request needs source, id, position and yaw") from None
        if not math.hypot(x, y, yaw) < 1e6:
            raise MocapError("a recentre request's position or yaw is out of range")
        request = _Request(stamp_ns, x, y, yaw)
        if self._asked.get(key) != request:
            self._asked[key] = request
            self._waiting.add(key)
            self._sources.add(key[0])

    def apply(self, frame: BodyFrame) -> BodyFrame:
        source = frame.origin.source
        if source not in self._sources:
            return frame
        poses = [frame.poses[row] for row in range(len(frame.ids))]
        for row, id in enumerate(frame.ids):
            if (source, id) in self._waiting:
                self._place((source, id), frame.origin.stamp_ns, poses[row])
            if placement := self._placements.get((source, id)):
                poses[row] = placement.apply(poses[row])
        return frame.with_poses(Poses.stack(poses)) if poses else frame

    def _place(self, key: tuple[str, str], stamp_ns: int, pose: Poses) -> None:
        request = self._asked[key]
        late_ns = stamp_ns - request.stamp_ns
        if abs(late_ns) > LAPSES_NS:
            self._waiting.remove(key)
        elif late_ns >= DELAY_NS and pose.confidences[[_HIPS, *_SHOULDERS]].min() > rig.LOST:
            self._waiting.remove(key)
            left, right = pose.positions[_SHOULDERS]
            turn = request.yaw - math.degrees(math.atan2(right[0] - left[0], left[1] - right[1]))
            x, y, _ = Placement(yaw_degrees=turn).apply(pose).positions[_HIPS].tolist()
            self._placements[key] = Placement((request.x - x, request.y - y, 0), turn)
