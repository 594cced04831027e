"""A Unity stage, on a UDP port."""

from typing import Any

from mocap_drivers.device import Clock, Device, UdpDevice
from mocap_drivers.unity.decoder import Decoder
from mocap_drivers.unity.settings import UnitySettings

ADVICE = "have the Unity stage send each avatar's JSON, as one UDP datagram, to this port"


class _UnityDevice(UdpDevice):
    def __init__(self, settings: UnitySettings, now_ns: Clock) -> None:
        self._decoder = Decoder(settings)
        super().__init__(settings, now_ns, self._decoder.decode, ADVICE)

    def calibrate(self, pose: str) -> Any:
        return self._decoder.calibrate(pose)

    def restore(self, saved: Any) -> None:
        self._decoder.restore(saved)


def open_device(settings: UnitySettings, now_ns: Clock) -> Device:
    return _UnityDevice(settings, now_ns)
