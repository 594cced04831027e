"""One session with SteamVR, through the `openvr` package."""

from typing import Any

import numpy as np
import openvr

from mocap_core import rig
from mocap_core.errors import MocapError
from mocap_drivers.headset.decoder import Identity, Sighting
from mocap_drivers.headset.offsets import RAW_TO_GRIP, Transform, is_rigid

ROLE_PREFIX = "vive_tracker_"
"""SteamVR shows a tracker's role in its controller type, such as `vive_tracker_left_foot`."""

HANDS = {
    openvr.TrackedControllerRole_LeftHand: "left_hand",
    openvr.TrackedControllerRole_RightHand: "right_hand",
}
_CONFIDENCES = {
    openvr.TrackingResult_Running_OK: rig.MEASURED,
    openvr.TrackingResult_Running_OutOfRange: rig.INFERRED,
}
"""Any other result, such as rotation only, leaves no position to trust."""

_NOT_INSTALLED = "SteamVR is not installed for this user"
_CAUSES = {
    openvr.VRInitError_Init_InstallationNotFound: _NOT_INSTALLED,
    openvr.VRInitError_Init_PathRegistryNotFound: _NOT_INSTALLED,
    openvr.VRInitError_Init_NoServerForBackgroundApp: "SteamVR is not running",
    openvr.VRInitError_Init_HmdNotFound: "SteamVR finds no headset",
}
_MOST_EVENTS = 256


class Unavailable(MocapError):
    """SteamVR is not there, or has gone."""

    @property
    def retry_s(self) -> float:
        # Where SteamVR is not installed, its library prints a line at each attempt.
        return 30.0 if str(self) == _NOT_INSTALLED else 1.0


class Session:
    """`runtime` is the `openvr` module, or a stand-in for it."""

    def __init__(self, runtime: Any) -> None:
        self._runtime = runtime
        self._poses = (openvr.TrackedDevicePose_t * openvr.k_unMaxTrackedDeviceCount)()
        self._identities: dict[int, Identity | None] = {}
        try:
            # A background application neither starts SteamVR nor keeps it running.
            self._system = runtime.init(openvr.VRApplication_Background)
            self._models = runtime.VRRenderModels()
        except openvr.OpenVRError as error:
            self.close()
            cause = _CAUSES.get(getattr(error, "error_value", None))
            raise Unavailable(cause or f"SteamVR cannot be used: {type(error).__name__}") from None

    def sample(self) -> list[Sighting]:
        """Every device that is tracking now. After `Unavailable`, only `close` may be called."""
        self._read_events()
        self._system.getDeviceToAbsoluteTrackingPose(
            openvr.TrackingUniverseStanding, 0.0, self._poses
        )
        sightings = []
        for slot, pose in enumerate(self._poses):
            if not (pose.bDeviceIsConnected and pose.bPoseIsValid):
                continue
            if slot not in self._identities:
                self._identities[slot] = self._identify(slot)
            device, confidence = self._identities[slot], _CONFIDENCES.get(pose.eTrackingResult)
            if device and confidence:
                sightings.append(
                    Sighting(device, _array(pose.mDeviceToAbsoluteTracking), confidence)
                )
        return sightings

    def refresh(self) -> None:
        """Asks again who is who. A SteamVR that has crashed sends no event, but fails here."""
        self._identities.clear()
        self._text(openvr.k_unTrackedDeviceIndex_Hmd, openvr.Prop_SerialNumber_String)

    def close(self) -> None:
        self._runtime.shutdown()

    def _read_events(self) -> None:
        event = openvr.VREvent_t()
        for _ in range(_MOST_EVENTS):
            if not self._system.pollNextEvent(event):
                return
            if event.eventType == openvr.VREvent_Quit:
                # Not acknowledged: that promises to exit, and SteamVR ends a process that does not.
                raise Unavailable("SteamVR has quit")
            if event.eventType == openvr.VREvent_TrackedDeviceRoleChanged:
                self._identities.clear()

    def _identify(self, slot: int) -> Identity | None:
        kind = self._system.getTrackedDeviceClass(slot)
        serial = self._text(slot, openvr.Prop_SerialNumber_String) or f"slot-{slot}"
        if kind == openvr.TrackedDeviceClass_HMD:
            return Identity(serial, "head")
        if kind == openvr.TrackedDeviceClass_Controller:
            hand = HANDS.get(self._system.getControllerRoleForTrackedDeviceIndex(slot))
            return Identity(serial, hand, grip=self._grip(slot)) if hand else None
        if kind == openvr.TrackedDeviceClass_GenericTracker:
            role = self._text(slot, openvr.Prop_ControllerType_String).removeprefix(ROLE_PREFIX)
            return Identity(serial, role=role)
        return None

    def _grip(self, slot: int) -> Transform:
        """A controller's raw pose is near its tip. Its render model says where the fist is."""
        model = self._text(slot, openvr.Prop_RenderModelName_String)
        for component in (openvr.k_pch_Controller_Component_OpenXR_Grip, "grip"):
            found, state = self._models.getComponentState(
                model,
                component,
                openvr.VRControllerState_t(),
                openvr.RenderModel_ControllerMode_State_t(),
            )
            if found and is_rigid(grip := _array(state.mTrackingToComponentLocal)):
                return Transform.from_xr_matrix(grip)
        return RAW_TO_GRIP

    def _text(self, slot: int, key: int) -> str:
        try:
            return str(self._system.getStringTrackedDeviceProperty(slot, key))
        except openvr.error_code.TrackedProp_CouldNotContactServer:
            raise Unavailable("SteamVR has stopped answering") from None
        except (openvr.OpenVRError, UnicodeDecodeError):
            return ""


def _array(matrix: Any) -> Any:
    with np.errstate(invalid="ignore"):  # A signalling NaN warns as it is widened
        return np.frombuffer(matrix, np.float32).reshape(3, 4).astype(float)
