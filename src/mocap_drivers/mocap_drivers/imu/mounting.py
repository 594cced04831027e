"""What lies between a sensor's orientation and its bone's.

    bone = heading * sensor * strap

The heading, a turn about z, undoes the sensor's own north; the strap is how it sits on the bone.
That is four unknowns, and a pose gives three. So the heading comes from elsewhere: from the axis
that is said to point forward, from a north that all share, or from the swing between two poses.
"""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from mocap_core import quat, rig
from mocap_core.arrays import Floats, X, Y, Z
from mocap_core.errors import MocapError
from mocap_drivers.imu.settings import ImuSettings
from mocap_drivers.stances import STANCES

AXES = {"x": X, "y": Y, "z": Z, "-x": -X, "-y": -Y, "-z": -Z}
STEEPEST = math.radians(60)
"""An axis that is further from level cannot be the one that points forward."""
SWING_TOLERANCE = math.radians(30)

Held = Mapping[str, Floats]
"""Each sensor's orientation in a pose, by its joint."""


class Mounting(NamedTuple):
    heading: float
    strap: Floats


def usual_forward(joint: str) -> str:
    """A sensor lies on top of a foot, hand or collar bone, and on the front of anything else."""
    return "x" if joint.endswith(("foot", "toes", "hand", "shoulder")) else "z"


def guess(joint: str, orientation: Floats, settings: ImuSettings) -> Mounting:
    """As if the performer stood at ease, whatever they do."""
    return _mounting(joint, orientation, "n", -_bearing(_forward(joint, orientation, settings)))


def solve(poses: Mapping[str, Held], stance: str, settings: ImuSettings) -> dict[str, Mounting]:
    """From the orientations in `stance`, and in the other stance if `poses` has that too."""
    held, headings = poses[stance], _headings_from_swings(poses)
    to_ask = list(held)
    if settings.compass:
        to_ask = list(settings.forward) or ([] if headings else to_ask)
    for joint in to_ask:
        if joint not in headings:
            headings[joint] = _heading_from_axis(joint, held[joint], settings)
    if settings.compass:
        north = float(np.angle(np.exp(1j * np.array(list(headings.values()))).sum()))
        headings = dict.fromkeys(held, north)
    return {joint: _mounting(joint, held[joint], stance, headings[joint]) for joint in held}


def _heading_from_axis(joint: str, orientation: Floats, settings: ImuSettings) -> float:
    forward = _forward(joint, orientation, settings)
    if abs(forward[2]) > math.sin(STEEPEST):
        level = [name for name in "xyz" if abs(quat.rotate(orientation, AXES[name])[2]) < 0.7]
        raise MocapError(
            f"the axis of {joint} that should point forward points "
            f"{'up' if forward[2] > 0 else 'down'}: turn the sensor, or set forward for it to "
            f"whichever of {', '.join(f'{name}, -{name}' for name in level)} does"
        )
    return -_bearing(forward)


def _headings_from_swings(poses: Mapping[str, Held]) -> dict[str, float]:
    """An arm turns about the forward axis on its way from one stance to the other."""
    headings = {}
    for joint in poses["t"].keys() & poses["n"].keys() if len(poses) == 2 else ():
        expected = quat.to_rotvec(STANCES["n"][rig.index(joint)])[0]
        swing = quat.to_rotvec(quat.multiply(poses["n"][joint], quat.inverse(poses["t"][joint])))
        miss = math.hypot(math.hypot(*swing[:2]) - abs(expected), swing[2])
        if expected and miss < SWING_TOLERANCE:
            headings[joint] = -_bearing(swing * np.sign(expected))
    return headings


def _mounting(joint: str, orientation: Floats, stance: str, heading: float) -> Mounting:
    sensor = quat.multiply(quat.about(Z, heading), orientation)
    return Mounting(heading, quat.multiply(quat.inverse(sensor), STANCES[stance][rig.index(joint)]))


def _forward(joint: str, orientation: Floats, settings: ImuSettings) -> Floats:
    return quat.rotate(orientation, AXES[settings.forward.get(joint, usual_forward(joint))])


def _bearing(direction: Floats) -> float:
    return math.atan2(direction[1], direction[0])
