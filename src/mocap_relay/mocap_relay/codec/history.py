"""The recent past of every slot, quantised once, whatever the size of the audience.

A sample's integers depend only on its own pose, so the difference between any two is exact. That
is what lets each spectator take a different subset of frames from the same samples.
"""

import math
from typing import Any

import numpy as np

from mocap_core.arrays import Floats, Ints
from mocap_core.poses import Poses
from mocap_relay.codec import geometry, rates
from mocap_relay.codec.compiling import FLOAT, array, helper, kernel
from mocap_relay.codec.layout import (
    BONE_STEP_M,
    DEPTH,
    JOINTS,
    PARENTS,
    ROOT_STEP_M,
    ROTATION_STEPS,
    SAMPLE,
    SLOT,
    Table,
)
from mocap_relay.protocol import TICKS_PER_SECOND

# A bone is sent again once it is this many steps off, so that noise does not resend it.
BONE_SLACK = 1.5
# Any two roots within this (8 km) differ by what 24 bits hold.
ROOT_LIMIT = 2**22 - 1
BONE_LIMIT = 2**15 - 1


class History:
    """Holds up to `DEPTH` samples of each slot, thinned to `rate` frames a second."""

    def __init__(self, rate: float, capacity: int) -> None:
        self.rate = rate
        self.capacity = capacity
        # Untouched pages cost no memory, whereas growing by copying would hold up a live show.
        self._all = np.zeros(capacity, SLOT), np.zeros((capacity, DEPTH), SAMPLE)
        self._all[0]["first"] = 1
        self._reach(0)

    def __len__(self) -> int:
        return len(self.slots)

    def open(self, slot: int, *, rigid: bool) -> None:
        """Gives a slot to a new occupant."""
        self._reach(max(slot + 1, len(self)))
        self.close(slot)
        self.slots[slot]["rigid"] = rigid

    def close(self, slot: int) -> None:
        self.slots[slot]["first"] = self.slots[slot]["newest"] + 1

    def add(self, slots: Ints, stamps: Ints, epochs: Ints, poses: Poses) -> int:
        """Records a pose for each slot, and returns how many were neither late nor too soon.

        Stamps are in ticks. A change of epoch is a cut. A rigid slot needs only joint 0.
        """
        return _add(
            self.slots,
            self.samples,
            slots,
            stamps,
            epochs,
            np.ascontiguousarray(poses.positions, np.float32),
            np.ascontiguousarray(poses.rotations, np.float32),
            np.ascontiguousarray(poses.confidences, np.float32),
            TICKS_PER_SECOND / self.rate,
        )

    def poses(self, slots: Ints, versions: Ints) -> tuple[Floats, Floats]:
        """Positions and rotations of those samples, as a client would decode them."""
        poses = self.samples["pose"][slots, versions % DEPTH]
        return poses[..., :3], poses[..., 3:]

    def _reach(self, count: int) -> None:
        self.slots: Table = self._all[0][:count]
        self.samples: Table = self._all[1][:count]


@helper
def _rounded(value: float, limit: int) -> int:
    return math.floor(min(max(value, -limit), limit) + 0.5)


@helper
def _measure_bone(
    slot: Any, sample: Any, last: Any, joint: int, positions: Any, rotations: Any
) -> None:
    parent = PARENTS[joint]
    turn = geometry.rotation_at(rotations, parent, 0)
    scale = 1 / (BONE_STEP_M * (turn[0] ** 2 + turn[1] ** 2 + turn[2] ** 2 + turn[3] ** 2))
    bone = geometry.rotate(
        geometry.inverse(turn),
        (
            (positions[joint, 0] * 1.0 - positions[parent, 0]) * scale,
            (positions[joint, 1] * 1.0 - positions[parent, 1]) * scale,
            (positions[joint, 2] * 1.0 - positions[parent, 2]) * scale,
        ),
    )
    error = 0.0
    for axis in range(3):
        error += (bone[axis] - last["bones"][joint, axis]) ** 2
    changed = slot["newest"] == slot["first"] or error > BONE_SLACK**2
    if changed:
        slot["bones_at"][joint] = slot["newest"]
    for axis in range(3):
        kept = last["bones"][joint, axis]
        sample["bones"][joint, axis] = _rounded(bone[axis], BONE_LIMIT) if changed else kept


@helper
def _quantise(slot: Any, sample: Any, last: Any, positions: Any, rotations: Any) -> None:
    triples, pose = sample["triples"], sample["pose"]
    for axis in range(3):
        triples[0, axis] = _rounded(positions[0, axis] / ROOT_STEP_M, ROOT_LIMIT)
    for joint in range(1 if slot["rigid"] else JOINTS):
        local = geometry.rotation_at(rotations, joint, 0)
        if joint:
            _measure_bone(slot, sample, last, joint, positions, rotations)
            # Against the parent as decoded, so that rounding does not add up along a limb.
            parent = geometry.rotation_at(pose, PARENTS[joint], 3)
            local = geometry.multiply(geometry.inverse(parent), local)
        rotvec = geometry.to_rotvec(local)
        for axis in range(3):
            triples[joint + 1, axis] = _rounded(rotvec[axis] / ROTATION_STEPS[joint], ROOT_LIMIT)
        geometry.decode_joint(triples, sample["bones"], joint, pose)


@kernel(
    array(SLOT),
    array(SAMPLE, 2),
    *[array(np.int64, readonly=True)] * 3,
    *[array(np.float32, 3, readonly=True)] * 2,
    array(np.float32, 2, readonly=True),
    FLOAT,
)
def _add(
    slots: Table,
    samples: Table,
    numbers: Ints,
    stamps: Ints,
    epochs: Ints,
    positions: Floats,
    rotations: Floats,
    confidences: Floats,
    period: float,
) -> int:
    added = 0
    for row, number in enumerate(numbers):
        slot, stamp = slots[number], stamps[row]
        last = samples[number, slot["newest"] % DEPTH]
        new = slot["newest"] < slot["first"]
        if new or epochs[row] != slot["epoch"]:
            stamp = stamp if new else max(stamp, last["stamp"] + 1)
            slot["epoch"], slot["cut_at"] = epochs[row], slot["newest"] + 1
            slot["due"] = stamp - period
        elif stamp <= last["stamp"] or not rates.is_due(slot, stamp, period):
            continue
        rates.count(slot, stamp, period)
        slot["newest"] += 1
        sample = samples[number, slot["newest"] % DEPTH]
        sample["stamp"] = stamp
        _quantise(slot, sample, last, positions[row], rotations[row])

        levels = 0
        for joint in range(0 if slot["rigid"] else JOINTS):
            confidence = confidences[row, joint]
            levels |= (int(confidence > 0) + int(confidence > 0.75)) << 2 * joint
        sample["confidences"] = levels
        if new or levels != last["confidences"]:
            slot["confidences_at"] = slot["newest"]
        added += 1
    return added
