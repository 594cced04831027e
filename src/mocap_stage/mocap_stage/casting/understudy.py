"""A movement that stands in for a performer: on their bones, and from where they stood."""

import functools
import math

import numpy as np

from mocap_core import kinematics, quat, rig
from mocap_core.arrays import Floats
from mocap_core.motion import Motion
from mocap_core.placement import Placement
from mocap_core.poses import Poses

_IDLE_S = 24.0
"""Six breaths of four seconds. Every other wave fits a whole number of times too."""


class Understudy:
    def __init__(self, motion: Motion, stood: Poses | None, now_s: float) -> None:
        """With no `stood`, it starts at the room's origin, facing +x."""
        self.motion, self.stood, self._start_s = motion, stood, now_s
        first = motion.poses[0]
        whole = stood is not None and stood.confidences.min() > rig.LOST
        self._bones = (stood if stood is not None and whole else first).offsets()
        self._scale = _hip_height(self._bones) / _hip_height(first.offsets())
        spot = Poses.t_pose() if stood is None else stood
        joint = "hips" if spot.confidence("hips") > rig.LOST else "head"
        turn = math.degrees(quat.yaw(spot.rotation(joint)) - quat.yaw(first.rotation(joint)))
        start = Placement(yaw_degrees=turn).points(first.position(joint) * self._scale)
        x, y, _ = (spot.position(joint) - start).tolist()
        self._placement = Placement((x, y, 0), turn)

    def at(self, now_s: float) -> tuple[int, Poses]:
        """How often it has looped, and the pose."""
        lap, seconds = divmod(now_s - self._start_s, max(self.motion.duration, 1.0))
        pose = self.motion.at(seconds)
        root = self._placement.points(pose.position("hips") * self._scale)
        rotations = self._placement.rotations(pose.rotations)
        return int(lap), Poses.from_rotations(root, rotations, self._bones, rig.INFERRED)


def _hip_height(bones: Floats) -> float:
    """When standing straight. The lowest joint is a little above the sole."""
    depth = -kinematics.forward(np.zeros(3), quat.identity(rig.COUNT), bones)[:, 2].min()
    return float(depth + Poses.t_pose().positions[:, 2].min())


@functools.cache
def idle() -> Motion:
    """Standing at ease: breathing, shifting weight over still feet, and glancing about."""
    times = np.linspace(0, _IDLE_S, 241)
    breath, sway, glance, nod = (np.sin(2 * np.pi * n * times / _IDLE_S) for n in (6, 3, 2, 5))
    still = np.zeros_like(times)
    turns = np.zeros((len(times), rig.COUNT, 3))

    def turn(joint: str, x: Floats = still, y: Floats = still, z: Floats = still) -> None:
        turns[:, rig.index(joint)] = np.radians(np.stack([x, y, z], axis=-1))

    turn("spine", x=-1.2 * sway)
    turn("chest", y=-1.2 * breath, z=2 * glance)
    turn("head", y=3 + 2 * nod, z=12 * glance**3)
    for side, sign in zip(rig.SIDES, (1, -1), strict=True):
        turn(f"{side}_shoulder", x=sign * (1.5 * breath - 4))
        turn(f"{side}_upper_arm", x=sign * (-74 - breath))
        turn(f"{side}_lower_arm", z=-sign * (16 + 2 * nod))
        turn(f"{side}_upper_leg", x=sign * 2 + 1.2 * sway)
        turn(f"{side}_foot", x=-sign * 2 - 1.2 * sway)
    rotations = kinematics.to_world(quat.from_rotvec(turns))
    feet = [rig.index(f"{side}_foot") for side in rig.SIDES]
    hanging = Poses.from_rotations(np.zeros(3), rotations).positions[:, feet].mean(axis=1)
    root = Poses.t_pose().positions[feet].mean(axis=0) - hanging
    return Motion("idle", times, Poses.from_rotations(root, rotations))
