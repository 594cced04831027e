"""Where the ankles must go: held, on the ground, along its slope and within the legs' reach."""

import numpy as np

from mocap_body.curves import Values, clamp, follow, ramp, soft_limit
from mocap_body.finish import locking
from mocap_body.geometry import flat, heading, raised, shorten, span
from mocap_body.limbs import LEGS
from mocap_body.method import State, Tracking
from mocap_core import quat, rig
from mocap_core.arrays import Bools, Floats, Y, Z, cross, dot, length, unit
from mocap_core.poses import Poses

MEMORY = np.dtype(
    [
        ("lock", locking.MEMORY),
        ("toes", complex, 2),
        ("ground", float, 2),  # Its height under them
        ("slope", complex, 2),  # Its gradient
    ],
    align=True,
)

TOE_HEIGHT, ANKLE_HEIGHT = 0.02, 0.045
"""The least that these joints stand above the ground, in metres for an average adult."""
STEEPEST = np.tan(np.radians(35))
GROUND_LAG_S = 0.04  # Eases a foot over the edge of a stair
EASY_REACH, FULL_REACH = 0.98, 0.998  # Shares of the leg's length; between them the heel rises
MOST_HEEL_RAISE = np.radians(45)
MOST_HOVER = 0.04

_HIPS, _ANKLES, _TOES = map(rig.pair, ("upper_leg", "foot", "toes"))
_PROBES = np.array([0.0, -0.16, -0.08 + 0.05j, -0.08 - 0.05j])
"""The ball, the heel and both edges of a foot, as forward + i left from the ball."""


def place(
    state: State,
    tracking: Tracking,
    body: Poses,
    offsets: Floats,
    contacts: Floats,
    floor: Floats,
    new: Bools,
) -> Floats:
    """Turns the feet and toes of `body`, and returns the (players, 2, 3) ankles."""
    scale, toes = tracking.scale[:, None], body.positions[:, _TOES]
    heel: Floats = body.positions[:, _ANKLES] - toes
    lowest = np.maximum(TOE_HEIGHT * scale, ANKLE_HEIGHT * scale - heel[..., 2])
    clearance = np.maximum(toes[..., 2] - floor[:, None] - lowest, 0)
    yaw, facing = quat.yaw(body.rotations[:, _ANKLES]), quat.yaw(body.rotations[:, :1])
    over = flat(body.positions[:, :1])
    rough = locking.RoughFeet(flat(toes), yaw, clearance / scale, contacts, over, facing)
    lock = locking.hold(state["lock"], rough, scale, tracking.dt[:, None], new)
    spot = rough.toes + lock.gap * scale
    clearance = clearance * (1 - lock.grip) + lock.lift * scale

    turn = quat.about(Z, lock.twist)
    under_toes, least = _survey(state, tracking, spot, heading(yaw + lock.twist), new)
    if state["slope"].any():
        slope = state["slope"] * ramp(clearance, 0.2 * scale, 0.05 * scale)
        turn = quat.multiply(quat.between(Z, raised(-slope, 1.0)), turn)
    heel = quat.rotate(turn, heel)
    above_ground = np.maximum(under_toes + lowest + clearance, least + TOE_HEIGHT * scale / 2)
    toes = raised(spot, above_ground)

    foot = quat.multiply(turn, body.rotations[:, _ANKLES])
    body.rotations[:, _TOES] = quat.multiply(turn, _pressed(body.rotations[:, _TOES], lock.grip))
    thigh, shin = np.moveaxis(length(offsets[:, LEGS.joints[:, 1:]])[..., 0], -1, 0)
    hips, leg = body.positions[:, _HIPS], thigh + shin

    # A leg that cannot reach first raises its heel, then lets the foot hover, and only then drags.
    to_hip = hips - toes - heel
    reach = length(to_hip)[..., 0]
    easy = soft_limit(reach, EASY_REACH * leg, FULL_REACH * leg)
    axis = quat.rotate(foot, Y)
    lever = np.maximum(dot(cross(axis, heel), unit(to_hip))[..., 0], 0)
    angle = (reach - easy) * lever / (lever**2 + (0.04 * scale) ** 2) * lock.grip
    pitch = quat.about(axis, soft_limit(angle, MOST_HEEL_RAISE / 2, MOST_HEEL_RAISE))
    body.rotations[:, _ANKLES] = quat.multiply(pitch, foot)
    to_ankle = toes + quat.rotate(pitch, heel) - hips
    along, drop = flat(to_ankle), -to_ankle[..., 2]
    deepest = np.sqrt(np.maximum(easy**2 - np.abs(along) ** 2, 0))
    drop -= clamp(drop - deepest, 0.0, MOST_HOVER * scale)

    # A knee folds only so far. The foot then gives way along the ground, not through it.
    nearest = np.sqrt(np.maximum(span(thigh, shin, LEGS.most_bend) ** 2 - drop**2, 0))
    along = np.where(np.abs(along) < nearest, nearest * heading(np.angle(along)), along)
    longest = np.maximum(easy, EASY_REACH * leg)
    within = np.minimum(longest / np.hypot(np.abs(along), drop), 1)
    ankles: Floats = hips + raised(along * within, -drop * within)
    return ankles


def _pressed(toes: Floats, grip: Floats) -> Floats:
    """Planted toes lie flat. Without its x and y, a quaternion is a turn about z."""
    pressed = toes.copy()
    pressed[..., :2] *= 1 - 0.999 * grip[..., None]
    return unit(pressed)


def _survey(
    state: State, tracking: Tracking, toes: Values, ahead: Values, new: Bools
) -> tuple[Floats, Floats]:
    """The ground's height under the toes: eased, and as it is. Its slope goes into `state`."""
    size = tracking.scale[:, None]
    probes = toes[..., None] + (ahead * size)[..., None] * _PROBES
    heights = tracking.ground(np.stack([probes.real, probes.imag], axis=-1))
    ball, heel, left, right = np.moveaxis(heights, -1, 0)
    forward = (ball - heel) / (-_PROBES[1].real * size)
    sideways = (left - right) / (2 * _PROBES[2].imag * size)
    # What is too steep to stand on is a stair's edge, and the foot rests level on the higher tread.
    gradient = (forward + 1j * sideways) * ahead
    slope = shorten(gradient, STEEPEST) * ramp(np.abs(gradient), 1.2 * STEEPEST, STEEPEST)
    rest = np.maximum(ball, heel - (slope / ahead).real * _PROBES[1].real * size)

    dt = np.where(new, np.inf, tracking.dt)[:, None]
    # Only what the slope does not explain is eased, or a foot would sink after it had landed.
    state["ground"] += (np.conj(slope) * (toes - state["toes"])).real
    state["toes"] = toes
    follow(state["slope"], slope, GROUND_LAG_S, dt)
    return follow(state["ground"], rest, GROUND_LAG_S, dt), rest
