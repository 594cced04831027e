"""The spine, hung from the head so that the head stays exactly on its tracker."""

from typing import NamedTuple

import numpy as np

from mocap_body.curves import Values, clamp, follow, ramp, spring
from mocap_body.geometry import flat, heading, oriented, shorten
from mocap_body.method import State, Tracking
from mocap_body.procedural.facing import Facing
from mocap_core import quat, rig
from mocap_core.arrays import Floats, Z

MEMORY = np.dtype(
    [
        ("lean", complex),
        ("lean_speed", complex),
        ("sway", complex),
        ("crest", float),  # How far the head has lately been below standing height, at its highest
        ("slack", float),
    ]
)

# The share that each of hips, spine, chest, upper chest and neck takes.
LEAN = np.array([0.6, 0.85, 1.05, 1.15, 0.9])
NOD = np.array([0.0, 0.0, 0.05, 0.2, 0.55])
SLOUCH = np.array([-0.1, -0.55, -0.3, 0.35, 1.0])
CHEST_TWIST = np.array([0.0, 0.3, 0.65, 1.0, 0.5])
HEAD_TWIST = np.array([0.0, 0.0, 0.0, 0.0, 0.5])
HIP_TWIST = np.array([1.0, 0.6, 0.25, 0.0, 0.0])

MOST_SLACK = 0.025
"""Metres of lost height that the spine takes up. In the knees, they would be a 28 degree bend."""
CREST_SINKS = 0.04  # Metres a second: too slow to follow the bob of a walk

# The lean at each drop of the head, rounded from a regression on ACCAD and CMU recordings.
DROPS = (0.0, 0.05, 0.16, 0.35, 0.6, 0.9)
CROUCH_LEANS = np.radians((0, 0, 13, 26, 33, 40))
BOW_FOR_NOD = 0.2
BOW_FOR_HANDS = 0.65  # Radians for each metre that they are behind the head
LEAN_FOR_SPEED = 0.035  # Radians for each metre a second of a run
SWAY, MOST_SWAY = 2.0, 0.3  # Radians for each metre off balance, and in all
HIP_SWING = 0.25  # Radians that the pelvis turns after the leading foot
LOWEST_HIPS = 0.3
# About an arccosine: the lean that fits the spine into each share of its length.
HEADROOMS = (-0.3, 0.0, 0.4, 0.7, 0.9, 1.3)
LEAST_LEANS = (2.05, 1.72, 1.3, 0.9, 0.5, -1.0)

_HANDS = rig.pair("hand")
_BONES = rig.REST_OFFSETS[1 : rig.index("head") + 1]
_LENGTH = float(_BONES[:, 2].sum())
_SLACK_OF_SLOUCH = float(_BONES[:, 2] @ SLOUCH**2 / 2)  # Metres for each square radian


class Stance(NamedTuple):
    """What the legs were doing a frame ago, each (players,)."""

    middle: Values
    """The point between the feet."""
    floor: Floats
    velocity: Values
    stride: Values
    """From the right foot to the left."""


class Trunk(NamedTuple):
    rotations: Floats
    """(players, 5, 4) from the hips to the neck."""
    hips: Floats
    upper_chest: Floats
    """(players, 3) positions."""
    centre: Values
    """(players,) the centre of mass, on the ground."""
    yaw: Floats
    turning: Floats


def start(state: State, tracking: Tracking, facing: Facing) -> Trunk:
    head = tracking.trackers.position("head")
    floor, still = tracking.ground(head[:, :2]), np.zeros(len(state), complex)
    state["crest"] = np.inf
    trunk = hang(state, tracking.settled(), facing, Stance(flat(head), floor, still, still))
    state["sway"] = 0  # There were no feet to sway over
    return trunk


def hang(state: State, tracking: Tracking, facing: Facing, stance: Stance) -> Trunk:
    head, scale = tracking.trackers.position("head"), tracking.scale
    forward = heading(facing.yaw)
    drop = rig.REST_HEAD_HEIGHT - (head[:, 2] - stance.floor) / scale
    up = quat.rotate(tracking.trackers.rotation("head"), Z)
    nod = heading(np.angle(flat(up))) * np.arccos(clamp(up[:, 2], -1, 1))
    nod *= ramp(up[:, 2], -1.0, -0.6)  # Upside down, the tilt has no direction
    nod *= 0.3 + 0.7 * ramp(drop, 0.0, 0.06)  # A head at full height is on a straight neck

    lean = _lean(state, tracking, forward, drop, nod, stance.velocity) + state["sway"]
    tilts = lean[:, None] * LEAN + nod[:, None] * NOD
    tilts += (forward * _slouch(state, tracking, drop, tilts, stance))[:, None] * SLOUCH
    hip_twist = -HIP_SWING * np.tanh((stance.stride / forward).real / scale)
    yaws = (
        facing.yaw[:, None]
        + facing.chest[:, None] * CHEST_TWIST
        + facing.head[:, None] * HEAD_TWIST
        + hip_twist[:, None] * HIP_TWIST
    )
    rotations = oriented(yaws, tilts)
    bones = quat.rotate(rotations, _BONES) * scale[:, None, None]
    hips = head - bones.sum(axis=1)
    centre = 0.7 * flat(hips) + 0.3 * flat(head)

    # Someone who stands moves the head further than the hips, which stay over the feet.
    off_balance = shorten((centre - stance.middle) / scale * SWAY, MOST_SWAY)
    follow(state["sway"], off_balance * ramp(np.abs(stance.velocity), 0.45, 0.1), 0.2, tracking.dt)
    return Trunk(
        rotations, hips, head - bones[:, 3:].sum(axis=1), centre, facing.yaw, facing.turning
    )


def _lean(
    state: State, tracking: Tracking, forward: Values, drop: Floats, nod: Values, velocity: Values
) -> Values:
    """A low head that looks ahead, over its hands, is a squat. One that looks down is a bow."""
    trackers = tracking.trackers
    hands = flat(trackers.positions[:, _HANDS] - trackers.position("head")[:, None])
    hands = (hands * (trackers.confidences[:, _HANDS] > rig.LOST)).mean(axis=1) / tracking.scale
    bow = ramp(drop, 0.05, 0.25) * (BOW_FOR_NOD * nod - BOW_FOR_HANDS * shorten(hands, 0.6))
    lean = forward * np.interp(drop, DROPS, CROUCH_LEANS) + bow
    lean += LEAN_FOR_SPEED * velocity * ramp(np.abs(velocity), 1.2, 3.0)
    lean = spring(state["lean"], state["lean_speed"], lean, 0.06, tracking.dt)
    # However low the head goes, the hips stay above the ground.
    headroom = (rig.REST_HEAD_HEIGHT - drop - LOWEST_HIPS) / _LENGTH
    least = np.interp(headroom, HEADROOMS, LEAST_LEANS)
    leaning: Values = lean + forward * np.maximum(least - (lean / forward).real, 0)
    return leaning


def _slouch(
    state: State, tracking: Tracking, drop: Floats, tilts: Values, stance: Stance
) -> Floats:
    """The curve of the spine, in radians, that lets the knees of a relaxed body be straight."""
    state["crest"] = np.minimum(state["crest"] + CREST_SINKS * tracking.dt, clamp(drop, 0, 0.1))
    taken = (1 - np.cos(np.abs(tilts))) @ _BONES[:, 2]
    # Legs that stride or stand wide need the hips low, to reach the ground.
    spread = np.maximum(
        ramp(np.abs(stance.velocity), 0.2, 0.8),
        ramp(np.abs(stance.stride) / tracking.scale, 0.3, 0.5),
    )
    slack = clamp(state["crest"] - taken, 0, MOST_SLACK) * (1 - 0.5 * spread)
    slack = follow(state["slack"], slack, 0.12, tracking.dt)
    # Near zero, a plain square root would turn a millimetre of height into a visible nod.
    angle: Floats = slack / np.sqrt(_SLACK_OF_SLOUCH * (slack + 0.002))
    return angle
