"""One rotation at a time, on tuples, for use inside kernels."""

import math
from typing import Any, TypeAlias

from mocap_relay.codec.compiling import helper
from mocap_relay.codec.layout import BONE_STEP_M, PARENTS, ROOT_STEP_M, ROTATION_STEPS

Vector: TypeAlias = tuple[float, float, float]
Rotation: TypeAlias = tuple[float, float, float, float]


@helper
def multiply(a: Rotation, b: Rotation) -> Rotation:
    return (
        a[3] * b[0] + a[0] * b[3] + a[1] * b[2] - a[2] * b[1],
        a[3] * b[1] - a[0] * b[2] + a[1] * b[3] + a[2] * b[0],
        a[3] * b[2] + a[0] * b[1] - a[1] * b[0] + a[2] * b[3],
        a[3] * b[3] - a[0] * b[0] - a[1] * b[1] - a[2] * b[2],
    )


@helper
def inverse(q: Rotation) -> Rotation:
    return -q[0], -q[1], -q[2], q[3]


@helper
def rotate(q: Rotation, v: Vector) -> Vector:
    return multiply(multiply(q, (v[0], v[1], v[2], 0.0)), inverse(q))[:3]


@helper
def to_rotvec(q: Rotation) -> Vector:
    sine = math.sqrt(q[0] ** 2 + q[1] ** 2 + q[2] ** 2)
    scale = math.copysign(2 * math.atan2(sine, abs(q[3])) / max(sine, 1e-12), q[3])
    return q[0] * scale, q[1] * scale, q[2] * scale


@helper
def from_rotvec(x: float, y: float, z: float) -> Rotation:
    angle = math.sqrt(x * x + y * y + z * z)
    scale = math.sin(angle / 2) / max(angle, 1e-12)
    return x * scale, y * scale, z * scale, math.cos(angle / 2)


@helper
def rotation_at(rows: Any, row: int, column: int) -> Rotation:
    """Four numbers of a two-dimensional array, widened to double precision."""
    x, y, z, w = (
        rows[row, column],
        rows[row, column + 1],
        rows[row, column + 2],
        rows[row, column + 3],
    )
    return x * 1.0, y * 1.0, z * 1.0, w * 1.0


@helper
def decode_joint(triples: Any, bones: Any, joint: int, pose: Any) -> None:
    """Fills one row of `pose`, whose parent's row is already filled."""
    step, row = ROTATION_STEPS[joint], joint + 1
    rotation = from_rotvec(triples[row, 0] * step, triples[row, 1] * step, triples[row, 2] * step)
    if joint == 0:
        for axis in range(3):
            pose[0, axis] = triples[0, axis] * ROOT_STEP_M
    else:
        parent = PARENTS[joint]
        turn = rotation_at(pose, parent, 3)
        bone = rotate(turn, (bones[joint, 0] * 1.0, bones[joint, 1] * 1.0, bones[joint, 2] * 1.0))
        for axis in range(3):
            pose[joint, axis] = pose[parent, axis] + bone[axis] * BONE_STEP_M
        rotation = multiply(turn, rotation)
    for axis in range(4):
        pose[joint, 3 + axis] = rotation[axis]
