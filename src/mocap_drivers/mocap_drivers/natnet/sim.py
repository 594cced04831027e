"""`mocap sim natnet`."""

import contextlib
import socket
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mocap_core.errors import MocapError
from mocap_core.motion_files import read_motions
from mocap_core.settings import setting
from mocap_drivers.natnet.settings import NatNetSettings
from mocap_drivers.natnet.simulator import Motive, MotiveSettings
from mocap_drivers.simulation import paced
from mocap_drivers.udp import Listener

ABOUT = "OptiTrack Motive's NatNet server, with a skeleton for each recording"
GROUP = ("239.255.42.99", 1511)


@dataclass(frozen=True, kw_only=True)
class Settings(MotiveSettings):
    host: str = setting("127.0.0.1", "Address to serve on, as Motive's Local Interface")
    port: int = setting(NatNetSettings.command_port, "Command port", low=1, high=65535)
    multicast: bool = setting(False, f"Send frames to {GROUP[0]}, port {GROUP[1]}")


def run(files: Sequence[Path], settings: Settings) -> None:
    motions = [motion for file in files for motion in read_motions(file)]
    motive = Motive(motions, settings, GROUP if settings.multicast else None)
    with Listener(settings.host, settings.port) as port:
        if port.family != socket.AF_INET:
            raise MocapError(f"NatNet needs an IPv4 address, not {settings.host}")
        if settings.multicast:
            interface = socket.inet_aton(port.getsockname()[0])
            port.setsockopt(socket.IPPROTO_IP, socket.IP_MULTICAST_IF, interface)
        names = ", ".join(motion.performer for motion in motions)
        print(f"serving {names} on UDP port {settings.port} of {settings.host}", file=sys.stderr)
        for frame in paced(motive.frames(), settings.seconds):
            now_s = time.monotonic()
            with contextlib.suppress(ConnectionResetError):  # Windows, after a client has gone
                for data, sender, _ in port.take(0, time.time_ns):
                    if answer := motive.answer(data, sender, now_s):
                        _send(port, answer, sender)
            for client in [GROUP] if settings.multicast else motive.clients(now_s):
                _send(port, frame, client)


def _send(port: Listener, data: bytes, address: Any) -> None:
    """One client that cannot be reached must not stop the others' frames."""
    with contextlib.suppress(OSError):
        port.sendto(data, address)
