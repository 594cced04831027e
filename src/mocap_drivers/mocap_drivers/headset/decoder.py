"""What a VR runtime knows of its devices in, tracked joints out."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from mocap_core import rig
from mocap_core.arrays import Floats
from mocap_core.errors import MocapError
from mocap_core.frames import NANOSECONDS, BodyFrame, Stamper
from mocap_core.poses import Poses
from mocap_drivers.capture import Capture
from mocap_drivers.headset import straps
from mocap_drivers.headset.offsets import Transform, head_height, is_rigid, joint_offsets
from mocap_drivers.headset.settings import HeadsetSettings

ROLES = {
    "waist": "hips",
    "chest": "upper_chest",
    **{
        f"{side}_{role}": f"{side}_{joint}"
        for side in rig.SIDES
        for role, joint in (
            ("shoulder", "upper_arm"),
            ("elbow", "lower_arm"),
            ("wrist", "hand"),
            ("knee", "lower_leg"),
            ("ankle", "foot"),
            ("foot", "foot"),
        )
    },
}
"""The joint that each of SteamVR's tracker roles stands for."""

_REMIND_NS = 10 * NANOSECONDS


class Identity(NamedTuple):
    serial: str
    joint: str = ""
    """Of a headset or a controller. An extra tracker has none of its own."""
    role: str = ""
    """Of an extra tracker, such as `left_foot`."""
    grip: Transform | None = None
    """Of a controller, as seen from its raw pose."""


class Sighting(NamedTuple):
    device: Identity
    matrix: Floats
    """(3, 4) in OpenVR's standing space."""
    confidence: float


class Decoder:
    def __init__(self, settings: HeadsetSettings) -> None:
        self._assigned = {key.lower(): joint for key, joint in settings.trackers.items()}
        self._offsets = joint_offsets(settings)
        self._names = (settings.performer or settings.name,)
        self._heights = np.array([head_height(settings)])
        self._stamper = Stamper(settings.name)
        self._straps = straps.Straps()
        self._latest: tuple[Transform | None, list[straps.Worn]] = None, []
        self._reminder = -1

    def decode(self, sightings: Sequence[Sighting], stamp_ns: int) -> Capture:
        """One sample of every device that is tracking."""
        capture, poses = Capture(packets=bool(sightings)), Poses.lost(1)
        head, worn, remarks = None, list[straps.Worn](), list[MocapError]()

        def put(joint: str, pose: Transform, confidence: float) -> None:
            poses.position(joint)[:], poses.rotation(joint)[:] = pose
            poses.confidence(joint)[:] = confidence

        for (device, _, confidence), pose in self._sound(sightings, capture):
            if device.joint and device.serial.lower() not in self._assigned:
                held = pose @ device.grip if device.grip else pose
                put(device.joint, pose := held @ self._offsets[device.joint], confidence)
                head = pose if device.joint == "head" else head
            elif joint := self._joint_of(device, worn, remarks):
                worn.append(straps.Worn(device.serial, joint, pose, confidence))
        if remarks and stamp_ns // _REMIND_NS != self._reminder:
            self._reminder = stamp_ns // _REMIND_NS
            capture.problems += remarks
        self._latest = head, worn
        for tracker in worn:
            put(tracker.joint, *self._straps.joint_pose(tracker, head))
        if poses.confidences.any():
            origin = self._stamper.next(stamp_ns)
            capture.trackers.append(BodyFrame(origin, ("0",), self._names, poses, self._heights))
        return capture

    def restart(self) -> None:
        """The runtime has gone, and may come back with another origin."""
        self._stamper.restart()
        self._latest = None, []

    def calibrate(self, pose: str) -> Any:
        head, worn = self._latest
        if head is None:
            raise MocapError("cannot calibrate: the headset is not tracking")
        return self._straps.calibrate(head, worn, pose)

    def restore(self, saved: Any) -> None:
        self._straps.restore(saved)

    def _sound(
        self, sightings: Sequence[Sighting], capture: Capture
    ) -> list[tuple[Sighting, Transform]]:
        sound = []
        for each in sightings:
            if is_rigid(each.matrix):
                sound.append(each)
            else:
                capture.problems.append(MocapError(f"{each.device.serial} has an impossible pose"))
        matrices = np.reshape([each.matrix for each in sound], (-1, 3, 4))
        poses = map(Transform, *Transform.from_xr_matrix(matrices))
        return list(zip(sound, poses, strict=True))

    def _joint_of(
        self, device: Identity, worn: list[straps.Worn], remarks: list[MocapError]
    ) -> str:
        """Empty for a tracker that is not to be used."""
        chosen = self._assigned.get(device.serial.lower()) or self._assigned.get(device.role)
        joint = chosen or ROLES.get(device.role, "")
        if not joint:
            remark = f"tracker {device.serial} is on no joint"
        elif any(joint == other.joint for other in worn):
            remark = f"tracker {device.serial} is the second on {joint}"
        else:
            return "" if joint == "none" else joint
        advice = f"give it a role in SteamVR, or set trackers: {{{device.serial}: JOINT or none}}"
        remarks.append(MocapError(f"{remark}: {advice}"))
        return ""
