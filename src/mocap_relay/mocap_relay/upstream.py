"""The message in which a performer's client sends up its own body."""

import math
import struct
from typing import NamedTuple

import numpy as np

from mocap_core import rig
from mocap_core.poses import Poses
from mocap_relay.protocol import TICKS_PER_SECOND, Kind, Malformed, time_of, to_ticks

_HEADER = struct.Struct("<B6sf3s")
_JOINT = np.dtype([("position", "<f4", 3), ("rotation", "<f4", 4), ("confidence", "u1")])
MAX_DISTANCE_M = 8000.0
MAX_HEIGHT_M = 10.0
MAX_AGE_S = 1.0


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
    joints = np.zeros(len(sent), _JOINT)
    joints["position"], joints["rotation"] = pose.positions[sent], pose.rotations[sent]
    joints["confidence"] = np.digitize(pose.confidences[sent], [rig.LOST, 0.75], right=True)
    header = _HEADER.pack(
        Kind.SKELETON if body.whole else Kind.TRACKERS,
        to_ticks(body.time).to_bytes(6, "little"),
        body.height,
        sum(1 << int(joint) for joint in sent).to_bytes(3, "little"),
    )
    return header + joints.tobytes()


def decode(message: bytes, now: float) -> OwnBody:
    """Checks everything, since the sender may be anyone with an invitation."""
    if len(message) < _HEADER.size:
        raise Malformed("a pose message ends early")
    kind, _, height, mask_bytes = _HEADER.unpack_from(message)
    mask = int.from_bytes(mask_bytes, "little")
    sent = [joint for joint in range(rig.COUNT) if mask >> joint & 1]
    if mask >> rig.COUNT or len(message) != _HEADER.size + len(sent) * _JOINT.itemsize:
        raise Malformed("a pose message's length does not match its mask of joints")
    if kind == Kind.SKELETON and len(sent) < rig.COUNT:
        raise Malformed(f"a skeleton needs all {rig.COUNT} joints, not {len(sent)}")
    joints, pose = np.frombuffer(message, _JOINT, offset=_HEADER.size), Poses.lost()
    with np.errstate(invalid="ignore"):
        pose.positions[sent], pose.rotations[sent] = joints["position"], joints["rotation"]
    pose.confidences[sent] = joints["confidence"] / 2
    if not (pose.is_valid() and math.isfinite(height)):
        raise Malformed("a pose has a NaN, an infinity or a rotation not of length 1")
    too_far = np.abs(pose.positions).max() > MAX_DISTANCE_M
    if too_far or pose.confidences.max() > rig.MEASURED or not 0 <= height <= MAX_HEIGHT_M:
        raise Malformed("a pose has a position, height or confidence out of range")
    time = min(max(time_of(message) / TICKS_PER_SECOND, now - MAX_AGE_S), now)
    return OwnBody(kind == Kind.SKELETON, time, pose, height)
