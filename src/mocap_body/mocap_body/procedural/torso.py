"""The spine, hung from the head so that the head stays exactly on its tracker."""

from typing import NamedTuple

import numpy as np

from mocap_body.curves import Values, clamp, follow, ramp, spring
from mocap_body.method import State, Tracking
from mocap_body.procedural.facing import Facing
from mocap_body.procedural.geometry import flat, heading, oriented, shorten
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

MOST_SLACK = 0.02
"""Metres of lost height that the spine takes up. In the knees, they would be a 25 degree bend."""
DROPS = (0.0, 0.04, 0.12, 0.3, 0.6, 0.9)
CROUCH_LEANS = np.radians((0, 1, 12, 30, 44, 48))
LOWEST_HIPS = 0.24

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


def start(state: State, tracking: Tracking, facing: Facing) -> Trunk:
    head = tracking.trackers.position("head")
    floor, still = tracking.ground(head[:, :2]), np.zeros(len(state), complex)
    state["crest"] = np.inf
    long_settled = tracking._replace(dt=np.full(len(state), 10.0))
    return hang(state, long_settled, facing, Stance(flat(head), floor, still, still), swaying=False)


def hang(
    state: State, tracking: Tracking, facing: Facing, stance: Stance, swaying: bool = True
) -> Trunk:
    head, scale, dt = tracking.trackers.position("head"), tracking.scale, tracking.dt
    forward, speed = heading(facing.yaw), np.abs(stance.velocity)
    height = (head[:, 2] - stance.floor) / scale
    drop = rig.REST_HEAD_HEIGHT - height
    up = quat.rotate(tracking.trackers.rotation("head"), Z)
    nod = heading(np.angle(flat(up))) * np.arccos(clamp(up[:, 2], -1, 1))
    nod *= ramp(up[:, 2], -1.0, -0.6)  # Upside down, the tilt has no direction

    # A low head that looks ahead is a squat; one that looks at the floor is a bow.
    bow = nod * (0.08 + 0.5 * ramp(drop, 0.02, 0.35))
    lean = forward * np.interp(drop, DROPS, CROUCH_LEANS) + bow + 0.02 * stance.velocity
    lean = spring(state["lean"], state["lean_speed"], shorten(lean, 1.5), 0.06, dt)
    flattest = np.arccos(clamp((height - LOWEST_HIPS) / _LENGTH, -0.2, 1))
    lean = lean + forward * np.maximum(flattest * 1.1 - (lean / forward).real, 0) * (flattest > 0)

    state["crest"] = np.minimum(state["crest"] + 0.04 * dt, clamp(drop, 0, 0.1))
    tilts = (lean + state["sway"])[:, None] * LEAN + nod[:, None] * NOD
    taken = (1 - np.cos(np.abs(tilts))) @ _BONES[:, 2]
    slack = follow(state["slack"], clamp(state["crest"] - taken, 0, MOST_SLACK), 0.12, dt)
    # Near zero the square root would turn a millimetre of height into a visible nod.
    slouch = slack / np.sqrt(_SLACK_OF_SLOUCH * (slack + 0.002))
    tilts += (forward * slouch)[:, None] * SLOUCH

    hip_twist = -0.22 * np.tanh((stance.stride / forward).real / scale / 0.8)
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

    if swaying:
        # Someone who stands moves the head further than the hips, which stay over the feet.
        off_balance = shorten((centre - stance.middle) / scale * 2.0, 0.2)
        follow(state["sway"], off_balance * ramp(speed, 0.45, 0.1), 0.2, dt)
    return Trunk(rotations, hips, head - bones[:, 3:].sum(axis=1), centre, facing.yaw)
