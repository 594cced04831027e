"""Takes under test, through `rosbags`, which shares no code with our reader and writer."""

from collections import defaultdict
from pathlib import Path

import numpy as np
from rosbags.highlevel import AnyReader
from rosbags.rosbag2 import CompressionFormat, StoragePlugin, Writer
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from mocap_core.poses import Poses

FIXTURE = Path(__file__).parents[1] / "golden" / "scripted"
"""Recorded by version 1. Never record it again: every later version must open this one."""
START_NS = 1_700_000_000 * 10**9
_MESSAGES = Path(__file__).parents[2] / "src" / "mocap_msgs" / "msg"


def read_whole(take):
    """Each topic's messages, decoded with nothing but the definitions in the take."""
    found = defaultdict(list)
    with AnyReader([take]) as reader:
        for connection, _, data in reader.messages():
            found[connection.topic].append(reader.deserialize(data, connection.msgtype))
    return found


def typestore():
    store = get_typestore(Stores.ROS2_JAZZY)
    for name in ("SourceFrame", "Skeletons"):
        text = (_MESSAGES / f"{name}.msg").read_text()
        store.register(get_types_from_msg(text, f"mocap_msgs/msg/{name}"))
    return store


def write_walk(
    folder,
    frames=60,
    storage=StoragePlugin.MCAP,
    version=9,
    compression=None,
    topic="/lab/skeletons",
    first=0,
):
    """Ada, at 30 Hz, whose x in metres is the time in seconds."""
    store = typestore()
    types, name = store.types, "mocap_msgs/msg/Skeletons"
    writer = Writer(folder, version=version, storage_plugin=storage)
    if compression:
        writer.set_compression(compression, CompressionFormat.ZSTD)
    with writer:
        connection = writer.add_connection(topic, name, typestore=store)
        for frame in range(first, first + frames):
            stamp_ns, pose = START_NS + frame * 10**9 // 30, Poses.t_pose()
            stamp = types["builtin_interfaces/msg/Time"](*divmod(stamp_ns, 10**9))
            arrays = np.add(pose.positions, (frame / 30, 0, 0)), pose.rotations, pose.confidences
            message = types[name](
                types["std_msgs/msg/Header"](stamp, "world"),
                types["mocap_msgs/msg/SourceFrame"]("suit", 7, frame, 0, 1),
                *("mocap22", ["0"], ["Ada"]),
                *(each.astype(np.float32).ravel() for each in arrays),
            )
            # Received with a jitter that the stamps do not have.
            received_ns = stamp_ns + frame % 3 * 10**7
            writer.write(connection, received_ns, store.serialize_cdr(message, name))
    return folder
