"""Chosen samples to the bytes of a state message."""

from typing import Any

import numpy as np

from mocap_relay.codec import layout
from mocap_relay.codec.compiling import INT, array, helper, kernel
from mocap_relay.codec.history import History
from mocap_relay.codec.layout import DEPTH, JOINTS, PICK, SAMPLE, SLOT, WIDTHS, Bytes, Table
from mocap_relay.protocol import Kind

# Records already packed, so that cohorts which need the same one copy it.
_PACKED = np.dtype(
    [
        *(("version", "i8"), ("base", "i8"), ("mask", "i8")),
        *(("flags", "i8"), ("size", "i8"), ("bytes", "u1", (layout.MAX_RECORD_BYTES,))),
    ],
    align=True,
)
_KEPT_PER_SLOT = 16
_MAX_AGE = 2**28 - 1


class Packer:
    def __init__(self, history: History) -> None:
        self._history = history
        self._packed = np.zeros((history.capacity, _KEPT_PER_SLOT), _PACKED)
        self._buffer = np.zeros(0, np.uint8)

    def pack(self, picks: Table, time: int, mask: int = layout.ALL_JOINTS) -> bytes:
        """One message, sent at `time` in ticks, holding the joints in `mask` of each pick."""
        history = self._history
        room = layout.HEADER_BYTES + 3 + len(picks) * layout.MAX_RECORD_BYTES
        if len(self._buffer) < room:
            self._buffer = np.zeros(room, np.uint8)
        size = _pack(history.slots, history.samples, self._packed, picks, time, mask, self._buffer)
        return self._buffer[:size].tobytes()


@helper
def _put(out: Bytes, at: int, value: int, size: int) -> int:
    for index in range(size):
        out[at + index] = value >> 8 * index & 0xFF
    return at + size


@helper
def _put_varint(out: Bytes, at: int, value: int) -> int:
    while value > 0x7F:
        at = _put(out, at, value | 0x80, 1)
        value >>= 7
    return _put(out, at, value, 1)


@helper
def _put_triples(out: Bytes, at: int, triples: Any, base: Any, key: bool, mask: int) -> int:
    bits = used = 0
    rows = mask << 1 | 1
    for row in range(JOINTS + 1):
        if not rows >> row & 1:
            continue
        x, y, z = triples[row, 0] + 0, triples[row, 1] + 0, triples[row, 2] + 0
        if not key:
            x, y, z = x - base[row, 0], y - base[row, 1], z - base[row, 2]
        # A negative number needs as many bits as its complement.
        largest = max(x, ~x) | max(y, ~y) | max(z, ~z)
        code = 1 if x | y | z else 0
        while code and largest >> WIDTHS[code] - 1:
            code += 1
        bits |= code << used
        used += 3
        for value in (x, y, z):
            bits |= (value & (1 << WIDTHS[code]) - 1) << used
            used += WIDTHS[code]
            while used >= 8:
                at = _put(out, at, bits, 1)
                bits, used = bits >> 8, used - 8
    return _put(out, at, bits, 1 if used else 0)


@helper
def _pack_record(slot: Any, ring: Table, version: int, base: int, mask: int, record: Any) -> None:
    """Everything in a record that does not depend on its place in a message."""
    sample, out, at = ring[version % DEPTH], record["bytes"], 0
    key = base < max(slot["first"], slot["newest"] - DEPTH + 1)
    flags = layout.KEY if key else 0
    if base < slot["cut_at"] <= version:
        flags |= layout.CUT
    # A spectator that moves to a slower cohort is taken back to an older version.
    known = min(base, version)
    if slot["rigid"]:
        flags |= layout.RIGID
    else:
        changed = 0
        for joint in range(1, JOINTS):
            changed |= int(slot["bones_at"][joint] > known) << joint
        if changed:
            flags |= layout.BONES
            at = _put(out, at, changed, 3)
            for joint in range(1, JOINTS):
                for axis in range(3 * (changed >> joint & 1)):
                    at = _put(out, at, sample["bones"][joint, axis], 2)
        if slot["confidences_at"] > known:
            flags |= layout.CONFIDENCES
            at = _put(out, at, sample["confidences"], 6)
    joints = 1 if slot["rigid"] else mask
    at = _put_triples(out, at, sample["triples"], ring[base % DEPTH]["triples"], key, joints)
    record["version"], record["base"], record["mask"] = version, base, mask
    record["flags"], record["size"] = flags, at


@kernel(array(SLOT), array(SAMPLE, 2), array(_PACKED, 2), array(PICK), INT, INT, array(np.uint8))
def _pack(
    slots: Table, samples: Table, packed: Table, picks: Table, time: int, mask: int, out: Bytes
) -> int:
    masked = mask != layout.ALL_JOINTS
    at = _put(out, 0, Kind.MASKED_STATE.value if masked else Kind.STATE.value, 1)
    at = _put(out, at, time, 6)
    at = _put(out, at, len(picks), 2)
    at = _put(out, at, mask, 3 if masked else 0)
    last_age = 0
    for index in range(len(picks)):
        pick = picks[index]
        number, version, base = pick["slot"], pick["version"], pick["base"]
        record = packed[number, (version - base + mask % 13) % _KEPT_PER_SLOT]
        if (record["version"], record["base"], record["mask"]) != (version, base, mask):
            _pack_record(slots[number], samples[number], version, base, mask, record)
        age = min(max(time - samples[number, version % DEPTH]["stamp"], 0), _MAX_AGE)
        flags = (
            record["flags"] | layout.PREDICTED * pick["predicted"] | layout.AGE * (age != last_age)
        )
        at = _put(out, _put_varint(out, at, number), flags, 1)
        if age != last_age:
            at, last_age = _put_varint(out, at, age), age
        body = record["bytes"]
        for offset in range(record["size"]):
            out[at + offset] = body[offset]
        at += record["size"]
    return at
