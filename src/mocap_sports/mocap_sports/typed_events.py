"""Typed twins of a game's events, for researchers who would rather not parse JSON."""

from collections.abc import Callable, Mapping
from typing import Any

from geometry_msgs.msg import Point, Vector3
from rclpy.node import Node

from mocap_core.ros import qos, topics
from mocap_msgs.msg import Basket, Event, EventId, Hit, Kick, Shot
from mocap_sports.game import GameEvent

_FROM_JSON: dict[type, Callable[[Any], Any]] = {
    Point: lambda xyz: Point(**dict(zip("xyz", map(float, xyz), strict=True))),
    Vector3: lambda xyz: Vector3(**dict(zip("xyz", map(float, xyz), strict=True))),
}


class _Twin:
    """Each detail fills the field of its name. A field with no detail stays zero."""

    def __init__(self, node: Node, message_type: Any, topic: str) -> None:
        self._type = message_type
        self._publisher = node.create_publisher(message_type, topic, qos.EVENTS)

    def publish(self, event: Event, details: Mapping[str, Any], **more: Any) -> None:
        message = self._type(header=event.header, id=event.id, performer=event.performer, **more)
        for field in message.get_fields_and_field_types():
            if details.get(field) is not None:
                kind = type(getattr(message, field))
                setattr(message, field, _FROM_JSON.get(kind, kind)(details[field]))
        self._publisher.publish(message)


class _Basketball:
    def __init__(self, node: Node) -> None:
        self._shots = _Twin(node, Shot, topics.SHOTS)
        self._baskets = _Twin(node, Basket, topics.BASKETS)
        self._in_flight: dict[tuple[str, Any], EventId] = {}

    def __call__(self, event: GameEvent, sent: Event) -> None:
        attempt = (event.performer, event.details.get("attempt"))
        if event.kind == "shot":
            self._in_flight[attempt] = sent.id
            self._shots.publish(sent, event.details)
        elif event.kind in ("basket", "miss"):
            shot = self._in_flight.pop(attempt, EventId())
            if event.kind == "basket":
                self._baskets.publish(sent, event.details, shot=shot)


class _Boxing:
    def __init__(self, node: Node) -> None:
        self._hits = _Twin(node, Hit, topics.HITS)

    def __call__(self, event: GameEvent, sent: Event) -> None:
        if event.kind in ("hit", "block"):
            self._hits.publish(sent, event.details, blocked=event.kind == "block")


class _Football:
    def __init__(self, node: Node) -> None:
        self._kicks = _Twin(node, Kick, topics.KICKS)

    def __call__(self, event: GameEvent, sent: Event) -> None:
        if event.kind == "kick":
            self._kicks.publish(sent, event.details)


TWINS: dict[str, Callable[[Node], Callable[[GameEvent, Event], None]]] = {
    "basketball": _Basketball,
    "boxing": _Boxing,
    "football": _Football,
}
"""By game. A game needs no entry here."""
