"""The cast, which says who may see whom, kept ahead of the messages that it governs."""

import asyncio
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any

from rclpy.node import Node

from mocap_core.ros import fast_lane, qos, topics
from mocap_msgs.msg import Cast
from mocap_relay import clock
from mocap_relay.gateway.sight import LINGER_S, CastSecrets
from mocap_relay.gateway.world import World
from mocap_relay.office.office import Office
from mocap_relay.protocol import MAX_NAME_LENGTH
from mocap_relay.ros.fields import to_fields
from mocap_relay.ros.reports import listen

Handler = Callable[[Any], None]


class CastGate:
    """Hands messages from ROS's threads to the loop. With `wait`, none before the first cast."""

    def __init__(self, node: Node, prefix: str, world: World, office: Office, wait: bool) -> None:
        self.waiting, world.knows_secrets = wait, not wait
        self._world, self._office = world, office
        self._loop = asyncio.get_running_loop()
        self._secrets = CastSecrets()
        self._held: deque[Callable[[], None]] = deque(maxlen=4 * qos.EVENTS.depth)
        self._casts = listen(node, Cast, prefix + topics.CAST, self._on_cast, qos.FACT_READER)

    def after_cast(self, handle: Handler, *, hold: bool) -> Handler:
        """While it waits, messages are dropped, or with `hold`, kept until the cast has come."""

        def hand_over(message: Any) -> None:
            # The stage sends a cast before the bodies that follow it, but ROS calls back by topic.
            for cast in fast_lane.take_waiting(self._casts):
                self._on_cast(cast)
            if not self.waiting:
                self._loop.call_soon_threadsafe(handle, message)
            elif hold:
                self._held.append(partial(handle, message))

        return hand_over

    def _on_cast(self, cast: Cast) -> None:
        self._loop.call_soon_threadsafe(self._recast, cast)
        self.waiting = False
        while self._held:
            self._loop.call_soon_threadsafe(self._held.popleft())

    def _recast(self, cast: Cast) -> None:
        seen_by = {role.name[:MAX_NAME_LENGTH]: role.seen_by for role in cast.roles}
        self._secrets.recast(seen_by, clock.now())
        self._apply()
        self._loop.call_later(LINGER_S + 0.1, self._apply)
        self._office.set_fact(topics.CAST, to_fields(cast))

    def _apply(self) -> None:
        self._world.set_secrets(self._secrets.at(clock.now()))
