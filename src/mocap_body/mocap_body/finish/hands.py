"""Where the wrists must go, and shoulders that help them get there."""

import numpy as np

from mocap_body.curves import ramp, soft_limit
from mocap_body.limbs import ARMS
from mocap_body.method import State, Tracking
from mocap_core import quat, rig
from mocap_core.arrays import TINY, Bools, Floats, cross, dot, length, unit
from mocap_core.poses import Poses

MEMORY = np.dtype(
    [
        ("tracked", bool, 2),
        ("since_s", float, 2),  # Since the hand was lost or found
        ("chest", float, 7),  # The last poses of the upper chest and the hands, in the world
        ("hands", float, (2, 7)),
        ("held", float, (2, 7)),  # In the chest's frame, at that moment
        ("shift", float, (2, 3)),  # From its target to there; it fades
        ("turn", float, (2, 3)),
    ],
    align=True,
)

DROP_S = 0.9  # Slow, so that a hand lost for a few frames hardly moves
RETURN_S = 0.25
EASY_REACH = 0.96  # Share of the arm's length beyond which the shoulder follows the hand
MOST_SHRUG = np.radians(45)
SOFT_ELBOW = 0.006  # An elbow snaps over the last millimetres of its reach, so those are eased

_CHEST = rig.index("upper_chest")
_COLLARS, _SHOULDERS, _HANDS = map(rig.pair, ("shoulder", "upper_arm", "hand"))


def place(state: State, tracking: Tracking, body: Poses, offsets: Floats, new: Bools) -> Floats:
    """Turns the collar bones and hands of `body`, and returns the (players, 2, 3) wrists."""
    hands = _targets(state, tracking, body, new)
    wrists, body.rotations[:, _HANDS] = hands[..., :3], hands[..., 3:]

    arm = length(offsets[:, ARMS.joints[:, 1:]]).sum(axis=2)
    roots = body.positions[:, _COLLARS]
    collar = body.positions[:, _SHOULDERS] - roots
    # Twice, because a large shrug gains less reach than its first degree promises.
    shrug = _shrug(collar, wrists - roots, arm)
    shrug += _shrug(quat.rotate(quat.from_rotvec(shrug), collar), wrists - roots, arm)
    turn = quat.from_rotvec(unit(shrug) * soft_limit(length(shrug), MOST_SHRUG / 2, MOST_SHRUG))
    body.rotations[:, _COLLARS] = quat.multiply(turn, body.rotations[:, _COLLARS])
    body.positions[:, _SHOULDERS] = shoulders = roots + quat.rotate(turn, collar)

    to_wrist = wrists - shoulders
    eased: Floats = shoulders + unit(to_wrist) * soft_limit(length(to_wrist), arm - SOFT_ELBOW, arm)
    return eased


def _shrug(collar: Floats, to_wrist: Floats, arm: Floats) -> Floats:
    """The rotation vector that brings the collar bone's tip within an easy reach of the wrist."""
    reach = length(to_wrist - collar) + TINY
    excess = reach - soft_limit(reach, EASY_REACH * arm, arm - SOFT_ELBOW)
    lever = cross(collar, to_wrist) / reach
    turn: Floats = lever * excess / (dot(lever, lever) + 0.2 * dot(collar, collar))
    return turn


def _targets(state: State, tracking: Tracking, body: Poses, new: Bools) -> Floats:
    """(players, 2, 7) each hand's tracker, or the rough hand, with no jump between them."""
    tracked = tracking.trackers.confidences[:, _HANDS] > rig.LOST
    hands = np.where(tracked[..., None], _joined(tracking.trackers, _HANDS), _joined(body, _HANDS))
    chest = _joined(body, [_CHEST])
    state["tracked"][new], state["since_s"][new] = tracked[new], DROP_S

    changed = tracked != state["tracked"]
    if changed.any():
        state["held"][changed] = _seen_from(state["chest"][:, None], state["hands"])[changed]
        state["since_s"][changed] = 0
    state["since_s"] += tracking.dt[:, None]
    fading = ramp(state["since_s"], np.where(tracked, RETURN_S, DROP_S), 0.0)[..., None]
    if fading.any():
        # A found hand moves with its tracker at once. A lost one lets go of where it was held.
        target, aiming = _seen_from(chest, hands), changed | ~tracked
        turn = quat.to_rotvec(quat.multiply(state["held"][..., 3:], quat.inverse(target[..., 3:])))
        state["shift"][aiming] = (state["held"] - target)[aiming, :3]
        state["turn"][aiming] = _same_way_round(turn, state["turn"] * ~changed[..., None])[aiming]
        hands[..., :3] += quat.rotate(chest[..., 3:], state["shift"] * fading)
        residue = quat.from_rotvec(quat.rotate(chest[..., 3:], state["turn"] * fading))
        hands[..., 3:] = quat.multiply(residue, hands[..., 3:])
    state["tracked"], state["chest"], state["hands"] = tracked, chest[:, 0], hands
    return hands


def _same_way_round(turn: Floats, before: Floats) -> Floats:
    """Past a half turn, the short way round changes sides. A fading turn must not."""
    other = turn - 2 * np.pi * unit(turn)
    return np.where(length(other - before) < length(turn - before), other, turn)


def _joined(poses: Poses, joints: list[int]) -> Floats:
    return np.concatenate([poses.positions[:, joints], poses.rotations[:, joints]], axis=-1)


def _seen_from(frame: Floats, pose: Floats) -> Floats:
    back = quat.inverse(frame[..., 3:])
    position = quat.rotate(back, pose[..., :3] - frame[..., :3])
    return np.concatenate([position, quat.multiply(back, pose[..., 3:])], axis=-1)
