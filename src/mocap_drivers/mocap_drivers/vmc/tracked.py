"""Headset, controllers and trackers, as the joints that wear them."""

import math
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from mocap_core import quat, rig
from mocap_core.arrays import Y, Z
from mocap_core.errors import MocapError
from mocap_core.frames import NANOSECONDS
from mocap_core.poses import Poses
from mocap_drivers.headset.offsets import RAW_TO_GRIP, Transform, joint_offsets
from mocap_drivers.headset.settings import HeadsetSettings
from mocap_drivers.headset.straps import Straps, Worn
from mocap_drivers.vmc import protocol
from mocap_drivers.vmc.protocol import CONTROLLER, HEADSET, TRACKER
from mocap_drivers.vmc.settings import VmcSettings

_SIDE_MEMORY_S = 10.0
"""Arms may stay crossed for several seconds before their controllers change hands."""
_PARTS = {"foot": "foot", "ankle": "foot", "hand": "hand", "wrist": "hand"}
_PARTS |= {"knee": "lower_leg", "elbow": "lower_arm"}
_TRUNK = {"waist": "hips", "hip": "hips", "chest": "upper_chest", "head": "head"}
_FEET_BELOW, _HIPS_BETWEEN = 0.18, (0.48, 0.7)
"""Of the standing head's height."""


class Tracked(NamedTuple):
    kind: str
    pose: Transform


def by_serial(devices: Mapping[tuple[str, str], protocol.Pose]) -> dict[str, Tracked]:
    """At real scale, if the sender gives that too."""
    scale = protocol.REAL_SCALE
    real = {key: pose for key, pose in devices.items() if key[0].endswith(scale)}
    return {
        serial: Tracked(address.removesuffix(scale), Transform(*protocol.poses_in(pose)))
        for (address, serial), pose in (real or devices).items()
    }


def device_offsets(settings: VmcSettings) -> dict[str, Transform]:
    """The head as seen from the headset, and each hand from OpenVR's raw controller pose."""
    worn = HeadsetSettings(eye_to_head=settings.eye_to_head, grip_to_wrist=settings.grip_to_wrist)
    return {
        joint: offset if joint == "head" else RAW_TO_GRIP @ offset
        for joint, offset in joint_offsets(worn).items()
    }


class Wearer:
    def __init__(self, settings: VmcSettings) -> None:
        self._chosen, self._offsets = settings.devices, device_offsets(settings)
        self._straps = Straps()
        self._calibrated: dict[str, str] = {}
        self._leftness: dict[str, float] = {}
        """How far left of the head each controller has lately been, in metres."""
        self._last_ns = 0

    def pose(self, devices: Mapping[str, Tracked], now_ns: int) -> Poses:
        """(22,), lost wherever there is no device."""
        self._watch_sides(devices, now_ns)
        pose, head = Poses.lost(), self._head(devices)
        for joint, serial in self._serials(devices).items():
            kind, at = devices[serial]
            confidence = rig.MEASURED
            if kind != TRACKER and joint in self._offsets:
                at = at @ self._offsets[joint]
            elif head:
                at, confidence = self._straps.joint_pose(Worn(serial, joint, at, confidence), head)
            row = rig.index(joint)
            pose.positions[row], pose.rotations[row] = at
            pose.confidences[row] = confidence
        return pose

    def calibrate(self, devices: Mapping[str, Tracked], stance: str) -> Any:
        """Now that the wearer is known to stand, each device's place tells its joint."""
        if (head := self._head(devices)) is None:
            return None
        self._leftness, self._calibrated = {}, {}
        self._watch_sides(devices, self._last_ns)
        serials = self._serials(devices)
        for serial, (kind, at) in devices.items():
            if kind == TRACKER and serial not in serials.values():
                height = at.position[2] / max(head.position[2], 0.1)
                if height < _FEET_BELOW:
                    side = "left" if _leftness(at, head) > 0 else "right"
                    serials.setdefault(f"{side}_foot", serial)
                elif _HIPS_BETWEEN[0] < height < _HIPS_BETWEEN[1]:
                    serials.setdefault("hips", serial)
        self._calibrated = serials
        trackers = [
            Worn(serial, joint, devices[serial].pose, rig.MEASURED)
            for joint, serial in serials.items()
            if devices[serial].kind == TRACKER
        ]
        return {"serials": serials, "straps": self._straps.calibrate(head, trackers, stance)}

    def restore(self, saved: Any) -> None:
        try:
            serials = {} if saved is None else dict(saved["serials"])
            self._straps.restore(None if saved is None else saved["straps"])
        except (KeyError, TypeError, ValueError):
            raise MocapError("the saved devices are damaged") from None
        self._calibrated = {joint: str(serials[joint]) for joint in rig.JOINTS if joint in serials}

    def _head(self, devices: Mapping[str, Tracked]) -> Transform | None:
        headsets = (at for kind, at in devices.values() if kind == HEADSET)
        return next((at @ self._offsets["head"] for at in headsets), None)

    def _serials(self, devices: Mapping[str, Tracked]) -> dict[str, str]:
        """By joint. The settings come first, then the calibration, then guesses."""
        claims = [*self._chosen.items(), *self._calibrated.items()]
        claims += [("head", serial) for serial, (kind, _) in devices.items() if kind == HEADSET]
        claims += [(_named_joint(serial, kind), serial) for serial, (kind, _) in devices.items()]
        rightward = sorted(self._leftness, key=self._leftness.__getitem__, reverse=True)
        if len(rightward) == 1 and self._leftness[rightward[0]] < 0:
            claims.append(("right_hand", rightward[0]))
        claims += [("left_hand", serial) for serial in rightward]
        claims += [("right_hand", serial) for serial in reversed(rightward)]
        serials: dict[str, str] = {}
        for joint, serial in claims:
            is_free = serial not in serials.values() and joint not in serials
            if (
                joint
                and serial in devices
                and is_free
                and self._chosen.get(joint, serial) == serial
            ):
                serials[joint] = serial
        return serials

    def _watch_sides(self, devices: Mapping[str, Tracked], now_ns: int) -> None:
        kept = math.exp(-abs(now_ns - self._last_ns) / NANOSECONDS / _SIDE_MEMORY_S)
        head, before = self._head(devices), self._leftness
        self._leftness, self._last_ns = {}, now_ns
        for serial, (kind, at) in devices.items():
            if kind == CONTROLLER:
                seen = _leftness(at, head) if head else float(at.position[1])
                self._leftness[serial] = seen + kept * (before.get(serial, seen) - seen)


def _leftness(device: Transform, head: Transform) -> float:
    left = quat.rotate(quat.about(Z, quat.yaw(head.rotation)), Y)
    return float((device.position - head.position) @ left)


def _named_joint(serial: str, kind: str) -> str:
    """The joint that a serial such as `human://LEFT_FOOT` names, or empty."""
    letters = re.sub("[^a-z]", "", serial.lower())
    side = next((side for side in rig.SIDES if side in letters), "")
    if side and kind == CONTROLLER:
        return f"{side}_hand"
    words = {word: f"{side}_{part}" for word, part in _PARTS.items()} if side else _TRUNK
    return next((joint for word, joint in words.items() if word in letters), "")
