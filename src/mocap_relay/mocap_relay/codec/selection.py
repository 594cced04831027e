"""Choosing which samples one cohort of spectators gets."""

import math
from typing import Any

import numpy as np

from mocap_core.arrays import Bools, Floats
from mocap_relay.codec import rates
from mocap_relay.codec.compiling import FLOAT, INT, array, helper, kernel
from mocap_relay.codec.layout import DEPTH, HELD, JOINTS, PICK, SAMPLE, SLOT, Table
from mocap_relay.protocol import PREDICTION_LIMIT_S, to_ticks

FULL_RATE_WITHIN_M = 10.0
ALWAYS_IN_VIEW_WITHIN_M = 2.0
IN_VIEW_COSINE = math.cos(math.radians(60))
OUT_OF_VIEW_RATE = 0.25
LEAST_VIEW_RATE = 1 / 30
PREDICTED_RATE = 0.5
"""A guess at what a slot costs while dead reckoning is skipping its frames."""

MAX_BACKLOG = 8
BACKLOG = to_ticks(0.1)
"""After a hiccup, frames this far behind the newest still go out: clients interpolate on them."""
SETTLED = to_ticks(0.5)
"""A pose that nothing has replaced for this long goes out whatever the rate."""
PREDICTION_LIMIT = to_ticks(PREDICTION_LIMIT_S)
HEARTBEAT = to_ticks(0.4)
# Turning a joint moves what is drawn on it, such as a nose or a finger, about this far away.
LEVER_M = 0.15


@helper
def _view_rate(view: Floats, pose: Any) -> float:
    """The share of the full rate that a camera at view[:3], looking along view[3:], needs."""
    x, y, z = pose[0, 0] - view[0], pose[0, 1] - view[1], pose[0, 2] - view[2]
    distance = math.sqrt(x * x + y * y + z * z)
    share = FULL_RATE_WITHIN_M / max(distance, FULL_RATE_WITHIN_M)
    ahead = x * view[3] + y * view[4] + z * view[5]
    if distance > ALWAYS_IN_VIEW_WITHIN_M and ahead < IN_VIEW_COSINE * distance:
        share *= OUT_OF_VIEW_RATE
    return max(share, LEAST_VIEW_RATE)


@helper
def _is_predictable(slot: Any, ring: Table, held: Any, version: int, tolerance: float) -> bool:
    """Whether a client's straight line through its two newest records is close enough."""
    oldest = max(slot["first"], slot["cut_at"], slot["newest"] - DEPTH + 1)
    if held["version"] < max(oldest, slot["confidences_at"]):
        return False
    truth, last = ring[version % DEPTH], ring[held["version"] % DEPTH]
    elapsed = truth["stamp"] - last["stamp"]
    if elapsed >= HEARTBEAT:
        return False
    before, ahead = last, 0.0
    if held["previous"] >= oldest:
        before = ring[held["previous"] % DEPTH]
        ahead = min(elapsed, PREDICTION_LIMIT) / (last["stamp"] - before["stamp"])
    elif held["previous"] >= max(slot["first"], slot["cut_at"]):
        return False  # The client extrapolates from a sample that we no longer have.
    a, b, actual = before["pose"], last["pose"], truth["pose"]
    for joint in range(1 if slot["rigid"] else JOINTS):
        miss = side = 0.0
        for i in range(3):
            miss += (b[joint, i] + (b[joint, i] - a[joint, i]) * ahead - actual[joint, i]) ** 2
        for i in range(3, 7):
            side += a[joint, i] * b[joint, i]
        size = overlap = 0.0
        for i in range(3, 7):
            guess = b[joint, i] + (b[joint, i] - math.copysign(1, side) * a[joint, i]) * ahead
            size += guess * guess
            overlap += guess * actual[joint, i]
        angle_squared = 4 * (1 - overlap * overlap / size)
        if max(miss, angle_squared * LEVER_M**2) > tolerance**2:
            return False
    return True


@helper
def _pick(pick: Any, number: int, version: int, held: Any) -> None:
    pick["slot"], pick["version"] = number, version
    pick["base"], pick["predicted"] = held["version"], held["predicted"]
    held["previous"], held["version"], held["predicted"] = held["version"], version, False


@kernel(
    *(array(SLOT), array(SAMPLE, 2), array(HELD), array(np.bool_), array(np.float64)),
    *(FLOAT, FLOAT, FLOAT, INT, INT, INT, array(PICK)),
)
def select(
    slots: Table,
    samples: Table,
    holding: Table,
    wanted: Bools,
    view: Floats,
    period: float,
    full_period: float,
    tolerance: float,
    now: int,
    first_slot: int,
    room: int,
    picks: Table,
) -> int:
    """Fills `picks` with what to send, updates `holding` to match, and returns the count.

    Times are in ticks. `view` is empty for no camera. `full_period` is the history's own.
    It goes round from `first_slot`, and stops after the slot that brings the count to `room`.
    """
    count = 0
    for turn in range(len(slots)):
        if count >= room:
            break
        number = (first_slot + turn) % len(slots)
        slot, held, ring = slots[number], holding[number], samples[number]
        newest = slot["newest"]
        if not wanted[number] or newest < slot["first"] or held["version"] == newest:
            continue
        latest = ring[newest % DEPTH]
        if held["considered"] == newest:
            if now - latest["stamp"] > SETTLED + period:
                _pick(picks[count], number, newest, held)
                count += 1
            continue
        own_period = period / _view_rate(view, latest["pose"]) if len(view) else period
        start = max(held["considered"] + 1, slot["first"], newest - MAX_BACKLOG + 1)
        if held["considered"] < 0 or own_period > BACKLOG:
            start = newest
        for version in range(start, newest + 1):
            stamp = ring[version % DEPTH]["stamp"]
            if latest["stamp"] - stamp > BACKLOG:
                continue
            if held["version"] < slot["first"]:
                # Spread the slots' turns evenly, so that a low rate does not come in bursts.
                held["due"] = stamp - own_period * (number * 0.618 % 1)
            elif own_period > full_period and not rates.is_due(held, stamp, own_period):
                continue
            elif tolerance and _is_predictable(slot, ring, held, version, tolerance):
                held["predicted"] = True
                held["due"] = max(held["due"], stamp)
                continue
            rates.count(held, stamp, own_period)
            _pick(picks[count], number, version, held)
            count += 1
        held["considered"] = newest
    return count


@kernel(array(SLOT), array(SAMPLE, 2), array(HELD), array(np.bool_), array(np.float64))
def demand(slots: Table, samples: Table, holding: Table, wanted: Bools, view: Floats) -> float:
    """How many slots at the full rate would cost as much as the wanted ones do."""
    total = 0.0
    for number in range(len(slots)):
        newest = slots[number]["newest"]
        if wanted[number] and newest >= slots[number]["first"]:
            share = _view_rate(view, samples[number, newest % DEPTH]["pose"]) if len(view) else 1.0
            total += share * PREDICTED_RATE if holding[number]["predicted"] else share
    return total
