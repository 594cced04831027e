"""Forward and inverse kinematics, over any leading axes such as (players,) or (frames,)."""

from collections.abc import Sequence

import numpy as np

from mocap_core import quat, rig
from mocap_core.arrays import TINY, Floats, dot, length, unit


def to_world(local: Floats, parents: Sequence[int] = rig.PARENTS) -> Floats:
    """World rotations (..., J, 4) from rotations relative to each joint's parent."""
    world = local.copy()
    for joint, parent in enumerate(parents):
        if parent >= 0:
            world[..., joint, :] = quat.multiply(world[..., parent, :], local[..., joint, :])
    return world


def to_local(world: Floats, parents: Sequence[int] = rig.PARENTS) -> Floats:
    """The inverse of `to_world`. Joint 0 is the root and keeps its world rotation."""
    local = quat.multiply(quat.inverse(world[..., parents, :]), world)
    local[..., 0, :] = world[..., 0, :]
    return local


def forward(
    root: Floats, rotations: Floats, offsets: Floats, parents: Sequence[int] = rig.PARENTS
) -> Floats:
    """Joint positions (..., J, 3) from the root's (..., 3) and *world* rotations (..., J, 4).

    `offsets` (..., J, 3) are in each parent's frame; the root's is ignored.
    """
    positions = quat.rotate(rotations[..., parents, :], offsets)
    positions[..., 0, :] = root
    for joint, parent in enumerate(parents[1:], start=1):
        positions[..., joint, :] += positions[..., parent, :]
    return positions


def offsets_of(
    positions: Floats, rotations: Floats, parents: Sequence[int] = rig.PARENTS
) -> Floats:
    """The offsets with which `forward` gives these world poses back. The root's is zero."""
    bones = positions - positions[..., parents, :]
    bones[..., 0, :] = 0
    return quat.rotate(quat.inverse(rotations[..., parents, :]), bones)


def two_bone(
    start: Floats, target: Floats, pole: Floats, upper: Floats | float, lower: Floats | float
) -> tuple[Floats, Floats]:
    """Positions of the middle and end joints of a limb that reaches from `start` for `target`.

    The middle joint bends toward the direction `pole`. Points are (..., 3) and the lengths
    `upper` and `lower` are (...). Out of reach, the limb points at the target.
    """
    a, b = np.asarray(upper)[..., None], np.asarray(lower)[..., None]
    along = unit(target - start)
    reach = np.clip(length(target - start), np.abs(a - b) + TINY, a + b)
    to_middle = (a * a - b * b + reach * reach) / (2 * reach)
    outward = unit(pole - along * dot(pole, along))
    bend = np.sqrt(np.maximum(a * a - to_middle * to_middle, 0))
    return start + along * to_middle + outward * bend, start + along * reach
