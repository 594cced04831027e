"""VMC's messages and bones."""

from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np

from mocap_core import fingers, rig
from mocap_core.arrays import Floats, unit
from mocap_core.avatar import bone_name
from mocap_core.axes import UNITY
from mocap_drivers.udp import BadPacket
from mocap_drivers.vmc import osc

ROOT, BONE = "/VMC/Ext/Root/Pos", "/VMC/Ext/Bone/Pos"
HEADSET, CONTROLLER, TRACKER = "/VMC/Ext/Hmd/Pos", "/VMC/Ext/Con/Pos", "/VMC/Ext/Tra/Pos"
REAL_SCALE = "/Local"
"""After a device's address. Without it, the pose is scaled to suit the avatar."""
DEVICES = tuple(kind + end for kind in (HEADSET, CONTROLLER, TRACKER) for end in ("", REAL_SCALE))
SHAPE, APPLY = "/VMC/Ext/Blend/Val", "/VMC/Ext/Blend/Apply"
STATUS, TIME = "/VMC/Ext/OK", "/VMC/Ext/T"
POSE_TYPES = "sfffffff"

_FINGERS = tuple(f"{side}_{joint}" for side in rig.SIDES for joint in fingers.JOINTS)
BONES = tuple(map(bone_name, (*rig.JOINTS, *_FINGERS, "left_eye", "right_eye", "jaw")))
"""Unity's `HumanBodyBones`, parents first: the rig's joints, the fingers, then the face."""
FINGERS = slice(rig.COUNT, rig.COUNT + len(_FINGERS))
HANDS = rig.pair("hand")
PARENTS = (
    *rig.PARENTS,
    *(rig.COUNT + n - 1 if n % 3 else HANDS[n // fingers.COUNT] for n in range(len(_FINGERS))),
    *[rig.index("head")] * 3,
)

Pose: TypeAlias = tuple[float, ...]
"""Position and quaternion, in Unity's axes."""
IDENTITY: Pose = (0, 0, 0, 0, 0, 0, 1)

_KNOWN_BONES = {name.lower(): name for name in BONES}
_LARGEST = 1e6
_LONGEST_NAME = 128


@dataclass
class Packet:
    """What one datagram says."""

    values: dict[tuple[str, str], Any] = field(default_factory=dict)
    """By address, and the bone's name or the device's serial."""
    shapes: list[tuple[str, float] | None] = field(default_factory=list)
    """In order, with None for each `Blend/Apply`."""
    problem: BadPacket | None = None
    """Why a message was dropped. The others still count."""


def parse(data: bytes) -> Packet:
    packet = Packet()
    for message in osc.elements(data):
        try:
            _read(message, packet)
        except BadPacket as problem:
            packet.problem = problem
    return packet


def _read(message: bytes, packet: Packet) -> None:
    address = osc.address(message)
    if address in (BONE, ROOT, *DEVICES):
        name, *pose = osc.arguments(message, POSE_TYPES)
        name = "" if address == ROOT else name[:_LONGEST_NAME]
        if address == BONE and not (name := _KNOWN_BONES.get(name.lower(), "")):
            return
        _check(address, *pose)
        if not 0.5 < sum(value * value for value in pose[3:]) < 2:
            raise BadPacket(f"the quaternion of {address} {name!r} is not of length 1")
        packet.values[address, name] = tuple(pose)
    elif address == SHAPE:
        name, weight = osc.arguments(message, "sf")
        _check(address, weight)
        packet.shapes.append((name[:_LONGEST_NAME], min(max(weight, 0), 1)))
    elif address == APPLY:
        packet.shapes.append(None)
        packet.values[APPLY, ""] = None
    elif address == STATUS:
        packet.values[STATUS, ""] = osc.arguments(message, "i", optional="iii")
    elif address == TIME:
        (seconds,) = osc.arguments(message, "f")
        _check(address, seconds / _LARGEST)
        packet.values[TIME, ""] = seconds


def _check(address: str, *numbers: float) -> None:
    if not all(abs(number) < _LARGEST for number in numbers):
        raise BadPacket(f"{address} holds a NaN or an absurd number")


def poses_in(poses: Pose | list[Pose]) -> tuple[Floats, Floats]:
    """Positions and rotations in our axes."""
    values = np.array(poses, float)
    return UNITY.vectors_in(values[..., :3]), UNITY.rotations_in(unit(values[..., 3:]))
