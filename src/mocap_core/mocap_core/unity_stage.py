"""The `SkeletonDataWrapper` JSON that existing Unity stages exchange, one object an avatar."""

import json
from collections.abc import Sequence

import numpy as np

from mocap_core import kinematics, quat, rig
from mocap_core.arrays import Floats
from mocap_core.axes import UNITY

BONES = (
    *("hips", "head"),
    *(f"{side}_{bone}" for side in rig.SIDES for bone in ("upper_arm", "lower_arm", "hand")),
    *(f"{side}_{bone}" for side in rig.SIDES for bone in ("upper_leg", "lower_leg", "foot")),
    *("left_shoulder", "right_shoulder", "left_toes", "right_toes"),
)
"""The order of `skeletonDataPos` and `skeletonDataRot`."""
_INDICES = [rig.index(bone) for bone in BONES]


def encode(
    names: Sequence[str], positions: Floats, rotations: Floats, player_count: int, precision: int
) -> list[str]:
    """A message for each body of (bodies, 22, ...) world poses, with `precision` decimals.

    The avatar's root is on the floor under its hips. Positions are each bone's `localPosition`,
    and rotations its world `eulerAngles`, for an avatar whose rest rotations are all identity.
    """
    root = positions[:, :1] * [1, 1, 0]
    local = kinematics.offsets_of(positions, rotations)
    local[:, :1] = positions[:, :1] - root
    # Unity turns about z, then x, then y, and lists the angles as x, y, z.
    angles = quat.to_euler("yxz", UNITY.rotations_out(rotations[:, _INDICES]))[..., [1, 0, 2]]
    vectors = [
        UNITY.vectors_out(root),
        UNITY.vectors_out(local[:, _INDICES]),
        np.degrees(angles) % 360,
    ]
    rows = np.concatenate(vectors, axis=1).reshape(len(names), -1).tolist()

    vector = '{"x":%.Nf,"y":%.Nf,"z":%.Nf}'.replace("N", str(precision))
    bones = ",".join([vector] * len(BONES))
    template = (
        f'{{"playerCount":{player_count},"worldPosition":{vector},'
        f'"skeletonDataPos":[{bones}],"skeletonDataRot":[{bones}],"playerName":%s}}'
    )
    return [template % (*row, json.dumps(name)) for name, row in zip(names, rows, strict=True)]
