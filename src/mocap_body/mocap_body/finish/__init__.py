"""The last stage of a method: from a rough pose to a body that obeys its trackers and the ground.

A method keeps one record of `MEMORY` for each player, zeroed when they join, and calls `finish`.
"""

import numpy as np

from mocap_body import limbs
from mocap_body.finish import feet, hands, trunk
from mocap_body.limbs import ARMS, LEGS, Limbs
from mocap_body.method import State, Tracking
from mocap_body.procedural.geometry import pair
from mocap_core import kinematics, quat, rig
from mocap_core.arrays import Floats, cross, dot, length, unit
from mocap_core.poses import Poses

MEMORY = np.dtype([("known", bool), ("feet", feet.MEMORY), ("hands", hands.MEMORY)], align=True)

ON_TRACKER = 0.01
NEARLY_STRAIGHT = 0.08  # Radians of bend below which a limb shows no plane

_HEAD, _HANDS = rig.index("head"), pair("hand")
_LIMBS = Limbs(
    np.concatenate([ARMS.joints, LEGS.joints]),
    np.concatenate([ARMS.axes, LEGS.axes]),
    np.repeat([ARMS.most_bend, LEGS.most_bend], 2),
)


def finish(
    state: State, tracking: Tracking, rough: Poses, offsets: Floats, contacts: Floats
) -> Poses:
    """The final (players, 22) bodies. `rough` is used up.

    `rough` is in the world, with its head near the tracker, and stands as if the ground were level
    at the height that it has under that tracker. `offsets` (players, 22, 3) are its bones, which
    are kept. `contacts` (players, 2) are 0 for a free foot and 1 for a planted one, and may jump.
    """
    new = ~state["known"]
    state["known"] = True
    floor = tracking.ground(tracking.trackers.position("head")[:, :2])
    trunk.hang(tracking, rough, floor)
    wrists = hands.place(state["hands"], tracking, rough, offsets, new)
    ankles = feet.place(state["feet"], tracking, rough, offsets, contacts, floor, new)

    rotations = rough.rotations
    _square_hinges(rotations, offsets)
    to_ends = np.concatenate([wrists, ankles], axis=1) - rough.positions[:, _LIMBS.joints[:, 0]]
    hinges = limbs.carried_hinges(_LIMBS, rotations, offsets, to_ends)
    rotations[:, _LIMBS.joints[:, :2]] = limbs.reach(_LIMBS, rotations, offsets, to_ends, hinges)
    positions = kinematics.forward(rough.position("hips"), rotations, offsets)

    given = tracking.trackers
    confidences = np.full(given.confidences.shape, rig.INFERRED)
    confidences[:, _HEAD] = given.confidences[:, _HEAD]
    miss = length(positions[:, _HANDS] - given.positions[:, _HANDS])[..., 0]
    obeyed = (miss < ON_TRACKER) & (given.confidences[:, _HANDS] > rig.LOST)
    confidences[:, _HANDS] = np.where(obeyed, given.confidences[:, _HANDS], rig.INFERRED)
    return Poses(positions, rotations, confidences)


def _square_hinges(rotations: Floats, offsets: Floats) -> None:
    """Rolls each upper bone until its hinge lies across the plane in which the limb is bent.

    Captured skeletons differ in this: CMU's elbows turn about an axis 30 degrees from the rig's.
    """
    upper, lower = rotations[:, _LIMBS.joints[:, 0]], rotations[:, _LIMBS.joints[:, 1]]
    first, second = np.moveaxis(unit(offsets[:, _LIMBS.joints[:, 1:]]), 2, 0)
    bend = cross(first, quat.rotate(quat.multiply(quat.inverse(upper), lower), second))
    square = np.maximum(dot(bend, _LIMBS.axes), 0) + NEARLY_STRAIGHT
    roll = np.arctan2(dot(bend, cross(first, _LIMBS.axes)), square)[..., 0]
    rotations[:, _LIMBS.joints[:, 0]] = quat.multiply(upper, quat.about(first, roll))
