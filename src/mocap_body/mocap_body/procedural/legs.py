"""Legs from the hips to the footsteps: each foot rolls from heel to toe, each knee is a hinge."""

import numpy as np

from mocap_body.curves import Values, clamp, mix, ramp, soft_limit, spring
from mocap_body.geometry import (
    MOST_KNEE_BEND,
    bone_length,
    flat,
    from_axes,
    heading,
    oriented,
    raised,
    shorten,
    span,
)
from mocap_body.method import State, Tracking
from mocap_body.procedural.gait import HALF_SOLE, Feet
from mocap_body.procedural.torso import Trunk
from mocap_core import kinematics, quat, rig
from mocap_core.arrays import Floats, Y, cross, unit
from mocap_core.poses import Poses

MEMORY = np.dtype([("pitch", float, 2), ("pitch_speed", float, 2)])

THIGH, SHIN = bone_length("left_lower_leg"), bone_length("left_foot")
LEG = THIGH + SHIN
EASE_FROM, STRAIGHTEST = 0.992 * LEG, 0.9997 * LEG
"""A knee snaps as it straightens, so over this last stretch the heel rises instead."""

SWING_EASE = 0.06  # The same stretch, in mid-swing
TIGHTEST_FOLD = span(THIGH, SHIN, MOST_KNEE_BEND)
LEAST_DANGLE = 0.35  # A foot is not lifted closer to the hip than this
WIDEST_SPLAY = 0.75 * LEG

# Points of a foot seen from the side, as (forward + i up) from the sole under the ankle.
_REST = Poses.t_pose()
ANKLE = 1j * _REST.position("left_foot")[2]
BALL = complex(*_REST.position("left_toes")[::2])
MID_FOOT = BALL.real - HALF_SOLE
HEEL = MID_FOOT - HALF_SOLE
TOES_FREE = 0.25  # The height at which they have lined up with the foot

# Pitch is positive with the heel up.
ANKLE_BEND = np.radians(28)  # A shin that leans further than this takes the heel with it
WALKING_ANKLE_BEND = np.radians(10)
STEEPEST = np.radians(62)
POINTED = np.radians(42)  # In a jump
HEEL_STRIKE = np.radians(-20)
PUSH_OFF = np.radians(30)
DROOP = np.radians(14)
ROLL_LAG_S = 0.035
_SOCKETS = rig.REST_OFFSETS[rig.pair("upper_leg")]


def pose(state: State, tracking: Tracking, trunk: Trunk, feet: Feet) -> Floats:
    """(players, 2, 4, 4) rotations of each thigh, shin, foot and toes."""
    scale, forward = tracking.scale[:, None], heading(feet.yaw)
    sockets = quat.rotate(trunk.rotations[:, :1], _SOCKETS)
    sockets += (trunk.hips[:, None] - raised(feet.spot, feet.floor)) / scale[..., None]
    pelvis = quat.rotate(trunk.rotations[:, :1], Y)
    # On a slope, each leg is solved as if the ground under it were level, and then tipped back.
    if sloping := feet.slope.any():
        tilt = oriented(0 * feet.yaw, -heading(np.angle(feet.slope)) * np.arctan(abs(feet.slope)))
        sockets, pelvis = (quat.rotate(quat.inverse(tilt), each) for each in (sockets, pelvis))
    # Each hip socket as its own foot sees it, in an average adult's metres.
    over, height = flat(sockets) / forward + MID_FOOT, sockets[..., 2]
    lift = np.minimum(feet.lift / scale, np.maximum(height - LEAST_DANGLE, 0))
    height -= lift
    hip, aside = over.real + 1j * height, over.imag

    # Reach is allowed for twice: before smoothing so that it lets go gently, and after to be exact.
    pitch = _reach(_roll(hip, aside, feet), hip, aside)
    pitch = spring(state["pitch"], state["pitch_speed"], pitch, ROLL_LAG_S, tracking.dt[:, None])
    pitch = _reach(pitch, hip, aside)

    wanted = _ankle(pitch) - hip
    to_ankle = _within_reach((wanted.real - 1j * aside) * forward, wanted.imag, feet.progress)

    # The knee's axis lies across the foot and the pelvis; unlike a pole, it holds in a deep squat.
    across = raised(1j * forward, 0) + 0.5 * pelvis
    ahead = unit(cross(to_ankle, across))
    knee, ankle = kinematics.two_bone(np.zeros(3), to_ankle, ahead, THIGH, SHIN)
    hinge = unit(cross(ahead, to_ankle))
    bones = from_axes(hinge[:, :, None], unit(np.stack([-knee, knee - ankle], axis=2)))

    # Toes stay level on the ground, and line up with the foot as it leaves.
    toes = np.minimum(pitch, np.maximum(pitch, 0) * ramp(lift, 0, TOES_FREE))
    foot = oriented(feet.yaw[..., None], forward[..., None] * np.stack([pitch, toes], axis=-1))
    legs = np.concatenate([bones, foot], axis=2)
    return quat.multiply(tilt[:, :, None], legs) if sloping else legs


def _within_reach(out: Values, up: Floats, progress: Floats) -> Floats:
    """From the hip to the ankle. A foot out of reach rises straight up: it never skids."""
    # In the air nothing holds the foot, so the knee can ease into its stop much sooner.
    loose, up = np.sin(np.pi * progress), np.minimum(up, 0)
    room = np.sqrt(np.maximum(TIGHTEST_FOLD**2 - up**2, 0))
    out = heading(np.angle(out)) * np.maximum(np.abs(out), room)
    reach = soft_limit(
        np.hypot(np.abs(out), up),
        STRAIGHTEST - 1e-4 - SWING_EASE * loose,
        STRAIGHTEST - 0.002 * loose,
    )
    out = shorten(out, np.minimum(reach, WIDEST_SPLAY))
    return raised(out, -np.sqrt(np.maximum(reach**2 - np.abs(out) ** 2, 0)))


def _ankle(pitch: Floats) -> Values:
    """Where the ankle is when the foot rocks on its ball or its heel."""
    pivot = np.where(pitch > 0, BALL, HEEL)
    ankle: Values = pivot + (ANKLE - pivot) * heading(-pitch)
    return ankle


def _roll(hip: Values, aside: Floats, feet: Feet) -> Floats:
    """The pitch that each foot would like, from how its shin leans."""
    leg = hip - ANKLE
    slant = np.arctan2(leg.real, leg.imag)
    shin = slant + np.arccos(np.minimum(np.hypot(np.abs(leg), aside) / LEG, 1))
    striding = ramp(feet.advance, 0.1, 0.9)[:, None]

    # On the ground: heel first, then flat, then up on the ball as the body passes over.
    bend = mix(ANKLE_BEND, WALKING_ANKLE_BEND, striding * ramp(slant, 0.0, 0.3))
    rocking = HEEL_STRIKE * ramp(slant, -0.2, -0.36) + PUSH_OFF * ramp(slant, 0.15, 0.55)
    planted = np.maximum(shin - bend, 0) + striding * rocking

    # In a stride the foot hangs square to the shin, then presents its heel. A shuffle stays flat.
    t = feet.progress
    hanging = mix(0.3 * shin, shin + DROOP * (1 - t), striding)
    presenting = striding * ramp(t, 0.6, 0.95) * ramp(slant, -0.05, -0.25)
    hanging = mix(hanging, HEEL_STRIKE * striding, presenting)
    free = ramp(t, 0.0, 0.2) * mix(ramp(t, 1.0, 0.7), 1.0, striding)

    pitch = mix(mix(planted, hanging, free), POINTED, ramp(feet.clearance, 0.0, 0.06)[:, None])
    roll: Floats = clamp(pitch, HEEL_STRIKE, STEEPEST + free * 0.6)
    return roll


def _reach(pitch: Floats, hip: Values, aside: Floats) -> Floats:
    """`pitch`, with the heel raised as far as it takes for the leg to reach."""
    gap = np.hypot(np.abs(hip - _ankle(pitch)), aside)
    wanted = soft_limit(gap, EASE_FROM, STRAIGHTEST)
    # The triangle of the hip, the ball of the foot and the ankle.
    to_hip, instep = hip - BALL, ANKLE - BALL
    cosine = (np.abs(to_hip) ** 2 + abs(instep) ** 2 + aside**2 - wanted**2) / (
        2 * abs(instep) * np.maximum(np.abs(to_hip), 1e-9)
    )
    needed = np.angle(instep) - np.angle(to_hip) - np.arccos(clamp(cosine, -1, 0.97))
    extra = clamp(needed - pitch, 0, np.maximum(STEEPEST - pitch, 0)) * (gap > EASE_FROM)
    # A foot out in front comes down on its heel; it does not feel for the ground with its toes.
    raised_heel: Floats = pitch + extra * ramp(hip.real, -0.18, -0.04) * ramp(pitch, -0.1, 0.0)
    return raised_heel
