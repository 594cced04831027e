"""A recording as the datagrams that a VMC program would send."""

from collections.abc import Iterator

import numpy as np

from mocap_core import quat, rig
from mocap_core.motion import Motion
from mocap_drivers.simulation import timeline
from mocap_drivers.vmc.encoder import encode, encode_devices
from mocap_drivers.vmc.settings import VmcSettings
from mocap_drivers.vmc.tracked import GRIPS, wrist_offset

SERIALS = ("LHR-00000001", "LHR-00000002", "LHR-00000003")
"""Like real ones, they do not say which hand."""

_JOINTS = [rig.index(joint) for joint in rig.THREE_POINTS]
_MOUNTS = np.array([quat.IDENTITY, *GRIPS.values()])
_OFFSETS = np.array(
    [VmcSettings.eye_to_head, *(wrist_offset(hand, VmcSettings.grip_to_wrist) for hand in GRIPS)]
)


def simulate(
    motion: Motion, rate: float = 60, loop: bool = False, devices: bool = False
) -> Iterator[tuple[float, list[bytes]]]:
    """Yields the seconds from the start at which to send, and the datagrams of that frame."""
    for at_s, number, poses in timeline([motion], rate, loop):
        if devices:
            rotations = poses.rotations[0, _JOINTS]
            positions = poses.positions[0, _JOINTS] - quat.rotate(rotations, _OFFSETS)
            rotations = quat.multiply(rotations, quat.inverse(_MOUNTS))
            yield at_s, encode_devices(number / rate, SERIALS, positions, rotations)
        else:
            yield at_s, encode(number / rate, poses[0])
