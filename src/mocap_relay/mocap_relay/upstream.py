"""The message in which a performer's client sends up its own body."""

import functools
import math
import struct
from typing import NamedTuple

import numpy as np

from mocap_core import rig
from mocap_core.poses import Poses
from mocap_relay.protocol import TICKS_PER_SECOND, Kind, Malformed, time_of, to_ticks

_HEADER = struct.Struct("<B6sf3s")
_JOINT = struct.Struct("<7fB")
JOINT = np.dtype([("pose", "<f4", 7), ("confidence", "u1")])
THREE_POINTS = sorted(map(rig.index, rig.THREE_POINTS))
_LOST = (0, 0, 0, 0, 0, 0, 1, 0)
MAX_DISTANCE_M = 8000.0
MAX_HEIGHT_M = 10.0
MAX_AGE_S = 1.0

Joints = dict[int, tuple[float, ...]]
"""The position, rotation and confidence of each joint that was sent."""


class OwnBody(NamedTuple):
    whole: bool
    """A skeleton, rather than trackers whose body is to be inferred."""
    time: float
    """Capture time on the gateway's clock, in seconds."""
    pose: Poses
    height: float = 0.0
    """Standing height of the head joint in metres, or 0 if unknown."""


def encode(body: OwnBody) -> bytes:
    pose = body.pose
    sent = np.flatnonzero(body.whole | (pose.confidences > rig.LOST))
    levels = np.digitize(pose.confidences[sent], [rig.LOST, 0.75], right=True)
    joints = zip(pose.positions[sent].tolist(), pose.rotations[sent].tolist(), levels, strict=True)
    header = _HEADER.pack(
        Kind.SKELETON if body.whole else Kind.TRACKERS,
        to_ticks(body.time).to_bytes(6, "little"),
        body.height,
        sum(1 << int(joint) for joint in sent).to_bytes(3, "little"),
    )
    return header + b"".join(_JOINT.pack(*at, *turn, level) for at, turn, level in joints)


def _unpack(message: bytes) -> tuple[float, Joints]:
    """The height and the joints, unchecked.

    It needs no NumPy, whose overhead a whole audience would pay thousands of times a second.
    """
    if len(message) < _HEADER.size:
        raise Malformed("a pose message ends early")
    kind, _, height, mask = _HEADER.unpack_from(message)
    sent = _set_bits(mask)
    if len(message) != _HEADER.size + len(sent) * _JOINT.size or (sent and sent[-1] >= rig.COUNT):
        raise Malformed("a pose message's length does not match its mask of joints")
    if len(sent) < rig.COUNT and kind == Kind.SKELETON:
        raise Malformed(f"a skeleton needs all {rig.COUNT} joints, not {len(sent)}")
    return height, dict(zip(sent, _JOINT.iter_unpack(message[_HEADER.size :]), strict=True))


def three_points(message: bytes) -> tuple[float, bytes]:
    """The height, and the head and hands as `JOINT`s, lost if they were not sent. Unchecked."""
    if len(message) == _HEADER.size + 3 * _JOINT.size:
        _, _, height, mask = _HEADER.unpack_from(message)
        if _set_bits(mask) == THREE_POINTS:
            return height, message[_HEADER.size :]
    height, joints = _unpack(message)
    return height, b"".join(_JOINT.pack(*joints.get(joint, _LOST)) for joint in THREE_POINTS)


def checked(message: bytes) -> tuple[float, Joints]:
    """The sender may be anyone with an invitation."""
    height, joints = _unpack(message)
    in_range = 0 <= height <= MAX_HEIGHT_M
    for x, y, z, qx, qy, qz, qw, confidence in joints.values():
        distance = math.hypot(x, y, z)
        if not (distance + height < math.inf and 0.9901 < math.hypot(qx, qy, qz, qw) < 1.0099):
            raise Malformed("a pose has a NaN, an infinity or a rotation not of length 1")
        in_range &= distance <= MAX_DISTANCE_M and confidence <= 2
    if not in_range:
        raise Malformed("a pose has a position, height or confidence out of range")
    return height, joints


def decode(message: bytes, now: float) -> OwnBody:
    height, joints = checked(message)
    pose, sent, numbers = Poses.lost(), list(joints), np.reshape(list(joints.values()), (-1, 8))
    pose.positions[sent], pose.rotations[sent] = numbers[:, :3], numbers[:, 3:7]
    pose.confidences[sent] = numbers[:, 7] / 2
    time = min(max(time_of(message) / TICKS_PER_SECOND, now - MAX_AGE_S), now)
    return OwnBody(message[0] == Kind.SKELETON, time, pose, height)


@functools.lru_cache(maxsize=64)
def _set_bits(mask: bytes) -> list[int]:
    return [bit for bit in range(8 * len(mask)) if mask[bit // 8] >> bit % 8 & 1]
