"""Visiting a running graph, and calling its services."""

import contextlib
import os
import threading
import time
from collections.abc import Iterator

import rclpy
from rclpy.node import Node

from mocap_core.errors import MocapError, unknown
from mocap_core.ros.node import init
from mocap_core.ros.spinning import spinning
from mocap_msgs.srv import Calibrate

SETTLE_S = 1.5
"""Discovery has no end, so it counts as done once nothing new has come for this long."""
EMPTY_S = 5.0
"""Before we believe that nobody is there. Fast DDS announces a node every 3 s."""
PATIENCE_S = 10.0


@contextlib.contextmanager
def visitor() -> Iterator[Node]:
    """A spinning node that has had time to discover the others."""
    os.environ.setdefault("ROS_AUTOMATIC_DISCOVERY_RANGE", "LOCALHOST")
    init()
    try:
        node = Node(f"_mocap_{os.getpid()}")
        with spinning(node):
            _discover(node)
            yield node
    finally:
        rclpy.shutdown()


def _discover(node: Node) -> None:
    began = time.monotonic()
    known: set[str] = set()
    done_s = began + EMPTY_S
    while time.monotonic() < min(done_s, began + PATIENCE_S):
        services = {name for name, _ in node.get_service_names_and_types() if "/_" not in name}
        if services != known:
            known, done_s = services, time.monotonic() + SETTLE_S
        time.sleep(0.1)


def find_calibration(node: Node, source: str) -> str:
    """The service of the source that `node` or `world/node` names, or of the only one."""
    found = [
        name.removesuffix("/calibrate")
        for name, types in node.get_service_names_and_types()
        if "mocap_msgs/srv/Calibrate" in types
    ]
    if not found:
        raise MocapError("no source is running in this ROS domain")
    matching = [name for name in found if not source or name.endswith(f"/{source.strip('/')}")]
    if not matching:
        raise MocapError(unknown("source", source, [name.rpartition("/")[2] for name in found]))
    if len(matching) > 1:
        raise MocapError(f"name one of these sources: {', '.join(name[1:] for name in matching)}")
    return f"{matching[0]}/calibrate"


def calibrate(node: Node, service: str, pose: str, delay: float, height: float) -> str:
    client, done = node.create_client(Calibrate, service), threading.Event()
    if client.wait_for_service(PATIENCE_S):
        call = client.call_async(
            Calibrate.Request(pose=pose, delay=float(delay), height=float(height))
        )
        call.add_done_callback(lambda _: done.set())
        done.wait(delay + PATIENCE_S)
    if not done.is_set():
        raise MocapError(f"{service} does not answer")
    if not call.result().success:
        raise MocapError(f"not calibrated: {call.result().message}")
    return str(call.result().message)
