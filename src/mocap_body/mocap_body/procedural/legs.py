"""Legs from the hips to the footsteps: each foot rolls from heel to toe, each knee is a hinge."""

import numpy as np

from mocap_body.curves import clamp, ramp, soft_limit, spring
from mocap_body.method import State, Tracking
from mocap_body.procedural.gait import MID_FOOT, Feet
from mocap_body.procedural.geometry import (
    bone_length,
    flat,
    from_axes,
    heading,
    oriented,
    pair,
    raised,
)
from mocap_body.procedural.torso import Trunk
from mocap_core import kinematics, quat, rig
from mocap_core.arrays import Floats, Y, cross, length, unit
from mocap_core.poses import Poses

MEMORY = np.dtype([("pitch", float, 2), ("pitch_speed", float, 2), ("new", bool)])

THIGH, SHIN = bone_length("left_lower_leg"), bone_length("left_foot")
LEG = THIGH + SHIN
EASE_FROM, STRAIGHTEST = 0.992 * LEG, 0.9997 * LEG
"""A knee snaps as it straightens, so over this last stretch the heel rises instead."""

# Points of a foot seen from the side, as (forward + i up) from the sole under the ankle.
_REST = Poses.t_pose()
ANKLE = 1j * _REST.position("left_foot")[2]
BALL = complex(*_REST.position("left_toes")[::2])
HEEL = -0.05
TOE_LENGTH = 0.07

# Pitch is positive with the heel up.
ANKLE_BEND = np.radians(28)  # A shin that leans further than this takes the heel with it
WALKING_ANKLE_BEND = np.radians(10)
STEEPEST = np.radians(62)
HEEL_STRIKE = np.radians(-20)
_SOCKETS = rig.REST_OFFSETS[pair("upper_leg")]


def start(state: State) -> None:
    state["new"] = True


def pose(state: State, tracking: Tracking, trunk: Trunk, feet: Feet) -> Floats:
    """(players, 2, 4, 4) rotations of each thigh, shin, foot and toes."""
    scale, forward = tracking.scale[:, None], heading(feet.yaw)
    sockets = quat.rotate(trunk.rotations[:, :1], _SOCKETS)
    # Each hip socket as its own foot sees it, in an average adult's metres.
    over = (flat(trunk.hips)[:, None] - feet.spot) / scale + flat(sockets)
    over = over / forward + MID_FOOT
    height = (trunk.hips[:, 2:] - feet.floor - feet.lift) / scale + sockets[..., 2]
    hip, aside = over.real + 1j * height, over.imag

    dt = np.where(state["new"], 10.0, tracking.dt)[:, None]
    state["new"] = False
    pitch = spring(state["pitch"], state["pitch_speed"], _roll(hip, aside, feet), 0.035, dt)
    pitch = _reach(pitch, hip, aside)

    to_ankle = _ankle(pitch) - hip
    to_ankle = raised((to_ankle.real - 1j * aside) * forward, to_ankle.imag)
    reach = length(to_ankle)
    to_ankle *= clamp(reach, 0.15, STRAIGHTEST) / np.maximum(reach, 1e-9)

    # The knee's axis lies across the foot and the pelvis; unlike a pole, it holds in a deep squat.
    across = raised(1j * forward, 0) + 0.5 * quat.rotate(trunk.rotations[:, :1], Y)
    ahead = unit(cross(to_ankle, across))
    knee, ankle = kinematics.two_bone(np.zeros(3), to_ankle, ahead, THIGH, SHIN)
    hinge = unit(cross(ahead, to_ankle))
    bones = from_axes(hinge[:, :, None], unit(np.stack([-knee, knee - ankle], axis=2)))

    # Toes stay level on the ground, and line up with the foot as it leaves.
    toes = np.minimum(pitch, np.maximum(pitch, 0) * ramp(feet.lift / scale, 0, 1.5 * TOE_LENGTH))
    foot = oriented(feet.yaw[..., None], forward[..., None] * np.stack([pitch, toes], axis=-1))
    return np.concatenate([bones, foot], axis=2)


def _ankle(pitch: Floats) -> Floats:
    """Where the ankle is when the foot rocks on its ball or its heel."""
    pivot = np.where(pitch > 0, BALL, HEEL)
    ankle: Floats = pivot + (ANKLE - pivot) * heading(-pitch)
    return ankle


def _roll(hip: Floats, aside: Floats, feet: Feet) -> Floats:
    """The pitch that each foot would like, from how its shin leans."""
    leg = hip - ANKLE
    slant = np.arctan2(leg.real, leg.imag)
    shin = slant + np.arccos(np.minimum(np.hypot(np.abs(leg), aside) / LEG, 1))
    striding = ramp(feet.advance, 0.1, 0.9)[:, None]

    bend = ANKLE_BEND + (WALKING_ANKLE_BEND - ANKLE_BEND) * striding * ramp(slant, 0.0, 0.3)
    push_off = striding * ramp(slant, 0.15, 0.55) * np.radians(30)
    planted = np.maximum(shin - bend, 0) + push_off
    planted += HEEL_STRIKE * striding * ramp(slant, -0.2, -0.36)

    hanging = shin * (0.3 + 0.7 * striding) + striding * np.radians(14) * (1 - feet.progress)
    hanging += (
        (HEEL_STRIKE * striding - hanging)
        * ramp(feet.progress, 0.6, 0.95)
        * striding
        * ramp(slant, -0.05, -0.25)
    )
    free = ramp(feet.progress, 0.0, 0.2) * (1 - ramp(feet.progress, 0.7, 1.0) * (1 - striding))
    roll: Floats = clamp(planted + (hanging - planted) * free, HEEL_STRIKE, STEEPEST + free * 0.6)
    return roll


def _reach(pitch: Floats, hip: Floats, aside: Floats) -> Floats:
    """`pitch`, with the heel raised as far as it takes for the leg to reach."""
    span = np.hypot(np.abs(hip - _ankle(pitch)), aside)
    wanted = soft_limit(span, EASE_FROM, STRAIGHTEST)
    # The triangle of the hip, the ball of the foot and the ankle.
    to_hip, instep = hip - BALL, ANKLE - BALL
    cosine = (np.abs(to_hip) ** 2 + abs(instep) ** 2 + aside**2 - wanted**2) / (
        2 * abs(instep) * np.maximum(np.abs(to_hip), 1e-9)
    )
    needed = np.angle(instep) - np.angle(to_hip) - np.arccos(clamp(cosine, -1, 0.97))
    extra = clamp(needed - pitch, 0, np.maximum(STEEPEST - pitch, 0)) * (span > EASE_FROM)
    # A foot out in front comes down on its heel; it does not feel for the ground with its toes.
    raised_heel: Floats = pitch + extra * ramp(hip.real, -0.18, -0.04) * ramp(pitch, -0.1, 0.0)
    return raised_heel
