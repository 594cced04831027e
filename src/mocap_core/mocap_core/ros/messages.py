"""Frames to messages and back. Arrays that come from a message are views of it, not copies."""

import array
from collections.abc import Iterator
from typing import Any

import numpy as np
from builtin_interfaces.msg import Time

from mocap_core import rig
from mocap_core.arrays import Floats
from mocap_core.errors import MocapError
from mocap_core.frames import NANOSECONDS, BodyFrame, ObjectFrame, Origin
from mocap_core.poses import Poses
from mocap_msgs.msg import Objects, Skeletons, Trackers

WORLD_FRAME = "world"


class BadFrame(MocapError):
    """A frame's arrays have the wrong size, or hold a NaN or a rotation that is not one."""


def to_time(stamp_ns: int) -> Time:
    return Time(sec=stamp_ns // NANOSECONDS, nanosec=stamp_ns % NANOSECONDS)


def from_time(stamp: Time) -> int:
    return int(stamp.sec * NANOSECONDS + stamp.nanosec)


def to_skeletons(frame: BodyFrame) -> Iterator[Skeletons]:
    """As many messages as the bodies need."""
    for message, _ in _split(Skeletons, frame, frame.poses):
        message.rig = frame.rig
        yield message


def from_skeletons(message: Skeletons) -> BodyFrame:
    bodies = len(message.ids)
    native_joints = len(message.confidences) // max(bodies, 1)
    poses = _poses(message, rig.COUNT if message.rig == rig.NAME else native_joints)
    return BodyFrame(
        _origin(message), tuple(message.ids), tuple(message.names), poses, rig=message.rig
    )


def to_trackers(frame: BodyFrame) -> Iterator[Trackers]:
    """Leaves out the joints that are lost for everyone."""
    poses = frame.poses
    joints = np.flatnonzero((poses.confidences > rig.LOST).any(axis=0))
    heights = np.zeros(len(poses)) if frame.heights is None else frame.heights
    for message, bodies in _split(Trackers, frame, poses[:, joints]):
        message.joints = [rig.JOINTS[joint] for joint in joints]
        message.heights = _flat(heights[bodies])
        yield message


def from_trackers(message: Trackers) -> BodyFrame:
    """All 22 joints, of which those not in the message are lost."""
    joints = [rig.index(joint) for joint in message.joints]
    tracked, poses = _poses(message, len(joints)), Poses.lost(len(message.ids))
    poses.positions[:, joints] = tracked.positions
    poses.rotations[:, joints] = tracked.rotations
    poses.confidences[:, joints] = tracked.confidences
    heights = np.nan_to_num(_view(message, "heights", len(poses)), posinf=0, neginf=0)
    return BodyFrame(_origin(message), tuple(message.ids), tuple(message.names), poses, heights)


def to_objects(frame: ObjectFrame) -> Objects:
    message = Objects(ids=list(frame.ids), kinds=list(frame.kinds))
    _set_origin(message, frame.origin)
    for field in ("sizes", "positions", "rotations", "velocities"):
        setattr(message, field, _flat(getattr(frame, field)))
    return message


def from_objects(message: Objects) -> ObjectFrame:
    count, sizes = len(message.ids), _view(message, "sizes", len(message.ids))
    poses = Poses(
        _view(message, "positions", count, 3), _view(message, "rotations", count, 4), sizes
    )
    _check(message.frame.source, poses, len(message.kinds))
    return ObjectFrame(
        _origin(message),
        tuple(message.ids),
        tuple(message.kinds),
        sizes,
        poses.positions,
        poses.rotations,
        _view(message, "velocities", count, 3),
    )


def _split(message_type: Any, frame: BodyFrame, poses: Poses) -> Iterator[tuple[Any, slice]]:
    _check(frame.origin.source, poses, len(frame.names))
    starts = range(0, len(poses), Skeletons.MAX_BODIES)
    for part, start in enumerate(starts):
        bodies = slice(start, start + Skeletons.MAX_BODIES)
        message = message_type(ids=list(frame.ids[bodies]), names=list(frame.names[bodies]))
        # A frame that is already one part of several keeps its place among them.
        origin = frame.origin._replace(part=part, parts=len(starts)) if starts[1:] else frame.origin
        _set_origin(message, origin)
        message.positions = _flat(poses.positions[bodies])
        message.rotations = _flat(poses.rotations[bodies])
        message.confidences = _flat(poses.confidences[bodies])
        yield message, bodies


def _flat(values: Floats) -> "array.array[float]":
    # Anything but an array.array is checked and copied one element at a time.
    return array.array("f", np.asarray(values, np.float32).tobytes())


def _view(message: Any, field: str, *shape: int) -> Floats:
    values = np.frombuffer(getattr(message, field), np.float32)
    try:
        return values.reshape(shape)
    except ValueError:
        raise BadFrame(
            f"source {message.frame.source!r} sent {values.size} {field}, not {np.prod(shape)}"
        ) from None


def _poses(message: Any, joints: int) -> Poses:
    bodies = len(message.ids)
    poses = Poses(
        _view(message, "positions", bodies, joints, 3),
        _view(message, "rotations", bodies, joints, 4),
        _view(message, "confidences", bodies, joints),
    )
    _check(message.frame.source, poses, len(message.names))
    return poses


def _check(source: str, poses: Poses, labels: int) -> None:
    if labels != len(poses):
        raise BadFrame(f"source {source!r} has {labels} names for {len(poses)} poses")
    if not poses.is_valid():
        raise BadFrame(f"source {source!r} has a NaN, an infinity or a rotation not of length 1")


def _origin(message: Any) -> Origin:
    frame, stamp_ns = message.frame, from_time(message.header.stamp)
    return Origin(frame.source, frame.epoch, frame.sequence, stamp_ns, frame.part, frame.parts)


def _set_origin(message: Any, origin: Origin) -> None:
    message.header.stamp = to_time(origin.stamp_ns)
    message.header.frame_id = WORLD_FRAME
    frame = message.frame
    frame.source, frame.epoch, frame.sequence, _, frame.part, frame.parts = origin
