"""Rotations for the bones that have no sensor, from those that have."""

import math

import numpy as np

from mocap_core import quat, rig
from mocap_core.arrays import Bools, Floats, X, Z
from mocap_core.motion_files.rigid import at_ease

TRUNK = np.array([0.0, 1 / 3, 2 / 3, 1.0, 2.5, 4.0])
"""Hips to head, spaced by how freely each turns: the neck takes most of a turn of the head."""

STRIDE = np.radians([25, 60])
"""A leg is straight up to the first lean, as in a stride. By the second it sits or kneels."""

ANKLE_RANGE = math.radians(25)
"""A foot stays flat until its shin leans further than this."""

_CHEST, _HEAD = rig.index("upper_chest"), rig.index("head")
_ARMS = rig.pair("shoulder")
_LEGS = rig.pair("upper_leg")


def complete(rotations: Floats, known: Bools, facing: float = 0.0) -> Floats:
    """(22, 4) world rotations. `facing` is the yaw of a body that only its arms tell of."""
    rotations = rotations.copy()
    _fill_trunk(rotations, known, facing)
    for shoulder in _ARMS:
        for joint in range(shoulder, shoulder + 4):
            if not known[joint]:
                rotations[joint] = at_ease(rig.JOINTS[joint], rotations[rig.PARENTS[joint]])
        if known[shoulder + 3] and not known[shoulder + 2]:
            rotations[shoulder + 2] = rotations[shoulder + 3]  # A wrist bends less than an elbow
    for thigh in _LEGS:
        _fill_leg(rotations[thigh : thigh + 4], known[thigh : thigh + 4], rotations[0])
    return rotations


def _fill_trunk(rotations: Floats, known: Bools, facing: float) -> None:
    anchors = np.flatnonzero(known[: _HEAD + 1]).tolist()
    if not known[0]:
        legs = rotations[_LEGS[0] :][known[_LEGS[0] :]]
        if anchors and anchors[0] <= _CHEST:
            rotations[0] = quat.slerp(_level(rotations[anchors[0]]), rotations[anchors[0]], 0.5)
        elif len(legs) or anchors:
            yaws = quat.yaw(legs if len(legs) else rotations[anchors])
            rotations[0] = quat.about(Z, float(np.angle(np.exp(1j * yaws).sum())))
        else:
            rotations[0] = quat.about(Z, facing)
        anchors.insert(0, 0)
    place = np.interp(TRUNK, TRUNK[anchors], np.arange(len(anchors)))
    below, above = (np.array(anchors)[end(place).astype(int)] for end in (np.floor, np.ceil))
    rotations[: _HEAD + 1] = quat.slerp(rotations[below], rotations[above], place % 1)


def _fill_leg(leg: Floats, known: Bools, hips: Floats) -> None:
    has_thigh, has_shin, has_foot, has_toes = known
    if has_toes and not has_foot:
        leg[2], has_foot = leg[3], True
    if not has_thigh and not has_shin:
        leg[0] = leg[1] = _level(leg[2] if has_foot else hips)
    elif not has_thigh:
        leg[0] = leg[1] if _reaches_forward(leg[1]) else _across_knee(leg[1])
    elif not has_shin:
        leg[1] = _across_knee(leg[0]) if _reaches_forward(leg[0]) else leg[0]
    if not has_foot:
        flat = _level(leg[1])
        lean = float(quat.angle_between(flat, leg[1]))
        leg[2] = quat.slerp(flat, leg[1], 1 - ANKLE_RANGE / max(lean, ANKLE_RANGE))
    if not has_toes:
        leg[3] = leg[2]


def _across_knee(bone: Floats) -> Floats:
    """The leg's other bone, when this one leans the way that would let the knee bend."""
    plumb = _level(bone)
    return quat.slerp(bone, plumb, np.interp(quat.angle_between(bone, plumb), STRIDE, (0, 1)))


def _level(rotation: Floats) -> Floats:
    return quat.about(Z, quat.yaw(rotation))


def _reaches_forward(bone: Floats) -> bool:
    return bool(quat.rotate(bone, X)[2] > 0)
