"""Checks of what a decoder gives."""

import numpy as np

from mocap_core.poses import Poses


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
