"""Asking a running show to record a gesture."""

from rclpy.node import Node

from mocap_bringup.ros.calls import PATIENCE_S
from mocap_core.errors import MocapError
from mocap_msgs.srv import RecordGesture


def find_service(node: Node, world: str) -> str:
    offered = dict(node.get_service_names_and_types())
    names = [name for name in offered if "mocap_msgs/srv/RecordGesture" in offered[name]]
    if world:
        names = [name for name in names if name.startswith(f"/{world.strip('/')}/")]
    if len(names) > 1:
        raise MocapError(f"pick one of these with --world: {', '.join(names)}")
    if not names:
        raise MocapError(
            f"no gestures node runs in {world or 'this ROS domain'}; see the show file"
        )
    return str(names[0])


def record(
    node: Node, service: str, name: str, performer: str, delay: float, seconds: float
) -> str:
    client = node.create_client(RecordGesture, service)
    request = RecordGesture.Request(
        gesture=name, performer=performer, delay=float(delay), seconds=float(seconds)
    )
    response = None
    if client.wait_for_service(PATIENCE_S):
        response = client.call(request, delay + seconds + PATIENCE_S)
    if response is None or not response.success:
        raise MocapError(f"not recorded: {response.message if response else 'no answer came'}")
    return str(response.message)
