"""Waking for state messages without the executor.

rclpy's executor rebuilds a wait set of every publisher, service and timer in Python each time it
wakes, which costs more than handling a frame. This module waits on the state subscriptions alone.
It is the only one that uses rclpy's private `WaitSet` and `take_message`.
"""

import threading
import weakref
from collections.abc import Iterator
from typing import Any

from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.node import Node
from rclpy.subscription import Subscription

from mocap_core.ros import qos
from mocap_core.turns import Turn

_FOR_EVER = -1
_marked: weakref.WeakSet[Subscription] = weakref.WeakSet()


def mark(subscription: Subscription) -> None:
    """Lets `FastLane` serve a subscription. Under any other executor it works as usual."""
    _marked.add(subscription)


def take_waiting(subscription: Subscription) -> Iterator[Any]:
    # Bounded, so that a flood cannot starve the node's timers.
    for _ in range(qos.STATE.depth):
        with subscription.handle:
            taken = subscription.handle.take_message(subscription.msg_type, subscription.raw)
        if taken is None:
            return
        yield taken[0]


class FastLane:
    """Serves the subscriptions that `node` has marked by now. Callbacks run holding `turn`."""

    def __init__(self, node: Node, turn: Turn) -> None:
        self.subscriptions = [each for each in node.subscriptions if each in _marked]
        self._turn = turn
        self._context = node.context.handle
        self._waker = rclpy_implementation.GuardCondition(self._context)
        self._stopping = threading.Event()

    def run(self) -> None:
        waiting = rclpy_implementation.WaitSet(
            len(self.subscriptions), 1, 0, 0, 0, 0, self._context
        )
        while not self._stopping.is_set():
            waiting.clear_entities()
            waiting.add_guard_condition(self._waker)
            for subscription in self.subscriptions:
                waiting.add_subscription(subscription.handle)
            waiting.wait(_FOR_EVER)
            for index, subscription in enumerate(self.subscriptions):
                if waiting.is_ready("subscription", index):
                    with self._turn:
                        # Its callback drains the rest.
                        if (first := next(take_waiting(subscription), None)) is not None:
                            subscription.callback(first)

    def stop(self) -> None:
        self._stopping.set()
        self._waker.trigger_guard_condition()
