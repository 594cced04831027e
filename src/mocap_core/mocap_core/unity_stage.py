"""The `SkeletonDataWrapper` JSON that existing Unity stages exchange, one object an avatar."""

import json
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from mocap_core import avatar, kinematics, quat, rig
from mocap_core.arrays import Floats, Y, Z, dot, length, unit
from mocap_core.axes import UNITY
from mocap_core.errors import MocapError
from mocap_core.poses import Poses

BONES = (
    *("hips", "head"),
    *(f"{side}_{bone}" for side in rig.SIDES for bone in ("upper_arm", "lower_arm", "hand")),
    *(f"{side}_{bone}" for side in rig.SIDES for bone in ("upper_leg", "lower_leg", "foot")),
    *("left_shoulder", "right_shoulder", "left_toes", "right_toes"),
)
"""The order of `skeletonDataPos` and `skeletonDataRot`."""
_INDICES = [rig.index(bone) for bone in BONES]

JSON = json.JSONDecoder(parse_int=float)
"""A whole number too long for a float becomes infinite, and is refused as that."""

_LARGEST = 1e6
_LONGEST_NAME = 256
_SPINE, _CHEST, _UPPER_CHEST, _NECK, _HEAD = range(1, 6)
_COLLARS, _ARMS, _THIGHS, _TOES = map(rig.pair, ("shoulder", "upper_arm", "upper_leg", "toes"))
_OUTWARD = np.array([Y, -Y])
_AVERAGE = Poses.t_pose().positions[:, 2]


class Message(NamedTuple):
    """One avatar at one instant, still in Unity's axes."""

    name: str
    root: Floats
    positions: Floats
    """(18, 3)."""
    angles: Floats
    """(18, 3) in degrees."""


def euler_angles(rotations: Floats) -> Floats:
    """Unity's `eulerAngles` (..., 3) of our rotations, in degrees from -180 to 180."""
    # Unity turns about z, then x, then y, and lists the angles as x, y, z.
    return np.degrees(quat.to_euler("yxz", UNITY.rotations_out(rotations))[..., [1, 0, 2]])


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
    vectors = [
        UNITY.vectors_out(root),
        UNITY.vectors_out(local[:, _INDICES]),
        euler_angles(rotations[:, _INDICES]) % 360,
    ]
    rows = np.concatenate(vectors, axis=1).reshape(len(names), -1).tolist()

    vector = '{"x":%.Nf,"y":%.Nf,"z":%.Nf}'.replace("N", str(precision))
    bones = ",".join([vector] * len(BONES))
    template = (
        f'{{"playerCount":{player_count},"worldPosition":{vector},'
        f'"skeletonDataPos":[{bones}],"skeletonDataRot":[{bones}],"playerName":%s}}'
    )
    return [template % (*row, json.dumps(name)) for name, row in zip(names, rows, strict=True)]


def message(value: Any) -> Message:
    """Checks what `JSON` has read."""
    if not isinstance(value, dict):
        raise MocapError("expected a JSON object with skeletonDataPos and skeletonDataRot")
    name = value.get("playerName") or ""
    if not isinstance(name, str):
        raise MocapError("playerName is not text")
    return Message(
        name.strip()[:_LONGEST_NAME].encode(errors="replace").decode(),
        _vectors("worldPosition", [value.get("worldPosition")], 1)[0],
        _vectors("skeletonDataPos", value.get("skeletonDataPos"), len(BONES)),
        _vectors("skeletonDataRot", value.get("skeletonDataRot"), len(BONES)),
    )


def _vectors(key: str, items: Any, count: int) -> Floats:
    if not isinstance(items, list) or len(items) != count:
        raise MocapError(f"{key} must be a list of {count} vectors")
    numbers = [item.get(axis) if type(item) is dict else None for item in items for axis in "xyz"]
    if not all(type(number) is float and abs(number) < _LARGEST for number in numbers):
        raise MocapError(f"{key} needs a finite number for each x, y and z")
    return np.array(numbers).reshape(count, 3)


def hangs_from_armature(first: Message) -> bool:
    """Whether the hips' parent has z up, as the Armature node of a model from Blender has."""
    _, up, forward = first.positions[0]
    leg = length(first.positions[[BONES.index("left_lower_leg"), BONES.index("left_foot")]]).sum()
    return bool(abs(up) < 0.3 * leg and 0.6 * leg < forward < 1.5 * leg)


def bones(messages: Sequence[Message], armature: bool) -> avatar.Bones:
    """One avatar's, with a first axis of frames."""
    local = np.array([each.positions for each in messages])
    angles = np.radians([each.angles for each in messages])
    offsets, sent = np.zeros((rig.COUNT, 3)), np.zeros(rig.COUNT, bool)
    offsets[_INDICES[1:]] = UNITY.vectors_in(np.median(local[:, 1:], axis=0))
    sent[_INDICES] = True
    rotations = np.empty((len(messages), rig.COUNT, 4))
    rotations[:, _INDICES] = UNITY.rotations_in(quat.from_euler("yxz", angles[..., [1, 0, 2]]))
    for joint in (*_COLLARS, *_TOES):  # JsonUtility writes zeros for a bone that the avatar lacks
        sent[joint] = offsets[joint].any() or angles[:, _INDICES.index(joint)].any()
    for joint in np.flatnonzero(~sent).tolist():
        rotations[:, joint] = rotations[:, rig.PARENTS[joint]]

    hips = local[:, 0, [0, 2, 1]] * [1, 1, -1] if armature else local[:, 0]
    # `localPosition` leaves out the scale of its parents, which importers set to 100 or 0.01.
    metres = 100.0 ** -round(math.log(avatar.Bones(hips, rotations, offsets, sent).scale, 100))
    hips = np.array([each.root for each in messages]) + hips * metres
    return avatar.Bones(UNITY.vectors_in(hips), rotations, offsets * metres, sent)


def poses(bones: avatar.Bones, rest: Floats, torso: float = 0) -> Poses:
    """With the spine and neck filled in.

    `torso` is the height from hip joints to shoulder joints in metres; 0 judges it by the legs.
    """
    rotations, offsets = avatar.on_rig(bones, rest)
    _bend_trunk(rotations, bones)
    if not avatar.is_plain(rest) or not bones.sent[_COLLARS].all():
        _square_trunk(offsets, bones)
    _size_trunk(offsets, bones.scale, torso)
    confidences = np.where(bones.sent, rig.MEASURED, rig.INFERRED)
    return Poses.from_rotations(bones.hips, rotations, offsets, confidences)


def _bend_trunk(rotations: Floats, bones: avatar.Bones) -> None:
    """The collar bones ride on the upper chest, and their shrugs mostly cancel."""
    hips, head = rotations[:, 0], rotations[:, _HEAD]
    has_collars = bones.sent[_COLLARS].all()
    top = _midway(*rotations[:, _COLLARS].swapaxes(0, 1)) if has_collars else _midway(hips, head)
    rotations[:, [_SPINE, _CHEST]] = quat.slerp(hips[:, None], top[:, None], np.array([1, 2]) / 3)
    rotations[:, _UPPER_CHEST], rotations[:, _NECK] = top, _midway(top, head)
    for collar in _COLLARS:
        if not bones.sent[collar]:
            rotations[:, collar] = top


def _midway(a: Floats, b: Floats) -> Floats:
    return unit(a + np.copysign(1, dot(a, b)) * b)


def _square_trunk(offsets: Floats, bones: avatar.Bones) -> None:
    """The head and collar bones hang from bones with unknown axes, so only distances hold."""
    offsets[_HEAD] = length(offsets[_HEAD]) * Z
    has_collars = bones.sent[_COLLARS].all()
    left, right = offsets[_COLLARS if has_collars else _ARMS]
    across = _OUTWARD * length(left - right) / 2
    offsets[_COLLARS] = rig.REST_OFFSETS[_COLLARS] * Z * bones.scale + across
    if not has_collars:
        offsets[_ARMS] = across * 0.8
        offsets[_COLLARS] -= offsets[_ARMS]


def _size_trunk(offsets: Floats, scale: float, torso: float) -> None:
    """Stacks hip joints, shoulder joints and head upright, however the avatar divides its trunk."""
    torso = torso or scale * float(_AVERAGE[_ARMS[0]] - _AVERAGE[_THIGHS[0]])
    shoulders = (offsets[_COLLARS] + offsets[_ARMS]).mean(axis=0)
    back = offsets[_THIGHS].mean(axis=0) + torso * Z - shoulders
    neck = shoulders + scale * (_AVERAGE[_HEAD] - _AVERAGE[_ARMS[0]]) * Z - offsets[_HEAD]
    back[2], neck[2] = max(back[2], torso / 4), max(neck[2], torso / 10)
    shares = rig.REST_OFFSETS[_SPINE:_NECK, 2:]
    offsets[_SPINE:_NECK], offsets[_NECK] = back * shares / shares.sum(), neck
