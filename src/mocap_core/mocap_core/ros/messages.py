"""Frames to messages and back. Arrays that come from a message are views of it, not copies."""

import array
import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from builtin_interfaces.msg import Time
from rclpy.serialization import deserialize_message
from std_msgs.msg import Header

from mocap_core import fingers, rig, skeletons_cdr
from mocap_core.arrays import Floats
from mocap_core.errors import MocapError
from mocap_core.frames import (
    NANOSECONDS,
    BodyFrame,
    FaceFrame,
    HandFrame,
    LeanFrame,
    ObjectFrame,
    Origin,
)
from mocap_core.poses import Poses
from mocap_msgs.msg import Faces, Hands, Leans, Objects, Skeletons, Trackers

WORLD_FRAME = "world"
_POSE_FIELDS = ("positions", "rotations", "confidences")


class BadFrame(MocapError):
    """A frame's arrays have the wrong size, or hold a NaN or a rotation that is not one."""


def to_time(stamp_ns: int) -> Time:
    return Time(sec=stamp_ns // NANOSECONDS, nanosec=stamp_ns % NANOSECONDS)


def to_header(stamp_ns: int) -> Header:
    return Header(stamp=to_time(stamp_ns), frame_id=WORLD_FRAME)


def from_time(stamp: Time) -> int:
    return int(stamp.sec * NANOSECONDS + stamp.nanosec)


def to_skeleton_bytes(frame: BodyFrame) -> Iterator[bytes]:
    """As many serialised messages as the bodies need."""
    for origin, bodies in _parts(frame):
        poses, labels = frame.poses[bodies], (frame.rig, frame.ids[bodies], frame.names[bodies])
        arrays = (poses.positions, poses.rotations, poses.confidences)
        yield skeletons_cdr.encode(WORLD_FRAME, origin, labels, arrays)


def skeleton_bytes_reader() -> Callable[[bytes], BodyFrame]:
    """Converts what a raw subscription receives."""
    reader = skeletons_cdr.Reader()

    def read(data: bytes) -> BodyFrame:
        if not data.startswith(skeletons_cdr.LITTLE_ENDIAN):
            return from_skeletons(deserialize_message(data, Skeletons))
        try:
            return _skeleton_frame(*reader.decode(data))
        except ValueError:
            raise BadFrame("a message is cut short") from None

    return read


def to_skeletons(frame: BodyFrame) -> Iterator[Skeletons]:
    return (deserialize_message(data, Skeletons) for data in to_skeleton_bytes(frame))


def from_skeletons(message: Skeletons) -> BodyFrame:
    labels = (message.rig, tuple(message.ids), tuple(message.names))
    return _skeleton_frame(_origin(message), labels, _pose_arrays(message))


def to_trackers(frame: BodyFrame) -> Iterator[Trackers]:
    """Leaves out the joints that are lost for everyone."""
    poses = frame.poses
    joints = np.flatnonzero((poses.confidences > rig.LOST).any(axis=0))
    heights = np.zeros(len(poses)) if frame.heights is None else frame.heights
    for origin, bodies in _parts(frame):
        message = Trackers(ids=list(frame.ids[bodies]), names=list(frame.names[bodies]))
        _set_origin(message, origin)
        message.joints = [rig.JOINTS[joint] for joint in joints]
        for field in _POSE_FIELDS:
            setattr(message, field, _flat(getattr(poses, field)[bodies, joints]))
        message.heights = _flat(heights[bodies])
        yield message


def from_trackers(message: Trackers) -> BodyFrame:
    """All 22 joints, of which those not in the message are lost."""
    joints = [rig.index(joint) for joint in message.joints]
    source, poses = message.frame.source, Poses.lost(len(message.ids))
    tracked = _poses(source, _pose_arrays(message), len(poses), len(joints), len(message.names))
    poses.positions[:, joints] = tracked.positions
    poses.rotations[:, joints] = tracked.rotations
    poses.confidences[:, joints] = tracked.confidences
    heights = np.nan_to_num(_view(message, "heights", len(poses)), posinf=0, neginf=0)
    return BodyFrame(_origin(message), tuple(message.ids), tuple(message.names), poses, heights)


def to_objects(frame: ObjectFrame) -> Objects:
    message = _with_numbers(Objects, frame, "sizes", "positions", "rotations", "velocities")
    message.kinds = list(frame.kinds)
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


def to_hands(frame: HandFrame) -> Hands:
    message = _with_numbers(Hands, frame, "rotations", "confidences")
    message.states = array.array("B", np.asarray(frame.states, np.uint8).tobytes())
    return message


def from_hands(message: Hands) -> HandFrame:
    count, source = len(message.ids), message.frame.source
    rotations = _finite(message, "rotations", count, 2, fingers.COUNT, 4)
    states = _shaped(source, "states", np.array(message.states), count, 2).astype(int)
    confidences = _finite(message, "confidences", count, 2)
    return HandFrame(_origin(message), tuple(message.ids), rotations, confidences, states)


def to_faces(frame: FaceFrame) -> Faces:
    message = _with_numbers(Faces, frame, "weights")
    message.shapes = list(frame.shapes)
    return message


def from_faces(message: Faces) -> FaceFrame:
    weights = _finite(message, "weights", len(message.ids), len(message.shapes))
    return FaceFrame(_origin(message), tuple(message.ids), tuple(message.shapes), weights)


def to_leans(frame: LeanFrame) -> Leans:
    return _with_numbers(Leans, frame, "leans", "confidences")


def from_leans(message: Leans) -> LeanFrame:
    count = len(message.ids)
    leans, confidences = _finite(message, "leans", count, 2), _finite(message, "confidences", count)
    return LeanFrame(_origin(message), tuple(message.ids), leans, confidences)


def _with_numbers(message_type: Any, frame: Any, *fields: str) -> Any:
    """A message with the frame's origin and ids, and these of its arrays."""
    message = message_type(ids=list(frame.ids))
    _set_origin(message, frame.origin)
    for field in fields:
        setattr(message, field, _flat(getattr(frame, field)))
        _finite(message, field, *np.shape(getattr(frame, field)))
    return message


def _finite(message: Any, field: str, *shape: int) -> Floats:
    values = _view(message, field, *shape)
    if not np.isfinite(values).all():
        raise BadFrame(f"source {message.frame.source!r} has a NaN or an infinity in its {field}")
    return values


def _parts(frame: BodyFrame) -> Iterator[tuple[Origin, slice]]:
    """Checks a frame, and shares its bodies out among messages."""
    _check(frame.origin.source, frame.poses, len(frame.names))
    most = int(Skeletons.MAX_BODIES)
    parts = -(-len(frame.poses) // most)
    for part in range(parts):
        # A frame that is already one part of several keeps its place among them.
        origin = frame.origin._replace(part=part, parts=parts) if parts > 1 else frame.origin
        yield origin, slice(part * most, (part + 1) * most)


def _skeleton_frame(
    origin: Origin, labels: skeletons_cdr.Labels, arrays: list[Floats]
) -> BodyFrame:
    rig_name, ids, names = labels
    joints = rig.COUNT if rig_name == rig.NAME else len(arrays[2]) // max(len(ids), 1)
    poses = _poses(origin.source, arrays, len(ids), joints, len(names))
    return BodyFrame(origin, ids, names, poses, rig=rig_name)


def _flat(values: Floats) -> "array.array[float]":
    # Anything but an array.array is checked and copied one element at a time.
    return array.array("f", np.asarray(values, np.float32).tobytes())


def _view(message: Any, field: str, *shape: int) -> Floats:
    values = np.frombuffer(getattr(message, field), np.float32)
    return _shaped(message.frame.source, field, values, *shape)


def _shaped(source: str, field: str, values: Floats, *shape: int) -> Floats:
    if values.size != math.prod(shape):
        raise BadFrame(f"source {source!r} sent {values.size} {field}, not {math.prod(shape)}")
    return values.reshape(shape)


def _pose_arrays(message: Any) -> list[Floats]:
    return [np.frombuffer(getattr(message, field), np.float32) for field in _POSE_FIELDS]


def _poses(source: str, arrays: list[Floats], bodies: int, joints: int, names: int) -> Poses:
    poses = Poses(
        _shaped(source, "positions", arrays[0], bodies, joints, 3),
        _shaped(source, "rotations", arrays[1], bodies, joints, 4),
        _shaped(source, "confidences", arrays[2], bodies, joints),
    )
    _check(source, poses, names)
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
