"""A mime whose wrists move exactly as told, and a way to play frames into a game."""

import math

import numpy as np
import pytest

from mocap_core import kinematics, quat, rig
from mocap_core.arrays import Y
from mocap_core.frames import NANOSECONDS, BodyFrame, Origin
from mocap_core.motion import Motion
from mocap_core.placement import Placement
from mocap_core.poses import Poses

# Where the right wrist is, in metres; the left mirrors it.
LOW = np.array([0.30, -0.15, 1.10])
SET = np.array([0.20, -0.15, 1.55])


class Mime:
    """An average adult at the origin, facing +x."""

    PUSH_AT = 1.0
    """Seconds into `shot`."""

    def moving(self, times, left, right, name="Ada"):
        """From the paths of the wrists, each (frames, 3)."""
        poses = Poses.t_pose(len(times))
        for side, wrist in (("left", left), ("right", right)):
            shoulder = poses.position(f"{side}_upper_arm")
            elbow, hand = kinematics.two_bone(shoulder, wrist, np.array([0, 0, -1.0]), 0.29, 0.26)
            poses.position(f"{side}_lower_arm")[:] = elbow
            poses.position(f"{side}_hand")[:] = hand
        return Motion(name, times, poses)

    def shot(self, speed=2.0, degrees=55, aside=0, hand="right", hz=120, seconds=4, name="Ada"):
        """Lifts the ball, pauses, pushes it 0.3 m at a steady `speed`, and lowers the arms."""
        up, left = math.radians(degrees), math.radians(aside)
        way = np.array([math.cos(up) * math.cos(left), math.cos(up) * math.sin(left), math.sin(up)])
        keys = [0, 0.2, 0.7, self.PUSH_AT, self.PUSH_AT + 0.3 / speed, 1.7, 2.1]
        top = SET + 0.3 * way
        times = np.arange(round(seconds * hz)) / hz
        pushing = self.path(times, keys, [LOW, LOW, SET, SET, top, top, LOW])
        guiding = self.path(times, keys, [LOW, LOW, SET, SET, SET, SET, LOW])
        left, right = (guiding, pushing) if hand == "right" else (pushing, guiding)
        return self.moving(times, left * (1, -1, 1), right, name)

    def acting(self, keys, right, left=None, palm=None, hz=30, name="Ada"):
        """From the right wrist's places at the times `keys`. The left's mirror them, unless given.

        `palm` turns the right hand: degrees forward from facing up, so that 180 faces down.
        """
        times = np.arange(round(keys[-1] * hz) + 1) / hz
        lefts = self.path(times, keys, right if left is None else left) * (1, -1, 1)
        motion = self.moving(times, lefts, self.path(times, keys, right), name)
        if palm:
            turns = np.radians(np.interp(times, keys, palm) - 180)
            motion.poses.rotation("right_hand")[:] = quat.about(Y, turns)
        return motion

    def placed(self, motion, position, yaw=0):
        return Motion(motion.performer, motion.times, Placement(position, yaw).apply(motion.poses))

    def path(self, times, keys, points):
        return np.stack([np.interp(times, keys, axis) for axis in np.transpose(points)], axis=-1)

    def frames(self, motion, start=0.0, epoch=0):
        """As a source named after the performer would send them."""
        name = motion.performer
        return [
            BodyFrame(
                Origin(name, epoch, index, round(start * NANOSECONDS) + round(time * NANOSECONDS)),
                ("0",),
                (name,),
                motion.poses[index : index + 1],
            )
            for index, time in enumerate(motion.times.tolist())
        ]

    def losing(self, motion, joints):
        lost = [joint for joint in rig.JOINTS if joint not in joints]
        return Motion(motion.performer, motion.times, motion.poses.only(lost))


@pytest.fixture(scope="session")
def mime():
    return Mime()
