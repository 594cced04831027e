"""The three-part rule, as a yardstick: hold the ball, raise it above the chest, part the hands."""

from mocap_core import rig
from mocap_sports.basketball.body import HOLD_S, Past
from mocap_sports.game import STEP_S

PARTING = 0.12
"""Metres by which the wrists move apart to let go."""
WITHIN_S = 0.3

_CHEST = rig.index("upper_chest")


def three_parts(past: Past) -> bool:
    if past.since_hold_s > WITHIN_S:
        return False
    now, steps = past.now, round(WITHIN_S / STEP_S)
    before = past[steps]
    return (
        now.gap > before.gap + PARTING
        and all(past[steps + ago].holding for ago in range(round(HOLD_S / STEP_S)))
        and all(arm.wrist[2] > now.joints[_CHEST][2] for arm in now.arms)
    )
