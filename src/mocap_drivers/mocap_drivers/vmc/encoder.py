"""A performer as VMC, for the simulator and the output."""

from collections.abc import Mapping, Sequence

import numpy as np

from mocap_core import fingers, kinematics, quat, rig
from mocap_core.arrays import Floats, X, Y, Z
from mocap_core.axes import UNITY
from mocap_core.poses import Poses
from mocap_drivers.vmc import osc, protocol


def _finger_offsets() -> Floats:
    """(2, 15, 3) of an average flat hand. A receiver may write them into its avatar."""
    knuckles = [(0.025, 0.025), (0.025, 0.09), (0.005, 0.092), (-0.013, 0.086), (-0.03, 0.078)]
    first_bones = (0.04, 0.04, 0.044, 0.041, 0.032)
    left = []
    for finger, (forward, out), bone in zip(fingers.FINGERS, knuckles, first_bones, strict=True):
        along = fingers.THUMBS[0] if finger == "thumb" else Y
        left += [forward * X + out * Y, bone * along, 0.65 * bone * along]
    return np.array([left, np.array(left) * [1, -1, 1]])


_FINGER_OFFSETS = _finger_offsets()


def encode(
    seconds: float,
    pose: Poses,
    hands: Sequence[Floats | None] = (None, None),
    shapes: Mapping[str, float] | None = None,
) -> list[bytes]:
    """The datagrams of one frame, for an avatar with no rest rotations.

    `pose` is (22,). `hands` are the left and right (15, 4) of a `HandFrame`. The root stays at the
    origin, so a receiver that ignores it loses nothing.
    """
    offsets = pose.offsets()
    offsets[0] = pose.positions[0]
    messages = _status(seconds) + _poses(protocol.ROOT, ["root"], 0 * Z[None], quat.identity(1))
    local = kinematics.to_local(pose.rotations)
    messages += _poses(protocol.BONE, protocol.BONES[: rig.COUNT], offsets, local)
    for side, rotations in enumerate(hands):
        if rotations is not None:
            names = protocol.BONES[protocol.FINGERS][side * fingers.COUNT :][: fingers.COUNT]
            messages += _poses(protocol.BONE, names, _FINGER_OFFSETS[side], rotations)
    if shapes:
        messages += [osc.message(protocol.SHAPE, "sf", *shape) for shape in shapes.items()]
        messages.append(osc.message(protocol.APPLY))
    return osc.bundles(messages)


def encode_devices(
    seconds: float, serials: Sequence[str], positions: Floats, rotations: Floats
) -> list[bytes]:
    """One frame of a headset and then its controllers, with no avatar."""
    messages = _status(seconds)
    for scale in ("", protocol.REAL_SCALE):
        messages += _poses(protocol.HEADSET + scale, serials[:1], positions[:1], rotations[:1])
        messages += _poses(protocol.CONTROLLER + scale, serials[1:], positions[1:], rotations[1:])
    return osc.bundles(messages)


def _status(seconds: float) -> list[bytes]:
    return [osc.message(protocol.STATUS, "i", 1), osc.message(protocol.TIME, "f", seconds)]


def _poses(address: str, names: Sequence[str], positions: Floats, rotations: Floats) -> list[bytes]:
    rows = np.hstack([UNITY.vectors_out(positions), UNITY.rotations_out(rotations)]).tolist()
    return [
        osc.message(address, protocol.POSE_TYPES, name, *row)
        for name, row in zip(names, rows, strict=True)
    ]
