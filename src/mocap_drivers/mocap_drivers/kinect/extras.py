"""What the sensor tells besides the body: hands, lean, and its own 25 joints."""

import math
from collections.abc import Sequence

import numpy as np

from mocap_core import fingers, quat, rig
from mocap_core.arrays import Floats, X, Y, unit
from mocap_core.axes import Y_UP
from mocap_core.fingers import HandState
from mocap_core.frames import HandFrame, LeanFrame, Origin
from mocap_core.poses import Poses
from mocap_drivers.capture import NativeRig
from mocap_drivers.kinect import sdk
from mocap_drivers.kinect.bones import Sighting
from mocap_drivers.kinect.floor import Floor

_ORDER = [0, 1, 20, *range(2, 20), *range(21, sdk.COUNT)]
NATIVE_RIG = NativeRig(
    "kinect25",
    tuple(sdk.Joint(joint).name for joint in _ORDER),
    (-1, *(_ORDER.index(sdk.PARENTS[joint]) for joint in _ORDER[1:])),
)

_STATES = {
    sdk.HAND_OPEN: HandState.OPEN,
    sdk.HAND_CLOSED: HandState.CLOSED,
    sdk.HAND_LASSO: HandState.LASSO,
}
_CURLED = {HandState.CLOSED: fingers.FINGERS, HandState.LASSO: ("thumb", "ring", "little")}
_FINGER_CURL, _THUMB_CURL = math.radians(80), math.radians(35)


def _shapes() -> Floats:
    """(states, left and right, 15, 4)."""
    shapes = quat.identity(len(HandState), 2, fingers.COUNT)
    curl = quat.about(X, np.array([-_FINGER_CURL, _FINGER_CURL]))
    for state, curled in _CURLED.items():
        for joint, name in enumerate(fingers.JOINTS):
            if name.startswith(curled):
                shapes[state, :, joint] = quat.about(Y, _THUMB_CURL) if "thumb" in name else curl
    return shapes


_SHAPES = _shapes()


def hands(origin: Origin, bodies: Sequence[sdk.Body]) -> list[HandFrame]:
    """The sensor sees no fingers, so they are posed to show each hand's state."""
    told = [body for body in bodies if body.hands]
    if not told:
        return []
    states = np.array(
        [[_STATES.get(state, HandState.UNKNOWN) for state in body.hands or ()] for body in told]
    )
    sure = np.where([body.hands_sure for body in told], rig.INFERRED, rig.INFERRED / 2)
    confidences = np.where(states == HandState.UNKNOWN, rig.LOST, sure)
    ids = tuple(body.id for body in told)
    return [HandFrame(origin, ids, _SHAPES[states, [0, 1]], confidences, states)]


def leans(origin: Origin, bodies: Sequence[sdk.Body]) -> list[LeanFrame]:
    told = [body for body in bodies if body.lean]
    if not told:
        return []
    right, forward = np.array([body.lean for body in told]).T
    values = np.stack([forward, -right], axis=-1)
    states = np.clip([body.lean_state for body in told], sdk.NOT_TRACKED, sdk.TRACKED)
    usable = np.isfinite(values).all(axis=-1)
    values = np.where(usable[:, None], np.clip(values, -1, 1), 0)
    ids = tuple(body.id for body in told)
    return [LeanFrame(origin, ids, values, usable * states / sdk.TRACKED)]


def native_pose(body: sdk.Body, sighting: Sighting, floor: Floor) -> Poses:
    """As the sensor gave it, but level and in our axes. A leaf turns with its parent."""
    rotations = quat.identity(sdk.COUNT)
    if body.orientations is not None:
        given = np.where(np.abs(body.orientations) < 2, body.orientations, 0)
        for joint in _ORDER:
            usable = given[joint] @ given[joint] > 0.5
            rotations[joint] = given[joint] if usable else rotations[sdk.PARENTS[joint]]
        rotations = quat.multiply(quat.from_matrix(floor.turn), Y_UP.rotations_in(unit(rotations)))
    confidences = sighting.states / sdk.TRACKED
    return Poses(floor.level(sighting.points)[_ORDER], rotations[_ORDER], confidences[_ORDER])
