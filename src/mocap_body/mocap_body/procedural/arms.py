"""Collar bones and two-bone arms, to tracked hands or to hands that hang."""

import numpy as np

from mocap_body.curves import clamp, follow, ramp, soft_limit
from mocap_body.geometry import (
    MOST_ELBOW_BEND,
    SIDE,
    bone_length,
    from_axes,
    heading,
    raised,
    span,
)
from mocap_body.method import State, Tracking
from mocap_body.procedural.gait import Feet
from mocap_body.procedural.torso import Trunk
from mocap_core import kinematics, quat, rig
from mocap_core.arrays import Bools, Floats, X, Y, cross, dot, length, unit

# Both arms are solved as left arms of an average adult, in the frame of the upper chest.
MEMORY = np.dtype(
    [
        ("tracked", bool, 2),
        ("since_s", float, 2),  # Since the hand was lost or found
        ("wrist", float, (2, 3)),
        ("hand", float, (2, 4)),
        ("wrist_offset", float, (2, 3)),  # From its new target at that moment
        ("hand_offset", float, (2, 3)),
        ("elbow", float, (2, 3)),  # The direction in which it points
    ]
)

UPPER_ARM, FOREARM = bone_length("left_lower_arm"), bone_length("left_hand")
ARM = UPPER_ARM + FOREARM
TIGHTEST_FOLD = span(UPPER_ARM, FOREARM, MOST_ELBOW_BEND)
COLLAR_ROOT = rig.REST_OFFSETS[rig.index("left_shoulder")]
COLLAR = rig.REST_OFFSETS[rig.index("left_upper_arm")]

DROP_S = 0.9  # Slow, so that a hand lost for a few frames hardly moves
RETURN_S = 0.25
ON_TRACKER = 0.01
SHRUG = np.radians(30)
MOST_STRETCH = 0.11  # How far a shoulder goes after a hand that is out of reach
WRIST_SAY = 0.85  # Below 1, so that the hand's direction can never cancel the elbow's habit

# Where the elbow points when the arm is in the middle of its range. Carrying this along the
# shortest arc to any other direction leaves one singularity, behind the other shoulder.
_MID_RANGE = unit(np.array([1.0, 0.4, -0.1]))
_MID_ELBOW = quat.rotate(
    quat.between(np.array([0.0, 0.0, -1.0]), _MID_RANGE), unit(np.array([-1.0, 0.25, 0.0]))
)
_HANGING_HAND = quat.from_euler("yx", np.radians([-12.0, -88.0]))
_MIRROR = np.array([[1.0, 1, 1], [1, -1, 1]])
_MIRROR_ROTATION = np.array([[1.0, 1, 1, 1], [-1, 1, -1, 1]])
_HANDS = rig.pair("hand")


def start(state: State, tracking: Tracking, trunk: Trunk, feet: Feet) -> None:
    state["tracked"] = tracking.trackers.confidences[:, _HANDS] > rig.LOST
    pose(state, tracking.settled(), trunk, feet)


def pose(state: State, tracking: Tracking, trunk: Trunk, feet: Feet) -> tuple[Floats, Bools]:
    """(players, 2, 4, 4) rotations from collar bone to hand, and which hands are on trackers."""
    chest = trunk.rotations[:, 3:4]
    wrist, hand, miss = _targets(state, tracking, trunk, feet)
    collar = _collar(wrist)
    to_wrist = wrist - COLLAR_ROOT - quat.rotate(collar, COLLAR)
    reach = length(to_wrist)
    along = np.where(reach > 1e-9, unit(to_wrist), X)
    eased = soft_limit(np.maximum(reach, TIGHTEST_FOLD), ARM - 0.005, ARM)

    habit = _MID_ELBOW - (_MID_RANGE + along) * dot(along, _MID_ELBOW) / (
        1.001 + dot(along, _MID_RANGE)
    )
    # Wrists bend little, so the elbow tends to lie behind the fingers.
    fingers = quat.rotate(hand, Y)
    dt = tracking.dt[:, None, None]
    pole = follow(
        state["elbow"], habit - WRIST_SAY * (fingers - along * dot(fingers, along)), 0.05, dt
    )
    hinge = unit(cross(along, pole))
    elbow, end = kinematics.two_bone(np.zeros(3), along * eased, pole, UPPER_ARM, FOREARM)
    bones = from_axes(unit(np.stack([elbow, end - elbow], axis=2)), hinge[:, :, None])

    # The forearm takes part of the hand's roll; by its sine, so that a half turn cannot flip it.
    bend = quat.multiply(quat.inverse(bones[:, :, 1]), hand)
    forearm = quat.multiply(bones[:, :, 1], quat.about(Y, 1.4 * bend[..., 1] * bend[..., 3]))

    arm = np.stack([collar, bones[:, :, 0], forearm, hand], axis=2) * _MIRROR_ROTATION[:, None]
    miss = (miss + np.abs(reach - eased)[..., 0]) * tracking.scale[:, None]
    return quat.multiply(chest[:, :, None], arm), state["tracked"] & (miss < ON_TRACKER)


def _targets(
    state: State, tracking: Tracking, trunk: Trunk, feet: Feet
) -> tuple[Floats, Floats, Floats]:
    """Each hand's position and rotation, and how far it is from having settled on them."""
    trackers, to_chest = tracking.trackers, quat.inverse(trunk.rotations[:, 3:4])
    tracked = trackers.confidences[:, _HANDS] > rig.LOST
    offset = trackers.positions[:, _HANDS] - trunk.upper_chest[:, None]
    wrist = quat.rotate(to_chest, offset / tracking.scale[:, None, None]) * _MIRROR
    hand = quat.multiply(to_chest, trackers.rotations[:, _HANDS]) * _MIRROR_ROTATION
    if not tracked.all():
        hanging_wrist, hanging_hand = _hanging(tracking, trunk, feet)
        wrist = np.where(tracked[..., None], wrist, hanging_wrist)
        hand = np.where(tracked[..., None], hand, hanging_hand)

    # When the target changes, the hand sets off from where it was and the difference fades.
    changed = tracked != state["tracked"]
    if changed.any():
        turn = quat.to_rotvec(quat.multiply(state["hand"], quat.inverse(hand)))
        state["wrist_offset"][changed] = (state["wrist"] - wrist)[changed]
        state["hand_offset"][changed] = turn[changed]
        state["since_s"][changed] = 0
    state["tracked"] = tracked
    state["since_s"] += tracking.dt[:, None]
    fading = ramp(state["since_s"], np.where(tracked, RETURN_S, DROP_S), 0.0)[..., None]
    if fading.any():
        wrist = wrist + state["wrist_offset"] * fading
        hand = quat.multiply(quat.from_rotvec(state["hand_offset"] * fading), hand)
    state["wrist"], state["hand"] = wrist, hand
    return wrist, hand, length(state["wrist_offset"] * fading)[..., 0]


def _hanging(tracking: Tracking, trunk: Trunk, feet: Feet) -> tuple[Floats, Floats]:
    """Hands that hang by gravity, swing with the opposite foot and come up in a run."""
    scale, forward = tracking.scale[:, None], heading(trunk.yaw)[:, None]
    stride = ((feet.spot[:, ::-1] - feet.spot) / forward).real / scale
    running = ramp(np.abs(feet.advance), 1.6, 2.8)[:, None]
    swing = 0.08 + 0.35 * running + 0.45 * np.tanh(stride)
    reach = ARM * (0.975 - 0.27 * running)
    headroom = (trunk.upper_chest[:, 2:] - feet.floor) / scale - 0.08
    world = raised(
        forward * (reach * np.sin(swing) + 0.05j * SIDE),
        -np.minimum(reach * np.cos(swing), headroom),
    )
    to_wrist = quat.rotate(quat.inverse(trunk.rotations[:, 3:4]), world) * _MIRROR
    raise_by = np.arctan2(to_wrist[..., 0], -to_wrist[..., 2]) + 0.7 * running
    return COLLAR_ROOT + COLLAR + to_wrist, quat.multiply(quat.about(Y, -raise_by), _HANGING_HAND)


def _collar(wrist: Floats) -> Floats:
    """The collar bone's rotation: it rises with a high hand, and follows a far one."""
    to_wrist = wrist - COLLAR_ROOT - COLLAR
    reach = length(to_wrist)
    excess = np.maximum(reach - 0.96 * ARM, 0)
    shift = unit(to_wrist) * soft_limit(excess**2 / (excess + 0.015), 0.06, MOST_STRETCH)
    rise = SHRUG * ramp(to_wrist[..., 2], -0.1, ARM) + shift[..., 2] / COLLAR[1]
    ahead = 0.25 * to_wrist[..., 0] + shift[..., 0] / COLLAR[1]
    return quat.from_rotvec(raised(clamp(rise, -0.4, 0.8) + 0j, -clamp(ahead, -0.5, 0.7)))
