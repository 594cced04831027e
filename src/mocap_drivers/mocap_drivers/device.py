"""The I/O around a decoder. A driver's node, `mocap send` and `mocap doctor` all read a device."""

import ipaddress
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from mocap_drivers.capture import Capture
from mocap_drivers.settings import UdpSettings
from mocap_drivers.udp import Datagram, Listener

Clock: TypeAlias = Callable[[], int]
"""The present, in nanoseconds, on the clock that stamps must follow."""


class Device:
    """Its constructor raises `MocapError` for what only a change of settings can mend.

    After that nothing raises: a device that is unplugged says so in `problems`, and keeps trying.
    All calls come from one thread.
    """

    plays_once = False
    """A recording that does not loop, whose start should wait for a subscriber."""
    finished = False
    """It has reached its end."""
    start_s = 0.0
    """How long a device that is sound may take to give its first samples."""
    where = ""
    """Such as "UDP port 9763 of 127.0.0.1"."""

    def read(self, timeout_s: float) -> Capture:
        """Returns as soon as there is anything, or empty-handed after `timeout_s`."""
        raise NotImplementedError

    def explain_silence(self, heard: bool) -> str:
        """One line of likely causes. `heard` means that packets come, but nothing of use."""
        return f"nothing comes from {self.where}"

    def calibrate(self, pose: str) -> Any:
        """Does the device's own part of a calibration, such as finding rest rotations.

        Its performers have been holding `pose`, a key of `stances.STANCES`, for a second. Returns
        plain values to save for `restore`, or raises `MocapError`. Floor, facing and height are
        measured afterwards, in the same way for every device.
        """
        return None

    def restore(self, saved: Any) -> None:
        """Takes what `calibrate` once returned, or None to undo it. It may raise `MocapError`."""

    def close(self) -> None:
        pass


class UdpDevice(Device):
    """One that sends to our port unasked. `advice` says how to make it do so."""

    def __init__(
        self,
        settings: UdpSettings,
        now_ns: Clock,
        decode: Callable[[Sequence[Datagram]], Capture],
        advice: str,
    ) -> None:
        self._port = Listener(settings.host, settings.port)
        self._host, number = self._port.getsockname()[:2]
        self.where = f"UDP port {number} of {self._host}"
        self._now_ns, self._decode, self._advice = now_ns, decode, advice

    def read(self, timeout_s: float) -> Capture:
        datagrams = self._port.take(timeout_s, self._now_ns)
        capture = self._decode(datagrams)
        capture.packets = len(datagrams)
        return capture

    def explain_silence(self, heard: bool) -> str:
        if heard:
            return f"datagrams arrive on {self.where}, but hold no body: {self._advice}"
        if ipaddress.ip_address(self._host).is_loopback:
            route = "Only this machine can send here; for any other, set host to 0.0.0.0"
        else:
            route = "Check that the sender has this machine's address, and no firewall is between"
        return f"listening on {self.where}, but nothing arrives: {self._advice}. {route}"

    def close(self) -> None:
        self._port.close()
