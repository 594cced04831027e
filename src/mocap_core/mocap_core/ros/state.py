"""Publishing and receiving state as frames."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from rclpy.node import Node
from rclpy.subscription import Subscription

from mocap_core.errors import MocapError
from mocap_core.frames import BodyFrame, FaceFrame, HandFrame, LeanFrame, ObjectFrame
from mocap_core.ros import fast_lane, messages, qos
from mocap_msgs.msg import Faces, Hands, Leans, Objects, Skeletons, Trackers

F = TypeVar("F")
WARNING_PERIOD_S = 5.0


def subscribe_skeletons(
    node: Node, topic: str, handle: Callable[[list[BodyFrame]], None]
) -> Subscription:
    """Calls `handle` with every frame that is waiting, oldest first. Its arrays are read-only."""
    return subscribe(node, Skeletons, topic, messages.skeleton_bytes_reader(), handle, raw=True)


def subscribe_trackers(node: Node, topic: str, handle: Callable[[list[BodyFrame]], None]) -> None:
    subscribe(node, Trackers, topic, messages.from_trackers, handle)


def subscribe_objects(
    node: Node, topic: str, handle: Callable[[list[ObjectFrame]], None]
) -> Subscription:
    return subscribe(node, Objects, topic, messages.from_objects, handle)


def subscribe_hands(node: Node, topic: str, handle: Callable[[list[HandFrame]], None]) -> None:
    subscribe(node, Hands, topic, messages.from_hands, handle)


def subscribe_faces(node: Node, topic: str, handle: Callable[[list[FaceFrame]], None]) -> None:
    subscribe(node, Faces, topic, messages.from_faces, handle)


def subscribe_leans(node: Node, topic: str, handle: Callable[[list[LeanFrame]], None]) -> None:
    subscribe(node, Leans, topic, messages.from_leans, handle)


def skeleton_publisher(node: Node, topic: str) -> Callable[[BodyFrame], None]:
    """A function that publishes a frame. One with a NaN in it is dropped, with a warning."""
    return _publisher(node, Skeletons, topic, messages.to_skeleton_bytes)


def tracker_publisher(node: Node, topic: str) -> Callable[[BodyFrame], None]:
    return _publisher(node, Trackers, topic, messages.to_trackers)


def object_publisher(node: Node, topic: str) -> Callable[[ObjectFrame], None]:
    return _publisher(node, Objects, topic, lambda frame: [messages.to_objects(frame)])


def hand_publisher(node: Node, topic: str) -> Callable[[HandFrame], None]:
    return _publisher(node, Hands, topic, lambda frame: [messages.to_hands(frame)])


def face_publisher(node: Node, topic: str) -> Callable[[FaceFrame], None]:
    return _publisher(node, Faces, topic, lambda frame: [messages.to_faces(frame)])


def lean_publisher(node: Node, topic: str) -> Callable[[LeanFrame], None]:
    return _publisher(node, Leans, topic, lambda frame: [messages.to_leans(frame)])


def subscribe(
    node: Node,
    message_type: Any,
    topic: str,
    convert: Callable[[Any], F],
    handle: Callable[[list[F]], None],
    raw: bool = False,
) -> Subscription:
    def drain(first: Any) -> None:
        frames = []
        for message in (first, *fast_lane.take_waiting(subscription)):
            try:
                frames.append(convert(message))
            except MocapError as error:
                _warn(node, topic, error)
        if frames:
            handle(frames)

    # QoS events are not missed: a best-effort subscription suits every publisher.
    no_events = fast_lane.no_events()
    subscription = node.create_subscription(
        message_type, topic, drain, qos.STATE, raw=raw, event_callbacks=no_events
    )
    fast_lane.mark(subscription)
    return subscription


def _publisher(
    node: Node, message_type: Any, topic: str, convert: Callable[[F], Iterable[Any]]
) -> Callable[[F], None]:
    publisher = node.create_publisher(message_type, topic, qos.STATE)

    def publish(frame: F) -> None:
        try:
            for message in convert(frame):
                publisher.publish(message)
        except messages.BadFrame as error:
            _warn(node, topic, error)

    return publish


def _warn(node: Node, topic: str, error: MocapError) -> None:
    node.get_logger().warning(
        f"dropped a frame on {topic}: {error}", throttle_duration_sec=WARNING_PERIOD_S
    )
