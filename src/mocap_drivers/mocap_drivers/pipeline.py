"""What happens to every source's frames on their way out."""

import dataclasses

import numpy as np

from mocap_core import rig
from mocap_core.frames import BodyFrame, ObjectFrame
from mocap_core.placement import Placement
from mocap_core.poses import Poses
from mocap_drivers.calibration import Calibration
from mocap_drivers.capture import Capture
from mocap_drivers.settings import SourceSettings
from mocap_drivers.steadying import MOST_BODIES, EachBody, Hold, Smooth, joined_to_hips


class Pipeline:
    """Holds, smooths, masks, calibrates and places, in that order."""

    def __init__(self, settings: SourceSettings) -> None:
        self._settings = settings
        smooth = EachBody(lambda: Smooth(settings.smoothing, settings.smoothing_beta))
        # A tracker that is lost is the body node's to fill, which does better than holding it.
        self._for_trackers = [smooth] if settings.smoothing else []
        hold = [EachBody(lambda: Hold(settings.hold))] if settings.hold else []
        self._for_bodies = hold + self._for_trackers
        unmasked = np.array([joint not in settings.mask for joint in rig.JOINTS])
        self._kept = joined_to_hips(unmasked) if settings.mask else None
        self._heights: dict[tuple[str, str], tuple[tuple[int, str], float]] = {}
        self.calibrate(Calibration())

    def calibrate(self, calibration: Calibration) -> None:
        self._calibration = calibration
        origin = Placement(self._settings.position, self._settings.yaw).points(
            np.array(calibration.shift)
        )
        self._placement = Placement(origin.tolist(), self._settings.yaw + calibration.turn)
        self._heights.clear()

    def apply(self, capture: Capture) -> Capture:
        bodies = [self._prepare(frame, self._for_bodies) for frame in capture.bodies]
        trackers = [self._prepare(frame, self._for_trackers) for frame in capture.trackers]
        if self._settings.publish == "trackers":
            bodies, trackers = [], trackers + [self._three_points(frame) for frame in bodies]
        objects = [self._place(frame) for frame in capture.objects]
        return dataclasses.replace(capture, bodies=bodies, trackers=trackers, objects=objects)

    def _prepare(self, frame: BodyFrame, stages: list[EachBody]) -> BodyFrame:
        for stage in stages:
            frame = stage.apply(frame)
        poses, heights, calibration = frame.poses, frame.heights, self._calibration
        if self._kept is not None:
            poses = Poses(poses.positions, poses.rotations, poses.confidences * self._kept)
        if calibration.scale != 1:
            poses = Poses(poses.positions * calibration.scale, poses.rotations, poses.confidences)
            heights = None if heights is None else heights * calibration.scale
        if calibration.head_height:
            heights = np.full(len(poses), calibration.head_height)
        poses = self._placement.apply(poses)
        return BodyFrame(frame.origin, frame.ids, frame.names, poses, heights)

    def _place(self, frame: ObjectFrame) -> ObjectFrame:
        placement, scale = self._placement, self._calibration.scale
        return dataclasses.replace(
            frame,
            positions=placement.points(frame.positions * scale),
            rotations=placement.rotations(frame.rotations),
            velocities=placement.vectors(frame.velocities * scale),
        )

    def _three_points(self, frame: BodyFrame) -> BodyFrame:
        heights = frame.heights
        if heights is None:
            heights = np.array([self._height(frame, row) for row in range(len(frame.ids))])
        poses = frame.poses.only(rig.THREE_POINTS)
        return BodyFrame(frame.origin, frame.ids, frame.names, poses, heights)

    def _height(self, frame: BodyFrame, row: int) -> float:
        """Measured once, and again when the id may have passed to someone else."""
        key, who = (frame.origin.source, frame.ids[row]), (frame.origin.epoch, frame.names[row])
        if key not in self._heights or self._heights[key][0] != who:
            if len(self._heights) > MOST_BODIES:
                self._heights.clear()
            self._heights[key] = who, frame.poses[row].standing_head_height()
        return self._heights[key][1]
