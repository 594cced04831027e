"""A VMC sender, on a UDP port."""

from typing import Any

from mocap_core.frames import NANOSECONDS
from mocap_drivers.capture import Capture
from mocap_drivers.device import Clock, Device, UdpDevice
from mocap_drivers.vmc.decoder import Decoder
from mocap_drivers.vmc.framing import IDLE_NS
from mocap_drivers.vmc.settings import VmcSettings

ADVICE = "load an avatar in the tracking program, and turn on its VMC sender with this port"


class _VmcDevice(UdpDevice):
    def __init__(self, settings: VmcSettings, now_ns: Clock) -> None:
        self._decoder = Decoder(settings)
        super().__init__(settings, now_ns, self._decoder.decode, ADVICE)

    def read(self, timeout_s: float) -> Capture:
        if self._decoder.is_waiting:
            timeout_s = min(timeout_s, IDLE_NS / NANOSECONDS)
        capture = super().read(timeout_s)
        if not capture.packets:
            capture.extend(self._decoder.flush(self._now_ns()))
        return capture

    def calibrate(self, pose: str) -> Any:
        return self._decoder.calibrate(pose)

    def restore(self, saved: Any) -> None:
        self._decoder.restore(saved)


def open_device(settings: VmcSettings, now_ns: Clock) -> Device:
    return _VmcDevice(settings, now_ns)
