"""What the relay needs in order to publish, or follow, many sources that come and go."""

from collections.abc import Callable
from typing import TypeVar

from rclpy.node import Node

from mocap_core.frames import NANOSECONDS
from mocap_relay import clock

T = TypeVar("T")
MAX_SOURCES = 4096


class Sources(dict[str, T]):
    """Makes what a source needs when it is first met, and forgets the oldest of too many."""

    def __init__(self, make: Callable[[str], T]) -> None:
        self._make = make

    def __missing__(self, source: str) -> T:
        if len(self) >= MAX_SOURCES:
            del self[next(iter(self))]
        return self.setdefault(source, self._make(source))


def ros_time(node: Node, time: float) -> int:
    """A time of the gateway's clock on the node's, in nanoseconds."""
    age_ns = round((clock.now() - time) * NANOSECONDS)
    return max(int(node.get_clock().now().nanoseconds) - age_ns, 0)
