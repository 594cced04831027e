"""NatNet's addresses, which are IPv4 only, and its multicast group."""

import socket
import sys

from mocap_core.errors import MocapError
from mocap_drivers.udp import BUFFER_BYTES, Listener


def ipv4(name: str) -> str:
    try:
        return socket.gethostbyname(name)
    except (OSError, UnicodeError):
        raise MocapError(f"server {name!r} is neither an IPv4 address nor a known name") from None


class GroupListener(Listener):
    """Hears a group on the interface that leads to `server`. Other clients may share its port."""

    def __init__(self, group: tuple[str, int], server: tuple[str, int]) -> None:
        socket.socket.__init__(self, type=socket.SOCK_DGRAM)
        address, port = group
        try:
            with socket.socket(type=socket.SOCK_DGRAM) as route:
                route.connect(server)  # This sends nothing
                membership = socket.inet_aton(address) + socket.inet_aton(route.getsockname()[0])
            self.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            self.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, BUFFER_BYTES)
            self.setblocking(False)
            self.bind(("" if sys.platform == "win32" else address, port))
            self.setsockopt(socket.IPPROTO_IP, socket.IP_ADD_MEMBERSHIP, membership)
        except OSError as error:
            self.close()
            raise MocapError(f"cannot join {address} on port {port}: {error.strerror}") from None
