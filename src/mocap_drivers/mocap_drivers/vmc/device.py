"""A VMC sender, on a UDP port."""

from mocap_core.frames import NANOSECONDS
from mocap_drivers.avatar_device import AvatarDevice
from mocap_drivers.capture import Capture
from mocap_drivers.device import Clock, Device
from mocap_drivers.vmc.decoder import Decoder
from mocap_drivers.vmc.framing import IDLE_NS
from mocap_drivers.vmc.settings import VmcSettings

ADVICE = "load an avatar in the tracking program, and turn on its VMC sender with this port"


class _VmcDevice(AvatarDevice):
    def __init__(self, settings: VmcSettings, now_ns: Clock) -> None:
        self._frames = Decoder(settings)
        super().__init__(settings, now_ns, self._frames, ADVICE)

    def read(self, timeout_s: float) -> Capture:
        if self._frames.is_waiting:
            timeout_s = min(timeout_s, IDLE_NS / NANOSECONDS)
        capture = super().read(timeout_s)
        if not capture.packets:
            capture.extend(self._frames.flush(self._now_ns()))
        return capture


def open_device(settings: VmcSettings, now_ns: Clock) -> Device:
    return _VmcDevice(settings, now_ns)
