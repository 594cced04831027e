"""Shared geometry. A point or direction on the ground is the complex number x + iy.

Turning one is then a product, and dividing by a heading gives (forward + i left).
"""

import numpy as np

from mocap_body.curves import Values
from mocap_core import quat, rig
from mocap_core.arrays import Floats, cross

SIDE = np.array([1.0, -1.0])
"""The sign of y on the left and on the right. Limbs are arrays of shape (players, 2)."""

MOST_KNEE_BEND, MOST_ELBOW_BEND = float(np.radians(158)), float(np.radians(150))


def bone_length(ending_at: str) -> float:
    return float(np.linalg.norm(rig.REST_OFFSETS[rig.index(ending_at)]))


def span(upper: Values | float, lower: Values | float, bend: float) -> Floats:
    """From end to end of two bones, with the joint between them bent by this many radians."""
    distance: Floats = np.sqrt(upper**2 + lower**2 + 2 * upper * lower * np.cos(bend))
    return distance


def flat(v: Floats) -> Values:
    return v[..., 0] + 1j * v[..., 1]


def raised(point: Values, z: Values | float) -> Floats:
    """The (..., 3) vectors at height `z` over `point`."""
    v = np.empty((*point.shape, 3))
    v[..., 0], v[..., 1], v[..., 2] = point.real, point.imag, z
    return v


def heading(yaw: Values) -> Values:
    direction: Values = np.exp(1j * yaw)
    return direction


def wrap(angle: Values) -> Values:
    """The same turn, between -pi and pi."""
    return (angle + np.pi) % (2 * np.pi) - np.pi


def shorten(v: Values, limit: Values | float) -> Values:
    shortened: Values = v * (limit / np.maximum(np.abs(v), limit))
    return shortened


def oriented(yaw: Values, tilt: Values) -> Floats:
    """The rotation that faces `yaw`, then tips its top toward `tilt` by that many radians."""
    angle = np.abs(tilt) + 1e-12
    half_turn = heading(yaw / 2)
    axis = 1j * tilt * (np.sin(angle / 2) / angle) / half_turn
    upright = half_turn * np.cos(angle / 2)
    return np.stack([axis.real, axis.imag, upright.imag, upright.real], axis=-1)


def from_axes(y: Floats, z: Floats) -> Floats:
    """The rotation that takes the y and z axes to these perpendicular unit vectors."""
    y, z = np.broadcast_arrays(y, z)
    return quat.from_matrix(np.stack([cross(y, z), y, z], axis=-1))
