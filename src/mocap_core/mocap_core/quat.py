"""Batched unit quaternions: arrays of shape (..., 4), ordered x y z w, that broadcast."""

import numpy as np

from mocap_core.arrays import FEW, TINY, Floats, X, Y, Z, cross, dot, length, unit

IDENTITY = np.array([0.0, 0.0, 0.0, 1.0])
_CONJUGATE = np.array([-1, -1, -1, 1], np.float32)
# The units i, j and k times a quaternion: where each component comes from, and its sign.
_PLACES = np.array([[3, 2, 1, 0], [2, 3, 0, 1], [1, 0, 3, 2]])
_SIGNS = np.array([[1, -1, 1, -1], [1, 1, -1, -1], [-1, 1, 1, -1]], np.float32)
_AXES = {"x": X, "y": Y, "z": Z}


def identity(*shape: int) -> Floats:
    return np.tile(IDENTITY, (*shape, 1))


def multiply(a: Floats, b: Floats) -> Floats:
    """The rotation that applies `b`, then `a`."""
    if max(a.size, b.size) <= FEW:
        terms = a[..., :3, None] * (b.take(_PLACES, -1) * _SIGNS)
        few: Floats = a[..., 3:] * b + terms[..., 0, :] + terms[..., 1, :] + terms[..., 2, :]
        return few
    ax, ay, az, aw = a[..., 0], a[..., 1], a[..., 2], a[..., 3]
    bx, by, bz, bw = b[..., 0], b[..., 1], b[..., 2], b[..., 3]
    return np.stack(
        [
            aw * bx + ax * bw + ay * bz - az * by,
            aw * by - ax * bz + ay * bw + az * bx,
            aw * bz + ax * by - ay * bx + az * bw,
            aw * bw - ax * bx - ay * by - az * bz,
        ],
        axis=-1,
    )


def inverse(q: Floats) -> Floats:
    return q * _CONJUGATE


def rotate(q: Floats, v: Floats) -> Floats:
    """The vectors `v` (..., 3) turned by `q`."""
    twice = 2 * cross(q, v)
    return v + q[..., 3:] * twice + cross(q, twice)


def angle_between(a: Floats, b: Floats) -> Floats:
    """Radians of the shortest turn from `a` to `b`, shape (...)."""
    turn = multiply(inverse(a), b)
    angle: Floats = 2 * np.arctan2(length(turn[..., :3])[..., 0], np.abs(turn[..., 3]))
    return angle


def from_rotvec(v: Floats) -> Floats:
    """From axis times angle in radians, shape (..., 3)."""
    angle = length(v)
    return np.concatenate([v * 0.5 * np.sinc(angle / (2 * np.pi)), np.cos(angle / 2)], axis=-1)


def to_rotvec(q: Floats) -> Floats:
    """Axis times angle, the short way round."""
    q = np.where(q[..., 3:] < 0, -q, q)
    sine = length(q[..., :3])
    rotvec: Floats = q[..., :3] * 2 * np.arctan2(sine, q[..., 3:]) / np.maximum(sine, TINY)
    return rotvec


def about(axis: Floats, angle: Floats | float) -> Floats:
    """A turn of `angle` radians (...) about the unit `axis` (..., 3)."""
    return from_rotvec(axis * np.asarray(angle)[..., None])


def from_euler(order: str, angles: Floats) -> Floats:
    """The product of turns about the named axes: "zxy" is Rz(a0) Rx(a1) Ry(a2), in radians."""
    q = identity(*angles.shape[:-1])
    for index, axis in enumerate(order):
        q = multiply(q, about(_AXES[axis], angles[..., index]))
    return q


def to_euler(order: str, q: Floats) -> Floats:
    """The inverse of `from_euler`, for three different axes. In gimbal lock the last is 0."""
    i, j, k = ("xyz".index(axis) for axis in order)
    sign = 1.0 if (j - i) % 3 == 1 else -1.0
    m = to_matrix(unit(q.astype(np.float64)))
    cosine = np.hypot(m[..., i, i], m[..., i, j])
    locked = cosine < 1e-6
    first = np.where(
        locked,
        np.arctan2(sign * m[..., k, j], m[..., j, j]),
        np.arctan2(-sign * m[..., j, k], m[..., k, k]),
    )
    last = np.where(locked, 0.0, np.arctan2(-sign * m[..., i, j], m[..., i, i]))
    return np.stack([first, np.arctan2(sign * m[..., i, k], cosine), last], axis=-1)


def to_matrix(q: Floats) -> Floats:
    """Rotation matrices (..., 3, 3), whose columns are the turned axes."""
    return np.stack([rotate(q, axis) for axis in (X, Y, Z)], axis=-1)


def from_matrix(m: Floats) -> Floats:
    """From rotation matrices (..., 3, 3). Accurate near half turns too."""
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = np.moveaxis(m, (-2, -1), (0, 1))
    # Row i is the quaternion times 4 q[i]; the row with the largest q[i] loses least precision.
    rows = np.moveaxis(
        np.array(
            [
                [1 + xx - yy - zz, xy + yx, xz + zx, zy - yz],
                [xy + yx, 1 - xx + yy - zz, yz + zy, xz - zx],
                [xz + zx, yz + zy, 1 - xx - yy + zz, yx - xy],
                [zy - yz, xz - zx, yx - xy, 1 + xx + yy + zz],
            ]
        ),
        (0, 1),
        (-2, -1),
    )
    best = np.argmax(np.diagonal(rows, axis1=-2, axis2=-1), axis=-1)
    return unit(np.take_along_axis(rows, best[..., None, None], axis=-2)[..., 0, :])


def between(a: Floats, b: Floats) -> Floats:
    """The shortest turn from direction `a` to direction `b`; identity if either is zero."""
    a, b = np.broadcast_arrays(unit(a), unit(b))
    w = 1 + dot(a, b)
    sideways = cross(a, np.where(np.abs(a[..., :1]) < 0.9, X, Y))
    opposite = w < 1e-9
    axis = np.where(opposite, sideways, cross(a, b))
    return unit(np.concatenate([axis, np.where(opposite, 0.0, w)], axis=-1))


def slerp(a: Floats, b: Floats, fraction: Floats | float) -> Floats:
    """The rotation `fraction` (...) of the short way from `a` to `b`."""
    turn = to_rotvec(multiply(inverse(a), b))
    return multiply(a, from_rotvec(turn * np.asarray(fraction)[..., None]))


def yaw(q: Floats) -> Floats:
    """Radians of twist about z, shape (...). Unlike a heading, it holds when looking down."""
    z, w = q[..., 2], q[..., 3]
    return np.arctan2(2 * w * z, w * w - z * z)
