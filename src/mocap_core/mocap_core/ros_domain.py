"""A DDS domain of one's own on this machine, for tests and benchmarks."""

import socket

from mocap_core.errors import MocapError

# Above 100, DDS's ports run into those that Linux hands out at random.
_DOMAINS = range(100, 20, -1)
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
