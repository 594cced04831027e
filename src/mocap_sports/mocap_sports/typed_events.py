"""Typed twins of a game's events, for researchers who would rather not parse JSON."""

from collections.abc import Callable

from geometry_msgs.msg import Point, Vector3
from rclpy.node import Node

from mocap_core.ros import qos, topics
from mocap_msgs.msg import Basket, Event, EventId, Shot
from mocap_sports.game import GameEvent


class BasketballTwins:
    def __init__(self, node: Node) -> None:
        self._shots = node.create_publisher(Shot, topics.SHOTS, qos.EVENTS)
        self._baskets = node.create_publisher(Basket, topics.BASKETS, qos.EVENTS)
        self._in_flight: dict[tuple[str, int], EventId] = {}

    def __call__(self, event: GameEvent, twin: Event) -> None:
        details = event.details
        shared = {"header": twin.header, "id": twin.id, "performer": twin.performer}
        attempt = (event.performer, details["attempt"])
        if event.kind == "shot":
            self._in_flight[attempt] = twin.id
            self._shots.publish(
                Shot(
                    **shared,
                    hand=details["hand"],
                    position=Point(**_xyz(details["position"])),
                    velocity=Vector3(**_xyz(details["velocity"])),
                    spin=Vector3(**_xyz(details["spin"])),
                    assist=float(details["assist"]),
                )
            )
            return
        shot = self._in_flight.pop(attempt)
        if event.kind == "basket":
            self._baskets.publish(
                Basket(**shared, shot=shot, points=details["points"], style=details["style"])
            )


TWINS: dict[str, Callable[[Node], Callable[[GameEvent, Event], None]]] = {
    "basketball": BasketballTwins
}
"""By game. A game needs no entry here."""


def _xyz(values: list[float]) -> dict[str, float]:
    return dict(zip("xyz", values, strict=True))
