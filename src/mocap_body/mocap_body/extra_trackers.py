"""Trackers beyond the head and hands, obeyed in one step that follows any method."""

import numpy as np

from mocap_body import limbs
from mocap_body.batching import put
from mocap_body.curves import clamp, mix, ramp, soft_limit
from mocap_body.limbs import ARMS, LEGS
from mocap_body.method import State, Tracking
from mocap_core import kinematics, quat, rig
from mocap_core.arrays import Bools, Floats, X, Y, Z, cross, length, unit
from mocap_core.poses import Poses

_HIPS, _SPINE, _CHEST, _UPPER_CHEST, _NECK, _HEAD = range(6)
_COLLARS, _HANDS, _FEET, _TOES = map(rig.pair, ("shoulder", "hand", "foot", "toes"))
OBEYED = [_HIPS, _CHEST, _UPPER_CHEST, *rig.pair("lower_arm"), *rig.pair("lower_leg"), *_FEET]
_WAIST, _CHESTS, _ELBOWS, _KNEES, _ANKLES = 0, slice(1, 3), slice(3, 5), slice(5, 7), slice(7, 9)

# A correction is a shift, a turn as a rotation vector, and a weight that is 1 while tracked.
_SHIFT, _TURN, _WEIGHT = slice(0, 3), slice(3, 6), slice(6, 7)
MEMORY = np.dtype(
    [
        ("used", bool),  # Whether this player has ever worn one
        ("tracked", bool, len(OBEYED)),
        ("since_s", float, len(OBEYED)),  # Since each was lost or found
        ("correction", float, (len(OBEYED), 7)),
        ("residue", float, (len(OBEYED), 7)),  # Of the correction at that moment; it fades
        ("fitted", bool),  # Whether a waist tracker has set the proportions
        ("stretch", float, 2),  # Of the spine and the legs, as a share of their average lengths
        ("stretch_goal", float, 2),
    ]
)

FIND_S, LOSE_S = 0.25, 0.6
ON_TRACKER = 0.01
MOST_STRETCH = 0.25
GROWTH, GLIDE = 0.3, 1.0  # Shares of a length each second. A glitch is over before it grows much
SHORTEST_SPINE = 0.6  # Share of its length, fully bent
# The share of each tracker's turn that the hips, spine, chest, upper chest and neck take.
WAIST_SHARES = np.array([1.0, 0.7, 0.35, 0.1, 0.0])[:, None]
CHEST_SHARES = np.array([0.5, 0.8, 1.0, 1.0, 0.5])[:, None]

_BACK = slice(_SPINE + 1, _HEAD + 1)  # The bones from `spine` to `head`
_BACK_LENGTH = float(rig.REST_OFFSETS[_BACK, 2].sum())
_LEG_LENGTH = float(-rig.REST_OFFSETS[LEGS.joints[0, 1:], 2].sum())


def obey(state: State, tracking: Tracking, bodies: Poses, new: Bools) -> None:
    """Corrects `bodies` in place. Players who are `new` start on their trackers."""
    state["used"] |= (tracking.trackers.confidences[:, OBEYED] > rig.LOST).any(axis=1)
    if (who := np.flatnonzero(state["used"])).size:
        some = state[who]
        put(bodies, who, _obey(some, tracking.of(who), bodies[who], new[who]))
        state[who] = some


def refit(state: State, who: Bools) -> None:
    """Has their proportions measured again."""
    state["fitted"][who], state["stretch_goal"][who] = False, 0


def _obey(state: State, tracking: Tracking, bodies: Poses, new: Bools) -> Poses:
    correction = _corrections(state, tracking, bodies, new)
    targets = bodies.positions[:, OBEYED] + correction[..., _SHIFT]
    turns, weights = correction[..., _TURN], correction[..., _WEIGHT]
    offsets = _fit(state, tracking, bodies, new)
    rotations = bodies.rotations.copy()

    _turn_spine(rotations, turns, weights)
    hung = _hang(bodies, rotations, offsets)
    hips = mix(hung[:, _HIPS] + _pull(hung, offsets, targets), targets[:, 0], weights[:, _WAIST])
    _bend_spine(rotations, offsets, bodies.position("head") - hips, weights[:, _WAIST])
    _reach_hands(bodies, rotations, offsets, targets, weights)
    _reach_feet(tracking, bodies, rotations, offsets, targets, correction)

    positions, given = _hang(bodies, rotations, offsets), tracking.trackers
    on_tracker = length(positions - given.positions)[..., 0] < ON_TRACKER
    confidences = np.where(
        on_tracker & (given.confidences > rig.LOST), given.confidences, rig.INFERRED
    )
    return Poses(positions, rotations, confidences)


def _corrections(state: State, tracking: Tracking, bodies: Poses, new: Bools) -> Floats:
    """From the method's pose to each tracker's. It eases in and out as they are found and lost."""
    given = tracking.trackers
    tracked = given.confidences[:, OBEYED] > rig.LOST
    turn = quat.multiply(given.rotations[:, OBEYED], quat.inverse(bodies.rotations[:, OBEYED]))
    shift = given.positions[:, OBEYED] - bodies.positions[:, OBEYED]
    wanted = np.concatenate([shift, quat.to_rotvec(turn), np.ones_like(shift[..., :1])], axis=-1)
    wanted *= tracked[..., None]
    changed = tracked != state["tracked"]
    state["residue"][changed] = (state["correction"] - wanted)[changed]
    state["residue"][new] = 0
    state["since_s"] = state["since_s"] * ~changed + tracking.dt[:, None]
    state["tracked"] = tracked
    fading = ramp(state["since_s"], np.where(tracked, FIND_S, LOSE_S), 0.0)
    correction: Floats = wanted + state["residue"] * fading[..., None]
    state["correction"] = correction
    return correction


def _fit(state: State, tracking: Tracking, bodies: Poses, new: Bools) -> Floats:
    """Bones that can reach the trackers, since few people have average proportions."""
    offsets, given, goal = bodies.offsets(), tracking.trackers, state["stretch_goal"]
    waist = state["tracked"][:, _WAIST]
    hips = np.where(waist[:, None], given.position("hips"), bodies.position("hips"))
    pelvis = np.where(waist[:, None], given.rotation("hips"), bodies.rotation("hips"))
    roots = hips[:, None] + quat.rotate(pelvis[:, None], offsets[:, [_SPINE, *LEGS.joints[:, 0]]])
    spans = length(given.positions[:, [_HEAD, *_FEET]] - roots)[..., 0]
    lengths = length(offsets)[..., 0]

    # A waist tracker shares out the standing height between the back and the legs.
    first = waist & ~state["fitted"]
    posed = length(bodies.position("head") - bodies.position("spine"))[:, 0]
    back = clamp(spans[:, 0] / posed - 1, -MOST_STRETCH, MOST_STRETCH)
    goal[first] = back[first, None] * (1, -_BACK_LENGTH / _LEG_LENGTH)
    state["fitted"] |= waist

    # From then on a part grows while it falls short. It never shrinks.
    legs = (spans[:, 1:] * state["tracked"][:, _ANKLES]).max(axis=1)
    leg_length = lengths[:, LEGS.joints[0, 1:]].sum(axis=1)
    needed = np.stack([spans[:, 0] * waist / lengths[:, _BACK].sum(axis=1), legs / leg_length], 1)
    credible = needed - 1 < MOST_STRETCH * np.where(waist, 1, 0.3)[:, None]
    dt = np.where(new, np.inf, tracking.dt)[:, None]
    goal += clamp(needed - 1 - goal, 0, GROWTH * dt) * credible
    state["stretch"] += clamp(goal - state["stretch"], -GLIDE * dt, GLIDE * dt)
    offsets[:, _BACK] *= 1 + state["stretch"][:, :1, None]
    offsets[:, LEGS.joints[:, 1:].ravel()] *= 1 + state["stretch"][:, 1:, None]
    return offsets


def _hang(bodies: Poses, rotations: Floats, offsets: Floats) -> Floats:
    """The joints' positions, with the head where it was."""
    positions = kinematics.forward(np.zeros(3), rotations, offsets)
    return positions + (bodies.position("head") - positions[:, _HEAD])[:, None]


def _pull(positions: Floats, offsets: Floats, targets: Floats) -> Floats:
    """How far feet that are out of reach would drag the hips over the ground."""
    to_feet = targets[:, _ANKLES] - positions[:, LEGS.joints[:, 0]]
    excess = np.maximum(length(to_feet) - length(offsets[:, LEGS.joints[:, 1:]]).sum(axis=2), 0)
    pull: Floats = (unit(to_feet) * excess).sum(axis=1) * (2, 2, 0)
    return pull


def _turn_spine(rotations: Floats, turns: Floats, weights: Floats) -> None:
    worn = weights[:, _CHESTS].sum(axis=1, keepdims=True)
    chest = turns[:, _CHESTS].sum(axis=1, keepdims=True) / np.maximum(worn, 1)
    waist, belted = turns[:, :1], weights[:, :1]
    turn = waist * WAIST_SHARES + chest * CHEST_SHARES * (1 - belted * WAIST_SHARES)
    turn -= waist * WAIST_SHARES * np.minimum(worn, 1) * (CHEST_SHARES == 1)
    rotations[:, :_HEAD] = quat.multiply(quat.from_rotvec(turn), rotations[:, :_HEAD])


def _bend_spine(rotations: Floats, offsets: Floats, to_head: Floats, weight: Floats) -> None:
    """Spans the gap from the hips to the head with two links, which meet at the upper chest."""
    bones = quat.rotate(rotations[:, :_HEAD], offsets[:, _SPINE : _HEAD + 1])
    links = bones[:, 1:].reshape(-1, 2, 2, 3).sum(axis=2)
    lower, upper = np.moveaxis(length(links), 1, 0)
    gap, posed, full = to_head - bones[:, 0], links.sum(axis=1), lower + upper
    # The last millimetres are let go: they would straighten the back with a snap.
    wanted = soft_limit(np.maximum(length(gap), SHORTEST_SPINE * full), 0.99 * full, full)
    swing = quat.between(posed, gap)
    rounded = links[:, 0] - 0.03 * weight * quat.rotate(rotations[:, _CHEST], X)
    middle, end = kinematics.two_bone(
        np.zeros(3),
        quat.rotate(swing, unit(posed)) * mix(length(posed), wanted, weight),
        quat.rotate(swing, rounded),
        lower[:, 0],
        upper[:, 0],
    )
    turns = quat.between(links, np.stack([middle, end - middle], axis=1))
    rotations[:, _SPINE:_HEAD] = quat.multiply(turns.repeat(2, axis=1), rotations[:, _SPINE:_HEAD])


def _reach_hands(
    bodies: Poses, rotations: Floats, offsets: Floats, targets: Floats, weights: Floats
) -> None:
    """Puts the hands back where the method had them, from shoulders that have moved."""
    chest = quat.multiply(rotations[:, _UPPER_CHEST], quat.inverse(bodies.rotation("upper_chest")))
    collars = quat.multiply(chest[:, None], rotations[:, _COLLARS])
    roots = _hang(bodies, rotations, offsets)[:, _COLLARS]
    arm = length(offsets[:, ARMS.joints[:, 1:]]).sum(axis=2)
    for _ in range(3):  # A shoulder goes after a hand that is out of reach
        collar = quat.rotate(collars, offsets[:, ARMS.joints[:, 0]])
        to_hands = bodies.positions[:, _HANDS] - roots - collar
        shift = unit(to_hands) * clamp(length(to_hands) - arm, 0, 0.03)
        collars = quat.multiply(quat.between(collar, collar + shift), collars)
    rotations[:, _COLLARS] = collars
    shoulders = roots + quat.rotate(collars, offsets[:, ARMS.joints[:, 0]])
    to_hands = bodies.positions[:, _HANDS] - shoulders
    hinges = limbs.carried_hinges(ARMS, rotations, offsets, to_hands)
    hinges = _toward(hinges, to_hands, targets[:, _ELBOWS] - shoulders, weights[:, _ELBOWS])
    rotations[:, ARMS.joints[:, :2]] = limbs.reach(ARMS, rotations, offsets, to_hands, hinges)


def _reach_feet(
    tracking: Tracking,
    bodies: Poses,
    rotations: Floats,
    offsets: Floats,
    targets: Floats,
    correction: Floats,
) -> None:
    weights = correction[..., _WEIGHT]
    feet = quat.multiply(quat.from_rotvec(correction[:, _ANKLES, _TURN]), rotations[:, _FEET])
    sockets = _hang(bodies, rotations, offsets)[:, LEGS.joints[:, 0]]
    to_feet = targets[:, _ANKLES] - sockets
    across = unit(quat.rotate(feet, Y) + 0.5 * quat.rotate(rotations[:, :1], Y))
    hinges = limbs.carried_hinges(LEGS, rotations, offsets, to_feet)
    hinges = mix(hinges, across, weights[:, _ANKLES])
    hinges = _toward(hinges, to_feet, targets[:, _KNEES] - sockets, weights[:, _KNEES])
    rotations[:, LEGS.joints[:, :2]] = limbs.reach(LEGS, rotations, offsets, to_feet, hinges)

    # Toes lie level on the ground, and in line with the foot above it.
    balls = targets[:, _ANKLES] + quat.rotate(feet, offsets[:, _TOES])
    down = ramp(balls[..., 2] - tracking.ground(balls[..., :2]), 0.1, 0.04)
    toes = quat.slerp(feet, quat.about(Z, quat.yaw(feet)), down)
    rotations[:, _TOES] = quat.slerp(rotations[:, _TOES], toes, weights[:, _ANKLES, 0])
    rotations[:, _FEET] = feet


def _toward(hinges: Floats, to_ends: Floats, to_middles: Floats, weights: Floats) -> Floats:
    """Hinges that put the knees or elbows nearest their trackers. A straight limb gives no clue."""
    suggested = cross(to_middles, unit(to_ends))
    return mix(hinges, unit(suggested), weights * ramp(length(suggested), 0.015, 0.05))
