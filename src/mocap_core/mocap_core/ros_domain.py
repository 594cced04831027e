"""This machine's DDS domains: one of one's own, and whether one is crowded."""

import contextlib
import socket

from mocap_core.errors import MocapError

# Above 100, DDS's ports run into those that Linux hands out at random.
_DOMAINS = range(100, 20, -1)
_EARLY_SEATS = 16
"""Half of the 32 that ROS finds on loopback, since other programs' nodes take no seat."""
_held: list[socket.socket] = []


def private_domain() -> dict[str, str]:
    """Environment variables for a loopback-only domain, reserved until this process ends."""
    for domain in _DOMAINS:
        marker = socket.socket()
        try:
            # DDS uses this port number for UDP only, so the TCP port is free to act as a lock.
            marker.bind(("127.0.0.1", 7400 + 250 * domain))
        except OSError:
            marker.close()
            continue
        _held.append(marker)
        return {"ROS_DOMAIN_ID": str(domain), "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"}
    raise MocapError("every ROS domain for tests is in use")


def take_early_seat(domain: str) -> bool:
    """Whether this process is among the first few of ours there. It stays so until it ends."""
    marker = socket.socket(socket.AF_UNIX)
    for seat in range(_EARLY_SEATS):
        with contextlib.suppress(OSError):
            marker.bind(f"\0mocap/seats/{domain}/{seat}")
            _held.append(marker)
            return True
    marker.close()
    return False
