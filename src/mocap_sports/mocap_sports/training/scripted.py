"""Made-up shots in many styles, since recordings hold so few."""

from typing import NamedTuple

import numpy as np

from mocap_core import kinematics, quat, rig
from mocap_core.arrays import Floats, X, Y, Z, unit
from mocap_core.motion import Motion
from mocap_core.poses import Poses
from mocap_sports.physics import GRAVITY

RATE = 60
RELEASE_LAG_S = 0.083
"""From the wrist's peak speed to the ball's leaving, in recordings with a tracked ball."""

_UPPER_ARM, _FOREARM = (rig.REST_OFFSETS[rig.index(j), 1] for j in ("left_lower_arm", "left_hand"))
_THIGH, _SHIN = (-rig.REST_OFFSETS[rig.index(j), 2] for j in ("left_lower_leg", "left_foot"))


class ScriptedShot(NamedTuple):
    motion: Motion
    release_s: float
    """The player has the ball until then."""


def scripted_shot(random: np.random.Generator) -> ScriptedShot:
    """A right-hander at the origin, who faces +x: in one motion or two, with one hand or both,
    with or without a jump and a flick of the wrist."""
    pick = random.uniform
    grip, both_hands = pick(0.07, 0.18), random.random() < 0.3
    # Wrists are (forward, outward, up) from between the shoulders, in metres.
    low = np.array([pick(0.2, 0.36), grip, pick(-0.42, -0.15)])
    high = np.array([pick(0.1, 0.3), grip, pick(-0.1, 0.32)])
    slope = np.radians(pick(35, 70) if high[2] < 0.2 else pick(42, 65))
    reach = pick(0.51, 0.548)
    top = np.array([reach * np.cos(slope), pick(0.1, 0.22), reach * np.sin(slope)])
    guide = top if both_hands else high + (top - high) * pick(0.2, 0.8) + Y * pick(0, 0.12)
    end = np.array([pick(0.05, 0.3), pick(0.15, 0.3), pick(-0.52, -0.3)])

    lift_at, lift_s, push_s = pick(0.2, 0.7), pick(0.35, 0.7), pick(0.18, 0.34)
    push_at = lift_at + lift_s * pick(0.65, 1.3)
    lower_at, lower_s = push_at + push_s + pick(0.05, 0.5), pick(0.4, 0.8)
    times = np.arange(0, lower_at + lower_s + 0.2, 1 / RATE)
    lift, push = _ease(times, lift_at, lift_s), _ease(times, push_at, push_s)
    lower = _ease(times, lower_at, lower_s)
    flick = _ease(times, push_at + push_s * pick(0.45, 0.7), pick(0.1, 0.2))
    flick *= pick(0.6, 1) if random.random() < 0.8 else pick(0, 0.3)

    poses = Poses.t_pose(len(times))
    dip = -pick(0, 0.2) * (lift - _ease(times, push_at - pick(0.05, 0.25), push_s + 0.1))
    _bend_knees(poses, dip)
    if random.random() < 0.35:
        speed, since = pick(1.2, 2.6), times[:, None] - push_at + pick(-0.05, 0.15)
        poses.positions[..., 2] += np.maximum(speed * since - GRAVITY * since**2 / 2, 0)
    inward, cocked = Y * -1, unit(np.array([pick(0.3, 1), pick(-0.6, 0), pick(0, 1)]))
    for side, finish in (("right", top), ("left", guide)):
        wrist = low + (high - low) * lift + (finish - high) * push
        palm = np.broadcast_to(inward, wrist.shape)
        if finish is top:
            palm = palm + (cocked - palm) * lift
            palm = quat.rotate(quat.about(Y, flick[:, 0] * 2.0), palm)
        _put_arm(poses, side, wrist + (end - wrist) * lower, palm + (inward - palm) * lower)
    return ScriptedShot(Motion("scripted", times, poses), push_at + push_s / 2 + RELEASE_LAG_S)


def _ease(times: Floats, start: float, seconds: float) -> Floats:
    """(frames, 1) from 0 to 1 with the least jerk, as people reach."""
    u = ((times[:, None] - start) / seconds).clip(0, 1)
    eased: Floats = u**3 * (10 - 15 * u + 6 * u**2)
    return eased


def _bend_knees(poses: Poses, rise: Floats) -> None:
    planted = [rig.index(f"{side}_{joint}") for side in rig.SIDES for joint in ("foot", "toes")]
    feet = poses.positions[:, planted]
    poses.positions[..., 2] += np.minimum(rise, 0)
    poses.positions[:, planted] = feet
    for side in rig.SIDES:
        hip, ankle = poses.position(f"{side}_upper_leg"), poses.position(f"{side}_foot")
        poses.position(f"{side}_lower_leg")[:] = kinematics.two_bone(hip, ankle, X, _THIGH, _SHIN)[
            0
        ]


def _put_arm(poses: Poses, side: str, wrist: Floats, palm: Floats) -> None:
    mirror = (1, 1 if side == "left" else -1, 1)
    shoulder = poses.position(f"{side}_upper_arm")
    target = shoulder * (1, 0, 1) + wrist * mirror
    pole = np.array([0.2, 0.3, -1.0]) * mirror
    elbow, hand = kinematics.two_bone(shoulder, target, pole, _UPPER_ARM, _FOREARM)
    poses.position(f"{side}_lower_arm")[:], poses.position(f"{side}_hand")[:] = elbow, hand
    poses.rotation(f"{side}_hand")[:] = quat.between(-Z, palm * mirror)
