"""A body as the devices that SteamVR would track on it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import openvr

from mocap_core import quat, rig
from mocap_core.arrays import X
from mocap_core.poses import Poses
from mocap_drivers.headset.decoder import ROLES
from mocap_drivers.headset.offsets import Transform, joint_offsets
from mocap_drivers.headset.settings import HeadsetSettings
from mocap_drivers.headset.stand_in import Slot
from mocap_drivers.headset.steamvr import HANDS, ROLE_PREFIX

_GRIP = Transform.from_xr(np.array([0, -0.015, 0.13]), quat.about(X, np.radians(15.4)))
"""An Index controller's, as seen from its raw pose."""
_STRAP = Transform(np.array([0.08, 0, 0]), quat.from_rotvec(np.array([0.4, 1.3, -0.7])))
"""A tracker as seen from its joint: in front of it, and at no particular angle."""


class Gear:
    """A headset, two controllers, and a tracker for each of SteamVR's `roles`."""

    def __init__(self, roles: Sequence[str] = ()) -> None:
        offsets = joint_offsets(HeadsetSettings())
        worn = [("head", offsets["head"].inverse())]
        self._slots = [Slot(kind=openvr.TrackedDeviceClass_HMD, serial=b"SIM-HMD")]
        for hand, joint in HANDS.items():
            worn.append((joint, (_GRIP @ offsets[joint]).inverse()))
            kind, serial = openvr.TrackedDeviceClass_Controller, f"SIM-{joint}".encode()
            self._slots.append(Slot(kind=kind, serial=serial, hand=hand, grip=_matrix(_GRIP)))
        for number, role in enumerate(roles, start=1):
            worn.append((ROLES[role], _STRAP))
            kind, serial = openvr.TrackedDeviceClass_GenericTracker, b"SIM-%d" % number
            named = f"{ROLE_PREFIX}{role}".encode()
            self._slots.append(Slot(kind=kind, serial=serial, controller_type=named))
        self._joints = [rig.index(joint) for joint, _ in worn]
        self._devices = Transform(*map(np.array, zip(*(pose for _, pose in worn), strict=True)))

    def slots(self, pose: Poses) -> list[Slot]:
        """For one body (22,). A device on a lost joint has no valid pose."""
        joints = Transform(pose.positions[self._joints], pose.rotations[self._joints])
        matrices = (joints @ self._devices).xr_matrix().astype(np.float32)
        slots = [Slot.from_buffer_copy(slot) for slot in self._slots]
        for slot, matrix, joint in zip(slots, matrices, self._joints, strict=True):
            slot.pose = openvr.TrackedDevicePose_t(
                openvr.HmdMatrix34_t.from_buffer_copy(matrix.tobytes()),
                eTrackingResult=openvr.TrackingResult_Running_OK,
                bPoseIsValid=bool(pose.confidences[joint] > rig.LOST),
                bDeviceIsConnected=True,
            )
        return slots


def _matrix(pose: Transform) -> Any:
    return openvr.HmdMatrix34_t.from_buffer_copy(pose.xr_matrix().astype(np.float32).tobytes())
