"""A Unity avatar playing a motion, built with SciPy and none of the product's conversions."""

import functools
import json
import random

import numpy as np
from scipy.spatial.transform import Rotation

from mocap_core import quat, rig
from mocap_core.motion_files import read_motions
from mocap_core.poses import Poses

TO_UNITY = np.array([[0.0, -1, 0], [0, 0, 1], [1, 0, 0]])
NAMES = ["".join(word.capitalize() for word in joint.split("_")) for joint in rig.JOINTS]
STAGE_ORDER = [
    *("Hips", "Head", "LeftUpperArm", "LeftLowerArm", "LeftHand"),
    *("RightUpperArm", "RightLowerArm", "RightHand", "LeftUpperLeg", "LeftLowerLeg", "LeftFoot"),
    *("RightUpperLeg", "RightLowerLeg", "RightFoot"),
    *("LeftShoulder", "RightShoulder", "LeftToes", "RightToes"),
]


def rests(kind):
    """Each bone's world rotation in a T-pose, in Unity's axes."""
    if kind == "random":
        return Rotation.from_quat(np.random.default_rng(4).normal(size=(rig.COUNT, 4)))

    def along_y(name):
        """Each bone lies along its own y, as Blender and Mixamo lay them out."""
        if name.endswith(("Shoulder", "Arm", "Hand")):
            sign = 1 if name.startswith("Left") else -1
            return Rotation.from_euler("yz", [90 * sign, 90 * sign], degrees=True)
        if name.endswith(("Foot", "Toes")):
            return Rotation.from_euler("x", 90, degrees=True)
        return Rotation.from_euler("z", 180 * name.endswith("Leg"), degrees=True)

    return Rotation.concatenate(
        [along_y(name) if kind == "along_y" else Rotation.identity() for name in NAMES]
    )


def in_unity(rotations):
    return Rotation.from_matrix(TO_UNITY @ Rotation.from_quat(rotations).as_matrix() @ TO_UNITY.T)


def transforms(pose, kind="plain", without=(), root=None):
    """By bone: `localPosition`, `localRotation` and `rotation`. `root` is a position and turn."""
    world, places = in_unity(pose.rotations) * rests(kind), pose.positions @ TO_UNITY.T
    bones = {}
    for joint, name in enumerate(NAMES):
        parent = rig.PARENTS[joint]
        while parent >= 0 and NAMES[parent] in without:
            parent = rig.PARENTS[parent]
        origin, turn = root or (np.zeros(3), Rotation.identity())
        if parent >= 0:
            origin, turn = places[parent], world[parent]
        if name not in without:
            local = turn.inv().apply(places[joint] - origin)
            bones[name] = local, turn.inv() * world[joint], world[joint]
    return bones


def stage_message(pose, kind="plain", name="Ada", without=(), scale=1):
    """What `JsonUtility.ToJson` makes of it, under a root that stands at (1, 0, 2)."""
    root = np.array([1.0, 0, 2])
    bones = transforms(pose, kind, without, (root, Rotation.identity()))
    positions, angles = np.zeros((2, 18, 3))
    for row, bone in enumerate(STAGE_ORDER):
        if bone in bones:
            z, x, y = bones[bone][2].as_euler("zxy", degrees=True) % 360
            positions[row], angles[row] = bones[bone][0] / scale, (x, y, z)

    def vectors(rows):
        return [dict(zip("xyz", row, strict=True)) for row in np.float32(rows).tolist()]

    message = {"playerCount": 1, "worldPosition": vectors([root])[0]}
    message |= {"skeletonDataPos": vectors(positions), "skeletonDataRot": vectors(angles)}
    return json.dumps(message | {"playerName": name}, ensure_ascii=False)


def errors(got, wanted):
    """Each joint's worst, in centimetres and degrees."""
    metres = np.linalg.norm(got.positions - wanted.positions, axis=-1)
    radians = quat.angle_between(got.rotations, wanted.rotations)
    worst = [each.reshape(-1, rig.COUNT).max(axis=0) for each in (metres, radians)]
    return worst[0] * 100, np.degrees(worst[1])


@functools.cache
def shot(data):
    """A real dribble and jump shot, which is nothing like its mirror image."""
    return read_motions(data / "cmu/bvh/06_14.bvh.xz")[0]


def standing(like, rotations, yaw=0.7):
    """That body, with these world rotations, turned by `yaw` radians."""
    turned = (Rotation.from_euler("z", yaw) * Rotation.from_quat(rotations)).as_quat()
    return Poses.from_rotations(np.array([0.3, -1, 0.95]), turned, like.offsets())


def mutations(samples, count, words):
    """Seeded damage: noise, cuts, changed bytes, and `words` written over or put in."""
    rng = random.Random(4)
    for _ in range(count):
        data = bytearray(rng.choice(samples))
        for _ in range(rng.randrange(4)):
            at, word = rng.randrange(len(data) + 1), rng.choice(words)
            aligned = at - at % 4
            start, stop, new = rng.choice(
                [
                    (at, at + 1, rng.randbytes(1)),
                    (aligned, aligned + len(word), word),
                    (aligned, aligned + len(word), word),
                    (at, at, word),
                    (at, len(data), rng.randbytes(rng.randrange(9))),
                ]
            )
            data[start:stop] = new
        yield bytes(data)
