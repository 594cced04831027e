"""UDP sockets for drivers and simulators, with errors that a user can act on."""

import errno
import select
import socket
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

from mocap_core.errors import MocapError

LARGEST_DATAGRAM = 65535
BUFFER_BYTES = 4 << 20
"""Asked of the kernel, which may grant less, to ride out a stall."""
BATCH = 64


class Datagram(NamedTuple):
    data: bytes
    sender: Hashable
    arrival_ns: int


class BadPacket(MocapError):
    """A datagram that cannot be used. The driver says why, and carries on."""


class Listener(socket.socket):
    """A bound port, which is not shared: two drivers on one would each get half a stream."""

    def __init__(self, host: str, port: int) -> None:
        family, address = _resolve(host, port)
        super().__init__(family, socket.SOCK_DGRAM)
        self.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, BUFFER_BYTES)
        self.setblocking(False)
        try:
            self.bind(address)
        except OSError as error:
            self.close()
            cause = {
                errno.EADDRINUSE: "it is in use; stop the other program, or set another port",
                errno.EADDRNOTAVAIL: "host must be one of this machine's addresses, or 0.0.0.0",
            }.get(error.errno or 0, error.strerror)
            raise MocapError(f"cannot listen on UDP port {port} of {host}: {cause}") from None

    def take(self, timeout_s: float, now_ns: Callable[[], int]) -> list[Datagram]:
        """Waits for a datagram, and returns it with those queued behind it."""
        datagrams: list[Datagram] = []
        if select.select([self], [], [], timeout_s)[0]:
            while len(datagrams) < BATCH:
                try:
                    data, sender = self.recvfrom(LARGEST_DATAGRAM)
                except BlockingIOError:
                    break
                datagrams.append(Datagram(data, sender, now_ns()))
        return datagrams


class Sender(socket.socket):
    """Sends whether or not anyone listens, as a device does."""

    def __init__(self, host: str, port: int) -> None:
        family, self._address = _resolve(host, port)
        super().__init__(family, socket.SOCK_DGRAM)

    def put(self, data: bytes) -> None:
        try:
            self.sendto(data, self._address)
        except OSError as error:
            host, port = self._address[:2]
            raise MocapError(f"cannot send to port {port} of {host}: {error.strerror}") from None


def _resolve(host: str, port: int) -> tuple[socket.AddressFamily, Any]:
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_DGRAM)
    except (OSError, UnicodeError):
        raise MocapError(f"host {host!r} is neither an address nor a known name") from None
    # IPv4 first: `localhost` often lists ::1 first, and devices seldom speak it.
    family, _, _, _, address = min(found, key=lambda entry: entry[0] != socket.AF_INET)
    return family, address
