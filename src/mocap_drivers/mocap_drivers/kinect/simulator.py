"""Motions as the frames of a Kinect that watches them."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from mocap_core import quat, rig
from mocap_core.arrays import Floats, Y, Z, length
from mocap_core.axes import Y_UP
from mocap_core.errors import MocapError
from mocap_core.frames import NANOSECONDS
from mocap_core.motion import Motion
from mocap_core.poses import Poses
from mocap_drivers.kinect import sdk
from mocap_drivers.kinect.floor import Floor
from mocap_drivers.kinect.recordings import Tape
from mocap_drivers.kinect.sdk import Joint
from mocap_drivers.simulation import timeline

FIRST_ID = 2**56 + 307
"""Like the sensor's, it is too large for a double to hold."""
NEAREST = 2.0
"""Metres from the sensor to the performers' closest approach."""
FULL_LEAN = math.radians(45)

_LEAVES = [joint for joint in Joint if joint not in sdk.PARENTS]
_SIDES = np.array([[1, 1, 1], [1, -1, 1]])
_ON_HAND = ((sdk.PALMS, (0, 0.06, 0)), (sdk.TIPS, (0, 0.14, 0)), (sdk.THUMBS, (0.05, 0.07, 0)))
_SHARED = {
    "upper_arm": sdk.SHOULDERS,
    "lower_arm": sdk.ELBOWS,
    "hand": sdk.WRISTS,
    "upper_leg": sdk.HIPS,
    "lower_leg": sdk.KNEES,
    "foot": sdk.ANKLES,
    "toes": sdk.FEET,
}
_HAND_STATES = (sdk.HAND_OPEN, sdk.HAND_CLOSED, sdk.HAND_LASSO)


def sensor_place(motions: Sequence[Motion]) -> Floats:
    """The point on the motions' floor from which a sensor that looks along +x has them in front."""
    hips = np.concatenate([motion.poses.position("hips") for motion in motions])
    return np.array([hips[:, 0].min() - NEAREST, hips[:, 1].mean(), 0])


def simulate(
    motions: Sequence[Motion],
    floor: Floor,
    *,
    rate: float = sdk.RATE,
    loop: bool = False,
    noise: float = 0.0,
    desk: bool = False,
) -> Iterator[sdk.Frame]:
    """`noise` is metres on each axis of each joint. A `desk` hides the legs and the floor.

    Motion files have no fingers, so each hand goes through its three states, a second for each.
    """
    if len(motions) > sdk.MOST_BODIES:
        raise MocapError(f"a Kinect follows {sdk.MOST_BODIES} people at most, not {len(motions)}")
    random, place = np.random.default_rng(0), sensor_place(motions)
    states, errors = np.full(sdk.COUNT, sdk.TRACKED), np.full((sdk.COUNT, 1), noise)
    if desk:
        legs = sdk.KNEES + sdk.ANKLES + sdk.FEET
        states[legs], errors[legs] = sdk.INFERRED, 0.15
    for at_s, _, poses in timeline(motions, rate, loop):
        points = Y_UP.vectors_out(floor.unlevel(_points(poses) - place))
        points = points + errors * random.standard_normal(points.shape)
        orientations, leans = _orientations(points), _leans(poses).tolist()
        left, right = (_HAND_STATES[(int(at_s) + side) % 3] for side in (0, 1))
        bodies = [
            sdk.Body(
                str(FIRST_ID + n), points[n], states, orientations[n], (left, right), lean=lean
            )
            for n, lean in enumerate(map(tuple, leans))
        ]
        yield sdk.Frame(round(at_s * NANOSECONDS), bodies, np.zeros(4) if desk else floor.plane)


def replay(tape: Tape, loop: bool) -> Iterator[sdk.Frame]:
    """A real recording, on a clock that keeps running through a loop."""
    start_ns = 0
    while True:
        for frame in tape.frames:
            yield frame._replace(time_ns=start_ns + (frame.time_ns or 0))
        if not loop:
            return
        start_ns += tape.period_ns


def _points(poses: Poses) -> Floats:
    """(bodies, 25, 3) in the room."""
    points = np.empty((len(poses), sdk.COUNT, 3))
    for bone, joints in _SHARED.items():
        points[:, joints] = poses.positions[:, rig.pair(bone)]
    for joints, offset in _ON_HAND:
        reach = quat.rotate(poses.rotations[:, rig.pair("hand")], _SIDES * np.array(offset))
        points[:, joints] = points[:, sdk.WRISTS] + reach
    neck, head = poses.position("neck"), poses.position("head")
    points[:, Joint.SpineBase] = points[:, sdk.HIPS].mean(axis=1)
    points[:, Joint.SpineMid] = (poses.position("chest") + poses.position("upper_chest")) / 2
    points[:, Joint.SpineShoulder] = neck
    points[:, Joint.Neck] = neck + 0.7 * (head - neck)
    points[:, Joint.Head] = head + quat.rotate(poses.rotation("head"), 0.1 * Z)
    return points


def _orientations(points: Floats) -> Floats:
    """Each +y lies along the bone that ends at the joint. The roll is not the sensor's."""
    bones = points - points[:, sdk.PARENTS]
    bones[:, Joint.SpineBase] = bones[:, Joint.SpineMid]
    orientations = quat.between(Y, bones)
    orientations[:, _LEAVES] = 0
    return orientations


def _leans(poses: Poses) -> Floats:
    """(bodies, 2) to the right, and forward."""
    unturn = quat.about(Z, -quat.yaw(poses.rotations[:, rig.index("hips")]))
    trunk = quat.rotate(unturn, poses.position("neck") - poses.position("hips"))
    sines = trunk[:, [1, 0]] * (-1, 1) / np.maximum(length(trunk), 1e-6)
    leans: Floats = np.clip(np.arcsin(np.clip(sines, -1, 1)) / FULL_LEAN, -1, 1)
    return leans
