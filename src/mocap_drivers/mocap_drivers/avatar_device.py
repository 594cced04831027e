"""A UDP device whose decoder has rest rotations to calibrate."""

from collections.abc import Sequence
from typing import Any, Protocol

from mocap_drivers.capture import Capture
from mocap_drivers.device import Clock, UdpDevice
from mocap_drivers.settings import UdpSettings
from mocap_drivers.udp import Datagram


class _Decoder(Protocol):
    def decode(self, datagrams: Sequence[Datagram]) -> Capture: ...
    def calibrate(self, pose: str) -> Any: ...
    def restore(self, saved: Any) -> None: ...


class AvatarDevice(UdpDevice):
    def __init__(
        self, settings: UdpSettings, now_ns: Clock, decoder: _Decoder, advice: str
    ) -> None:
        super().__init__(settings, now_ns, decoder.decode, advice)
        self._decoder = decoder

    def calibrate(self, pose: str) -> Any:
        return self._decoder.calibrate(pose)

    def restore(self, saved: Any) -> None:
        self._decoder.restore(saved)
