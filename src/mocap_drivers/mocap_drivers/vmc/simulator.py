"""A recording as the datagrams that a VMC program would send."""

from collections.abc import Iterator

import numpy as np

from mocap_core.motion import Motion
from mocap_drivers.headset.offsets import Transform
from mocap_drivers.simulated_fingers import curls
from mocap_drivers.simulation import timeline
from mocap_drivers.vmc.encoder import encode, encode_devices
from mocap_drivers.vmc.settings import VmcSettings
from mocap_drivers.vmc.tracked import device_offsets

SENDS = ("bones", "all", "devices")
SERIALS = ("LHR-00000001", "LHR-00000002", "LHR-00000003")
"""Like real ones, they do not say which hand."""


def simulate(
    motion: Motion, rate: float = 60, loop: bool = False, send: str = "bones"
) -> Iterator[tuple[float, list[bytes]]]:
    """Yields the seconds from the start at which to send, and the datagrams of that frame."""
    offsets = device_offsets(VmcSettings())
    for at_s, number, poses in timeline([motion], rate, loop):
        pose, seconds = poses[0], number / rate
        if send == "devices":
            devices = [
                Transform(pose.position(joint), pose.rotation(joint)) @ offset.inverse()
                for joint, offset in offsets.items()
            ]
            positions, rotations = map(np.array, zip(*devices, strict=True))
            yield at_s, encode_devices(seconds, SERIALS, positions, rotations)
        elif send == "all":
            shapes = {"A": abs(at_s % 1 * 2 - 1), "Blink": float(at_s % 3 < 0.15)}
            yield at_s, encode(seconds, pose, list(curls(at_s)), shapes)
        else:
            yield at_s, encode(seconds, pose)
