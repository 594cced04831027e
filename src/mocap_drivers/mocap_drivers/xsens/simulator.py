"""Recordings as the datagrams that MVN would send while playing them."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from mocap_core import quat
from mocap_core.arrays import Floats, Ints
from mocap_core.axes import Y_UP
from mocap_core.errors import MocapError
from mocap_core.motion import Motion
from mocap_core.poses import Poses
from mocap_drivers.xsens import protocol, segments
from mocap_drivers.xsens.protocol import SAMPLE_RATE, SEGMENTS

MOST_CHARACTERS = 256
ITEMS_PER_PART = 8
"""When splitting, which makes three datagrams of a body."""

_CHUNK = 30
"""Samples converted at once: NumPy's cost is mostly per call."""
_LONGEST_NAME = 256


def simulate(
    motions: Sequence[Motion],
    *,
    rate: float = 60,
    loop: bool = False,
    kind: str = protocol.QUATERNION,
    split: bool = False,
) -> Iterator[tuple[float, list[bytes]]]:
    """Yields the seconds from the start at which to send, and the datagrams of that sample.

    The motions share a timeline, as in one MVN file: a shorter one holds its last pose, and a
    loop sends the counter and the time code back to 0. Names are sent once a second.
    """
    if len(motions) > MOST_CHARACTERS:
        raise MocapError(f"MVN carries at most {MOST_CHARACTERS} characters, not {len(motions)}")
    # The slack lets a last frame count whose time was rounded in its file.
    count = math.floor(max(motion.duration for motion in motions) * rate + 0.05) + 1
    samples = np.rint(np.arange(count) * SAMPLE_RATE / rate).astype(int)
    names = [encode_name(number, motion.performer) for number, motion in enumerate(motions)]
    start_s = names_due_s = 0.0
    while True:
        for sample, bodies in _sampled(motions, samples, kind):
            at_s = start_s + sample / SAMPLE_RATE
            datagrams = []
            if at_s >= names_due_s:
                datagrams, names_due_s = list(names), at_s + 1
            for character, items in enumerate(bodies):
                datagrams += _pose_datagrams(kind, character, sample, items, split)
            yield at_s, datagrams
        if not loop:
            return
        start_s += count / rate


def encode_name(character: int, name: str) -> bytes:
    text = f"name:{' '.join(name[:_LONGEST_NAME].splitlines())}\n".encode(errors="replace")
    payload = len(text).to_bytes(4, "big") + text
    return _datagram(protocol.METADATA, character, 0, protocol.LAST_PART, 1, payload)


def encode_pose(
    character: int, sample: int, pose: Poses, kind: str = protocol.QUATERNION, split: bool = False
) -> list[bytes]:
    """One body (22,), at `sample` 240ths of a second."""
    return _pose_datagrams(kind, character, sample, _values(kind, pose), split)


def _sampled(
    motions: Sequence[Motion], samples: Ints, kind: str
) -> Iterator[tuple[int, list[Floats]]]:
    for first in range(0, len(samples), _CHUNK):
        chunk = samples[first : first + _CHUNK]
        values = [_values(kind, motion.at(chunk / SAMPLE_RATE)) for motion in motions]
        for row, sample in enumerate(chunk.tolist()):
            yield sample, [each[row] for each in values]


def _values(kind: str, poses: Poses) -> Floats:
    """Each segment's numbers as they go on the wire, (..., 23, 6 or 7)."""
    positions, rotations = segments.from_rig(poses)
    if kind == protocol.EULER:
        angles = np.degrees(quat.to_euler("zyx", Y_UP.rotations_out(rotations)))
        return np.concatenate([Y_UP.vectors_out(positions) * 100, angles[..., ::-1]], axis=-1)
    return np.concatenate([positions, np.roll(rotations, 1, axis=-1)], axis=-1)


def _pose_datagrams(
    kind: str, character: int, sample: int, values: Floats, split: bool
) -> list[bytes]:
    items = np.empty(SEGMENTS, protocol.ITEMS[kind])
    items["id"], items["values"] = protocol.SEGMENT_IDS, values
    size = ITEMS_PER_PART if split else SEGMENTS
    datagrams = []
    for index, first in enumerate(range(0, SEGMENTS, size)):
        part = items[first : first + size]
        counter = index | (protocol.LAST_PART if first + size >= SEGMENTS else 0)
        datagrams.append(_datagram(kind, character, sample, counter, len(part), part.tobytes()))
    return datagrams


def _datagram(
    kind: str, character: int, sample: int, counter: int, items: int, payload: bytes
) -> bytes:
    time_ms = sample * 1000 // SAMPLE_RATE
    fields = sample, counter, items, time_ms, character, SEGMENTS, 0, 0, 0, len(payload)
    return protocol.HEADER.pack(protocol.MAGIC, kind.encode(), *fields) + payload
