"""Checks of what a decoder gives."""

import functools

import numpy as np

from mocap_core import quat, rig
from mocap_core.motion_files import read_motions
from mocap_core.poses import Poses


@functools.cache
def basketball(data):
    """A real clip in which left and right do different things."""
    return read_motions(data / "cmu/bvh/06_14.bvh.xz")[0]


def assert_same_but_for_the_chest(poses, truth, degrees):
    """For a device with no `chest`. That joint and `spine` may be turned by up to `degrees`."""
    poses, spine, chest = Poses.stack(poses), rig.index("spine"), rig.index("chest")
    metres = np.linalg.norm(poses.positions - truth.positions, axis=-1).max(axis=0)
    turns = np.degrees(quat.angle_between(poses.rotations, truth.rotations)).max(axis=0)
    assert metres[chest] < 0.022 and np.delete(metres, chest).max() < 0.002
    assert turns.max() < degrees and np.delete(turns, [spine, chest]).max() < 0.001
    assert np.ptp(poses.offsets(), axis=0).max() < 1e-5


def assert_sound(capture):
    """No NaN, no quaternion that is not a rotation, and no id twice in a frame."""
    bodies = [*capture.bodies, *(frame for _, frame in capture.native)]
    for frame in (*bodies, *capture.hands, *capture.faces, *capture.objects):
        assert len(set(frame.ids)) == len(frame.ids)
        "".join((*frame.ids, *getattr(frame, "names", ()), *getattr(frame, "kinds", ()))).encode()
    for frame in bodies:
        assert frame.poses.is_valid()
    for frame in capture.hands:
        assert Poses(np.zeros(3), frame.rotations, frame.confidences).is_valid()
    for frame in capture.faces:
        assert ((frame.weights >= 0) & (frame.weights <= 1)).all()
    for frame in capture.objects:
        assert Poses(frame.positions + frame.velocities, frame.rotations, frame.sizes).is_valid()
