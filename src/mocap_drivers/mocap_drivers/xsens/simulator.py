"""Recordings as the datagrams that MVN would send while playing them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from mocap_core import quat, rig
from mocap_core.arrays import Floats, Z
from mocap_core.axes import Y_UP
from mocap_core.errors import MocapError
from mocap_core.motion import Motion
from mocap_core.poses import Poses
from mocap_drivers import simulated_fingers
from mocap_drivers.simulation import timeline
from mocap_drivers.xsens import protocol, segments
from mocap_drivers.xsens.protocol import FINGER_SEGMENTS, SAMPLE_RATE, SEGMENTS

MOST_CHARACTERS = 256
ITEMS_PER_PART = 8
"""When splitting, which makes three datagrams of a body."""
PROP_JOINTS = ("right_hand", "left_hand", "right_foot", "left_foot")
OBJECT_ABOVE_HEAD = 0.5


class _When(NamedTuple):
    sample: int
    time_ms: int


def simulate(
    motions: Sequence[Motion],
    *,
    rate: float = 60,
    loop: bool = False,
    kind: str = protocol.QUATERNION,
    split: bool = False,
    fingers: bool = False,
    props: int = 0,
    objects: bool = False,
) -> Iterator[tuple[float, list[bytes]]]:
    """Yields the seconds from the start at which to send, and the datagrams of that sample.

    The motions share a timeline, as in one MVN file: a shorter one holds its last pose, and a
    loop sends the counter and the time code back to 0. Names are sent once a second.
    """
    called = [motion.performer for motion in motions]
    called += [f"{name}'s object" for name in called if objects]
    if len(called) > MOST_CHARACTERS:
        raise MocapError(f"MVN carries at most {MOST_CHARACTERS} characters, not {len(called)}")
    names = [encode_name(number, name) for number, name in enumerate(called)]
    names_due_s = 0.0
    # The counter runs at 240 Hz where that is a multiple of the rate, and otherwise at the rate.
    stride = 1 if SAMPLE_RATE % rate else round(SAMPLE_RATE / rate)
    for at_s, number, poses in timeline(motions, rate, loop):
        characters = list(_values(kind, *_items(poses, number / rate, fingers, props)))
        if objects:
            above = poses.position("head") + Z * OBJECT_ABOVE_HEAD
            characters += list(_values(kind, above, poses.rotation("head"))[:, None])
        when, datagrams = _When(number * stride, int(number * 1000 / rate)), []
        if at_s >= names_due_s:
            datagrams, names_due_s = list(names), at_s + 1
        for character, values in enumerate(characters):
            datagrams += _pose_datagrams(kind, character, when, values, split)
        yield at_s, datagrams


def encode_name(character: int, name: str) -> bytes:
    text = f"name:{' '.join(name[: protocol.LONGEST_NAME].splitlines())}\n".encode(errors="replace")
    payload = len(text).to_bytes(4, "big") + text
    return _datagram(
        protocol.METADATA, character, _When(0, 0), protocol.LAST_PART, 1, SEGMENTS, payload
    )


def encode_pose(
    character: int, sample: int, pose: Poses, kind: str = protocol.QUATERNION, split: bool = False
) -> list[bytes]:
    """One body (22,), at `sample` 240ths of a second."""
    when = _When(sample, sample * 1000 // SAMPLE_RATE)
    return _pose_datagrams(kind, character, when, _values(kind, *segments.from_rig(pose)), split)


def _items(poses: Poses, time_s: float, fingers: bool, props: int) -> tuple[Floats, Floats]:
    """Positions and rotations of the body, its props and its fingers, in wire order."""
    positions, rotations = segments.from_rig(poses)
    held = [rig.index(joint) for joint in PROP_JOINTS[:props]]
    parts = [
        [positions, poses.positions[..., held, :]],
        [rotations, poses.rotations[..., held, :]],
    ]
    if fingers:
        both = simulated_fingers.hands_resting_along_arms(poses, time_s)
        for part, hands in zip(parts, both, strict=True):
            # The carpus and the metacarpals stay with the wrist.
            gloves = np.repeat(hands[..., 0, :], FINGER_SEGMENTS // 2, axis=-2)
            gloves[..., segments.HANDS[:, 1:] - SEGMENTS, :] = hands[..., 1:, :]
            part.append(gloves)
    return np.concatenate(parts[0], axis=-2), np.concatenate(parts[1], axis=-2)


def _values(kind: str, positions: Floats, rotations: Floats) -> Floats:
    """Each item's 6 or 7 numbers, as they go on the wire."""
    if kind == protocol.EULER:
        angles = np.degrees(quat.to_euler("zyx", Y_UP.rotations_out(rotations)))
        return np.concatenate([Y_UP.vectors_out(positions) * 100, angles[..., ::-1]], axis=-1)
    return np.concatenate([positions, np.roll(rotations, 1, axis=-1)], axis=-1)


def _pose_datagrams(
    kind: str, character: int, when: _When, values: Floats, split: bool
) -> list[bytes]:
    total = len(values)
    items = np.empty(total, protocol.ITEMS[kind])
    items["id"], items["values"] = np.arange(1, total + 1), values
    size = ITEMS_PER_PART if split else total
    datagrams = []
    for index, first in enumerate(range(0, total, size)):
        part = items[first : first + size]
        counter = index | (protocol.LAST_PART if first + size >= total else 0)
        payload = part.tobytes()
        datagrams.append(_datagram(kind, character, when, counter, len(part), total, payload))
    return datagrams


def _datagram(
    kind: str, character: int, when: _When, counter: int, items: int, total: int, payload: bytes
) -> bytes:
    """`total` is the items of the whole sample, and `items` those in this part of it."""
    body = min(total, SEGMENTS)
    props = (total - body) % FINGER_SEGMENTS
    counts = body, props, total - body - props
    fields = when.sample, counter, items, when.time_ms, character, *counts, 0, len(payload)
    return protocol.HEADER.pack(protocol.MAGIC, kind.encode(), *fields) + payload
