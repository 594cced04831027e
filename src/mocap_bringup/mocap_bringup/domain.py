"""The ROS domain that a show runs in."""

import os
import socket
from collections.abc import Iterable
from dataclasses import dataclass

from mocap_bringup.show import Show
from mocap_core.errors import MocapError
from mocap_core.ros_domain import private_domain

_HIGHEST = 232
_held: list[socket.socket] = []


@dataclass(frozen=True)
class Domain:
    environment: dict[str, str]
    """Variables for each of the show's nodes."""
    notice: str = ""
    """For the user, if this is not the domain that their ROS tools look in."""


def claim_domain(show: Show) -> Domain:
    """The user's domain, unless a show with one of the same worlds is in it: they would mix."""
    wanted = os.environ.get("ROS_DOMAIN_ID", "").strip() or "0"
    if not wanted.isdecimal() or int(wanted) > _HIGHEST:
        raise MocapError(f"ROS_DOMAIN_ID must be a number from 0 to {_HIGHEST}, not {wanted!r}")
    local = {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST", "ROS_STATIC_PEERS": ""}
    if _reserve(wanted, show.worlds):
        return Domain({} if show.ros_network else local)
    clash = f"another show with the same world is running in ROS domain {wanted}"
    if show.ros_network:
        # The other machines would not follow it to a new domain.
        raise MocapError(f"{clash}; rename the world, or set another ROS_DOMAIN_ID")
    while not _reserve(free := private_domain()["ROS_DOMAIN_ID"], show.worlds):
        pass
    return Domain(
        {**local, "ROS_DOMAIN_ID": free}, f"{clash}, so this one has ROS_DOMAIN_ID={free}"
    )


def _reserve(domain: str, worlds: Iterable[str]) -> bool:
    """Takes all of these worlds until this process ends, or none."""
    markers = []
    try:
        for world in worlds:
            # Linux frees an abstract socket's name however its owner dies.
            markers.append(socket.socket(socket.AF_UNIX))
            markers[-1].bind(f"\0mocap/{int(domain)}/{world}")
    except OSError:
        for marker in markers:
            marker.close()
        return False
    _held.extend(markers)
    return True
