"""What happens to every source's frames on their way out."""

import numpy as np

from mocap_core import rig
from mocap_core.frames import BodyFrame
from mocap_core.motion import Motion
from mocap_core.placement import Placement
from mocap_drivers.settings import SourceSettings


class Output:
    """Places frames in the room and, for `publish: trackers`, keeps only head and hands."""

    def __init__(self, settings: SourceSettings) -> None:
        self.trackers = settings.publish == "trackers"
        self._placement = Placement(settings.position, settings.yaw)
        self._heights: dict[tuple[str, str], tuple[tuple[int, str], float]] = {}

    def prepare(self, frame: BodyFrame) -> BodyFrame:
        poses = self._placement.apply(frame.poses)
        if not self.trackers:
            return BodyFrame(frame.origin, frame.ids, frame.names, poses)
        heights = frame.heights
        if heights is None:
            heights = np.array([self._height(frame, row) for row in range(len(poses))])
        return BodyFrame(
            frame.origin, frame.ids, frame.names, poses.only(rig.THREE_POINTS), heights
        )

    def _height(self, frame: BodyFrame, row: int) -> float:
        """Measured once, and again when the id may have passed to someone else."""
        key, who = (frame.origin.source, frame.ids[row]), (frame.origin.epoch, frame.names[row])
        if key not in self._heights or self._heights[key][0] != who:
            self._heights[key] = who, Motion("", np.zeros(1), frame.poses[[row]]).head_height
        return self._heights[key][1]
