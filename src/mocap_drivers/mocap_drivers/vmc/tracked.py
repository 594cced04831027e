"""Headset, controllers and trackers, as the joints that wear them."""

import math
import re
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from mocap_core import quat, rig
from mocap_core.arrays import Floats, X, Y, Z
from mocap_core.frames import NANOSECONDS
from mocap_core.poses import Poses
from mocap_drivers.stances import STANCES
from mocap_drivers.vmc import protocol
from mocap_drivers.vmc.settings import VmcSettings

GRIPS = {
    "left_hand": quat.from_matrix(np.column_stack([Z, X, Y])),
    "right_hand": quat.from_matrix(np.column_stack([Z, -X, -Y])),
}
"""From a controller's axes to its hand's: it points along the arm, with the thumb on top."""

_SIDE_MEMORY_S = 10.0
"""Arms may stay crossed for several seconds before their controllers change hands."""
_PARTS = {"foot": "foot", "ankle": "foot", "hand": "hand", "wrist": "hand"}
_PARTS |= {"knee": "lower_leg", "elbow": "lower_arm"}
_TRUNK = {"waist": "hips", "hip": "hips", "chest": "upper_chest", "head": "head"}
_FEET_BELOW, _HIPS_BETWEEN = 0.18, (0.48, 0.7)
"""Of the standing head's height."""


class Worn(NamedTuple):
    kind: str
    position: Floats
    rotation: Floats


class Mounts(NamedTuple):
    """What a calibration finds, by serial."""

    joints: dict[str, str]
    rotations: dict[str, Floats]
    """From a tracker's axes to its joint's."""


def worn(devices: Mapping[tuple[str, str], protocol.Pose]) -> dict[str, Worn]:
    """By serial, and at real scale if the sender gives that too."""
    scale = protocol.REAL_SCALE
    real = {key: pose for key, pose in devices.items() if key[0].endswith(scale)}
    return {
        serial: Worn(address.removesuffix(scale), *protocol.poses_in(pose))
        for (address, serial), pose in (real or devices).items()
    }


def wrist_offset(joint: str, metres: float) -> Floats:
    """From a controller to the wrist, in the hand's axes."""
    return metres * (Y if joint == "right_hand" else -Y)


class Wearer:
    def __init__(self, settings: VmcSettings) -> None:
        self._settings = settings
        self._leftness: dict[str, float] = {}
        """How far left of the head each controller has lately been, in metres."""
        self._last_ns = 0

    def pose(self, devices: Mapping[str, Worn], mounts: Mounts, now_ns: int) -> Poses:
        """(22,), lost wherever there is no device."""
        self._watch_sides(devices, now_ns)
        pose = Poses.lost()
        for joint, serial in self._serials(devices, mounts).items():
            kind, position, rotation = devices[serial]
            if kind == protocol.HEADSET:
                position = position + quat.rotate(rotation, np.array(self._settings.eye_to_head))
            elif kind == protocol.CONTROLLER and joint in GRIPS:
                rotation = quat.multiply(rotation, GRIPS[joint])
                offset = wrist_offset(joint, self._settings.grip_to_wrist)
                position = position + quat.rotate(rotation, offset)
            else:
                rotation = quat.multiply(rotation, mounts.rotations.get(serial, quat.IDENTITY))
            row = rig.index(joint)
            pose.positions[row], pose.rotations[row] = position, rotation
            pose.confidences[row] = rig.MEASURED
        return pose

    def calibrate(self, devices: Mapping[str, Worn], stance: str) -> Mounts:
        """Now that the wearer is known to stand, each device's place tells its joint."""
        mounts, head = Mounts({}, {}), _headset(devices)
        if head is None:
            return mounts
        self._leftness.clear()
        self._watch_sides(devices, self._last_ns)
        serials = self._serials(devices, mounts)
        for serial, device in devices.items():
            if device.kind == protocol.TRACKER and serial not in serials.values():
                height = device.position[2] / max(head.position[2], 0.1)
                if height < _FEET_BELOW:
                    side = "left" if _leftness(device, head) > 0 else "right"
                    serials.setdefault(f"{side}_foot", serial)
                elif _HIPS_BETWEEN[0] < height < _HIPS_BETWEEN[1]:
                    serials.setdefault("hips", serial)
        posed = quat.multiply(quat.about(Z, quat.yaw(head.rotation)), STANCES[stance])
        for joint, serial in serials.items():
            mounts.joints[serial] = joint
            undone = quat.inverse(devices[serial].rotation)
            mounts.rotations[serial] = quat.multiply(undone, posed[rig.index(joint)])
        return mounts

    def _serials(self, devices: Mapping[str, Worn], mounts: Mounts) -> dict[str, str]:
        """By joint. The settings come first, then the calibration, then guesses."""
        claims = [*self._settings.devices.items()]
        claims += [(joint, serial) for serial, joint in mounts.joints.items()]
        claims += [("head", s) for s, device in devices.items() if device.kind == protocol.HEADSET]
        claims += [(_named_joint(s, device.kind), s) for s, device in devices.items()]
        rightward = sorted(self._leftness, key=self._leftness.__getitem__, reverse=True)
        if len(rightward) == 1 and self._leftness[rightward[0]] < 0:
            claims.append(("right_hand", rightward[0]))
        claims += [("left_hand", serial) for serial in rightward]
        claims += [("right_hand", serial) for serial in reversed(rightward)]
        serials: dict[str, str] = {}
        for joint, serial in claims:
            is_free = serial not in serials.values() and joint not in serials
            is_allowed = self._settings.devices.get(joint, serial) == serial
            if joint and serial in devices and is_free and is_allowed:
                serials[joint] = serial
        return serials

    def _watch_sides(self, devices: Mapping[str, Worn], now_ns: int) -> None:
        kept = math.exp(-abs(now_ns - self._last_ns) / NANOSECONDS / _SIDE_MEMORY_S)
        head, before = _headset(devices), self._leftness
        self._leftness, self._last_ns = {}, now_ns
        for serial, device in devices.items():
            if device.kind == protocol.CONTROLLER:
                seen = _leftness(device, head) if head else float(device.position[1])
                self._leftness[serial] = seen + kept * (before.get(serial, seen) - seen)


def _headset(devices: Mapping[str, Worn]) -> Worn | None:
    return next((each for each in devices.values() if each.kind == protocol.HEADSET), None)


def _leftness(device: Worn, head: Worn) -> float:
    left = quat.rotate(quat.about(Z, quat.yaw(head.rotation)), Y)
    return float((device.position - head.position) @ left)


def _named_joint(serial: str, kind: str) -> str:
    """The joint that a serial such as `human://LEFT_FOOT` names, or empty."""
    letters = re.sub("[^a-z]", "", serial.lower())
    side = next((side for side in rig.SIDES if side in letters), "")
    if side and kind == protocol.CONTROLLER:
        return f"{side}_hand"
    words = {word: f"{side}_{part}" for word, part in _PARTS.items()} if side else _TRUNK
    return next((joint for word, joint in words.items() if word in letters), "")
