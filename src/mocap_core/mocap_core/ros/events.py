"""Raising events."""

import json
from collections.abc import Mapping

from rclpy.node import Node

from mocap_core.frames import new_epoch
from mocap_core.ros import qos, topics
from mocap_core.ros.messages import WORLD_FRAME, to_time
from mocap_msgs.msg import Event, EventId


class EventPublisher:
    """Numbers one node's events and publishes them on `events`, for every spectator."""

    def __init__(self, node: Node, topic: str = topics.EVENTS) -> None:
        self._publisher = node.create_publisher(Event, topic, qos.EVENTS)
        self._origin = node.get_fully_qualified_name()
        self._epoch = new_epoch()
        self._sequence = 0

    def publish(
        self,
        kind: str,
        stamp_ns: int,
        performer: str = "",
        details: Mapping[str, object] | None = None,
    ) -> Event:
        """Returns the message, whose `header` and `id` a typed twin should share."""
        self._sequence += 1
        event = Event(
            id=EventId(origin=self._origin, epoch=self._epoch, sequence=self._sequence),
            kind=kind,
            performer=performer,
            details=json.dumps(dict(details), allow_nan=False) if details else "",
        )
        event.header.stamp = to_time(stamp_ns)
        event.header.frame_id = WORLD_FRAME
        self._publisher.publish(event)
        return event
