"""Sending a posed arm or leg somewhere else, whatever the lengths of its bones."""

from typing import NamedTuple

import numpy as np

from mocap_body.curves import clamp
from mocap_body.geometry import MOST_ELBOW_BEND, MOST_KNEE_BEND, from_axes, span
from mocap_core import kinematics, quat, rig
from mocap_core.arrays import Floats, Ints, Y, Z, cross, dot, length, unit


class Limbs(NamedTuple):
    """A left and a right one."""

    joints: Ints
    """(2, 3) such as the hip, the knee and the ankle."""
    axes: Floats
    """(2, 3) in the upper bone's frame. A positive turn about one bends the limb."""
    most_bend: float


def _joints(*names: str) -> Ints:
    return np.transpose([rig.pair(name) for name in names])


ARMS = Limbs(_joints("upper_arm", "lower_arm", "hand"), np.array([-Z, Z]), MOST_ELBOW_BEND)
LEGS = Limbs(_joints("upper_leg", "lower_leg", "foot"), np.array([Y, Y]), MOST_KNEE_BEND)


def carried_hinges(limbs: Limbs, rotations: Floats, offsets: Floats, to_ends: Floats) -> Floats:
    """(players, 2, 3) the hinges' axes, once each limb has swung to point along `to_ends`.

    `rotations` and `offsets` are those of whole bodies, and `to_ends` start at the limbs' roots.
    """
    posed = rotations[:, limbs.joints[:, :2]]
    along = quat.rotate(posed, offsets[:, limbs.joints[:, 1:]]).sum(axis=2)
    return quat.rotate(quat.between(along, to_ends), quat.rotate(posed[:, :, 0], limbs.axes))


def reach(
    limbs: Limbs, rotations: Floats, offsets: Floats, to_ends: Floats, hinges: Floats
) -> Floats:
    """(players, 2, 2, 4) the upper and lower bones' rotations. The lower keeps its roll."""
    bones = offsets[:, limbs.joints[:, 1:]]
    upper, lower = np.moveaxis(length(bones)[..., 0], -1, 0)
    distance = length(to_ends)
    along = np.where(distance > 1e-9, unit(to_ends), -Z)
    distance = clamp(distance[..., 0], span(upper, lower, limbs.most_bend), upper + lower)
    pole = unit(cross(along, hinges + 1e-9 * np.array([1, 2, 3])))
    middle, end = kinematics.two_bone(np.zeros(3), along * distance[..., None], pole, upper, lower)

    rest = unit(bones[:, :, 0])
    at_rest = from_axes(rest, unit(limbs.axes - rest * dot(rest, limbs.axes)))
    first = quat.multiply(from_axes(unit(middle), cross(pole, along)), quat.inverse(at_rest))
    was_first, was_second = np.moveaxis(rotations[:, limbs.joints[:, :2]], 2, 0)
    second = quat.multiply(first, quat.multiply(quat.inverse(was_first), was_second))
    bend = quat.between(quat.rotate(second, bones[:, :, 1]), end - middle)
    return unit(np.stack([first, quat.multiply(bend, second)], axis=2))
