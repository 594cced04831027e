"""What takes SteamVR's place under the `openvr` package, fed by `mocap sim headset`.

Only the native function tables are replaced. The driver still calls the package's own classes, with
its own structures, constants and exceptions.
"""

import ctypes
import time
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any

import openvr

from mocap_drivers.udp import Listener

MAGIC = b"mocapVR1"
CRASH_S = 1.0
"""A simulator that is silent for this long has crashed."""


class Slot(ctypes.Structure):
    """All that is known of one device."""

    _fields_ = (
        ("pose", openvr.TrackedDevicePose_t),
        ("grip", openvr.HmdMatrix34_t),
        ("kind", openvr.ETrackedDeviceClass),
        ("hand", openvr.ETrackedControllerRole),
        ("serial", ctypes.c_char * 32),
        ("controller_type", ctypes.c_char * 32),
    )


def encode(slots: Sequence[Slot]) -> bytes:
    """A datagram. One without slots makes SteamVR quit."""
    return MAGIC + b"".join(map(bytes, slots))


class StandIn:
    """Has the `openvr` module's `init`, `VRRenderModels` and `shutdown`."""

    def __init__(self, port: int) -> None:
        self._port = Listener("127.0.0.1", port)
        self._slots: list[Slot] = []
        self._heard_s = 0.0
        self._events: deque[int] = deque(maxlen=16)
        self._callbacks: list[Any] = []
        self._system = self._interface(
            openvr.IVRSystem,
            openvr.IVRSystem_FnTable(),
            getDeviceToAbsoluteTrackingPose=self._fill_poses,
            getTrackedDeviceClass=lambda slot: self._slot(slot).kind,
            getControllerRoleForTrackedDeviceIndex=lambda slot: self._slot(slot).hand,
            getStringTrackedDeviceProperty=self._fill_text,
            pollNextEvent=self._next_event,
        )
        self._models = self._interface(
            openvr.IVRRenderModels, openvr.IVRRenderModels_FnTable(), getComponentState=self._grip
        )

    def init(self, application: int) -> Any:
        self._receive()
        self._events.clear()
        if not self._slots:
            error = openvr.VRInitError_Init_NoServerForBackgroundApp
            openvr.error_code.InitError.check_error_value(error)
        return self._system

    def VRRenderModels(self) -> Any:
        return self._models

    def shutdown(self) -> None:
        pass

    def close(self) -> None:
        self._port.close()

    def _interface(self, wrapper: Any, table: Any, **functions: Callable[..., Any]) -> Any:
        for name, function in functions.items():
            declared = dict(table._fields_)[name]
            # As `c_char_p`, a buffer to fill would arrive as a copy.
            arguments = [
                ctypes.c_void_p if a is ctypes.c_char_p else a for a in declared._argtypes_
            ]
            callback = openvr.OPENVR_FNTABLE_CALLTYPE(declared._restype_, *arguments)(function)
            self._callbacks.append(callback)
            setattr(table, name, ctypes.cast(callback, declared))
        interface = object.__new__(wrapper)
        interface.function_table = table
        return interface

    def _receive(self) -> None:
        size = ctypes.sizeof(Slot)
        while datagrams := self._port.take(0, time.monotonic_ns):
            for data, _, _ in datagrams:
                count, spare = divmod(len(data) - len(MAGIC), size)
                if not data.startswith(MAGIC) or spare or count > openvr.k_unMaxTrackedDeviceCount:
                    continue
                slots = list((Slot * count).from_buffer_copy(data, len(MAGIC)))
                if not slots:
                    self._events.append(openvr.VREvent_Quit)
                elif [slot.hand for slot in slots] != [slot.hand for slot in self._slots]:
                    self._events.append(openvr.VREvent_TrackedDeviceRoleChanged)
                self._slots, self._heard_s = slots, time.monotonic()
        if time.monotonic() - self._heard_s > CRASH_S:
            self._slots = []

    def _slot(self, index: int) -> Slot:
        return self._slots[index] if index < len(self._slots) else Slot()

    def _next_event(self, event: Any, size: int) -> bool:
        self._receive()
        if not self._events:
            return False
        event.contents.eventType = self._events.popleft()
        return True

    def _fill_poses(self, origin: int, ahead_s: float, poses: Any, count: int) -> None:
        ctypes.memset(poses, 0, count * ctypes.sizeof(openvr.TrackedDevicePose_t))
        for index, slot in enumerate(self._slots[:count]):
            poses[index] = slot.pose

    def _fill_text(self, index: int, key: int, buffer: int | None, size: int, error: Any) -> int:
        text = {
            openvr.Prop_SerialNumber_String: self._slot(index).serial,
            openvr.Prop_ControllerType_String: self._slot(index).controller_type,
            openvr.Prop_RenderModelName_String: b"%d" % index,
        }.get(key, b"")
        if not self._slots:
            error[0] = openvr.TrackedProp_CouldNotContactServer
        elif not text:
            error[0] = openvr.TrackedProp_UnknownProperty
        elif not buffer or size <= len(text):
            error[0] = openvr.TrackedProp_BufferTooSmall
        else:
            error[0] = openvr.TrackedProp_Success
            ctypes.memmove(buffer, text + b"\0", len(text) + 1)
        return len(text) + 1

    def _grip(self, model: int, component: int, buttons: Any, mode: Any, state: Any) -> bool:
        """A model's name is its slot's number. Like a real one, it may have no grip."""
        grip = self._slot(int(ctypes.string_at(model) or 0)).grip
        state.contents.mTrackingToComponentLocal = grip
        return any(bytes(grip))
