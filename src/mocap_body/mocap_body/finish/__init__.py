"""The last stage of a method: from a rough pose to a body that obeys its trackers and the ground.

A method keeps one record of `MEMORY` for each player, zeroed when they join, and calls `finish`.
"""

import numpy as np

from mocap_body.finish import feet, hands, hinges, trunk
from mocap_body.method import State, Tracking
from mocap_core import kinematics, rig
from mocap_core.arrays import Floats, length
from mocap_core.poses import Poses

MEMORY = np.dtype([("known", bool), ("feet", feet.MEMORY), ("hands", hands.MEMORY)], align=True)

ON_TRACKER = 0.01

_HEAD, _HANDS = rig.index("head"), rig.pair("hand")


def finish(
    state: State, tracking: Tracking, rough: Poses, offsets: Floats, contacts: Floats
) -> Poses:
    """The final (players, 22) bodies. `rough` is used up.

    `rough` is in the world, with its head near the tracker, and stands as if the ground were level
    at the height that it has under that tracker. `offsets` (players, 22, 3) are its bones, with
    straight limbs. `contacts` (players, 2) are 0 for a free foot and 1 for a planted one; they
    may jump.
    """
    new = ~state["known"]
    state["known"] = True
    floor = tracking.ground(tracking.trackers.position("head")[:, :2])
    trunk.hang(tracking, rough, floor)
    wrists = hands.place(state["hands"], tracking, rough, offsets, new)
    ankles = feet.place(state["feet"], tracking, rough, offsets, contacts, floor, new)

    rotations = rough.rotations
    to_ends = np.concatenate([wrists, ankles], axis=1) - rough.positions[:, hinges.ROOTS]
    hinges.bend(rotations, offsets, to_ends)
    positions = kinematics.forward(rough.position("hips"), rotations, offsets)

    given = tracking.trackers
    confidences = np.full(given.confidences.shape, rig.INFERRED)
    confidences[:, _HEAD] = given.confidences[:, _HEAD]
    miss = length(positions[:, _HANDS] - given.positions[:, _HANDS])[..., 0]
    obeyed = (miss < ON_TRACKER) & (given.confidences[:, _HANDS] > rig.LOST)
    confidences[:, _HANDS] = np.where(obeyed, given.confidences[:, _HANDS], rig.INFERRED)
    return Poses(positions, rotations, confidences)
