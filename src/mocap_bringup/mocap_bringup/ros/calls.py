"""Visiting a running graph, and calling its services."""

import contextlib
import os
import time
from collections.abc import Iterator

import rclpy
from rclpy.node import Node

from mocap_core.errors import MocapError, unknown
from mocap_core.ros.node import init
from mocap_core.ros.spinning import spinning
from mocap_msgs import srv

SETTLE_S = 1.5
"""Discovery has no end, so it counts as done once nothing new has come for this long."""
LEAST_S = 3.5
"""A node with Fast DDS's own settings announces itself every 3 s."""
PATIENCE_S = 10.0


@contextlib.contextmanager
def visitor(settle: bool = True) -> Iterator[Node]:
    """A spinning node that has had time to discover the others, unless it need not `settle`."""
    os.environ.setdefault("ROS_AUTOMATIC_DISCOVERY_RANGE", "LOCALHOST")
    init()
    try:
        node = Node(f"_mocap_{os.getpid()}")
        with spinning(node):
            if settle:
                _discover(node)
            yield node
    finally:
        rclpy.shutdown()


def _discover(node: Node) -> None:
    began = time.monotonic()
    known: set[str] = set()
    done_s = began + LEAST_S
    while time.monotonic() < min(done_s, began + PATIENCE_S):
        services = {name for name, _ in node.get_service_names_and_types() if "/_" not in name}
        if services != known:
            known, done_s = services, max(done_s, time.monotonic() + SETTLE_S)
        time.sleep(0.1)


def find_service(node: Node, kind: str, what: str, owner: str = "", world: str = "") -> str:
    """The only service of type `mocap_msgs/srv/<kind>`, or that of the node named `owner`."""
    offered = {
        name.rpartition("/")[0]: name
        for name, types in node.get_service_names_and_types()
        if f"mocap_msgs/srv/{kind}" in types and name.startswith(_path(world) + "/")
    }
    if not offered:
        raise MocapError(f"no {what} is running in {world or 'this ROS domain'}")
    matching = [path for path in offered if path.endswith(_path(owner))]
    if not matching:
        raise MocapError(unknown(what, owner, [path.rpartition("/")[2] for path in offered]))
    if len(matching) > 1:
        raise MocapError(f"choose one of: {', '.join(path[1:] for path in matching)}")
    return str(offered[matching[0]])


def call(node: Node, kind: str, service: str, takes_s: float = 0.0, **request: object) -> str:
    """The message of a service that succeeded. That of one that failed is raised."""
    service_type = getattr(srv, kind)
    client, response = node.create_client(service_type, service), None
    if client.wait_for_service(PATIENCE_S):
        response = client.call(service_type.Request(**request), takes_s + PATIENCE_S)
    if response is None or not response.success:
        raise MocapError(f"{service}: {response.message if response else 'no answer came'}")
    return str(response.message)


def _path(name: str) -> str:
    return f"/{name.strip('/')}".rstrip("/")
