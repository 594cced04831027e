"""Waking for state messages without the executor.

rclpy's executor rebuilds a wait set of every publisher, service and timer in Python each time it
wakes, which costs more than handling a frame. This module waits on the state subscriptions alone.
It is the only one that uses rclpy's private `WaitSet` and `take_message`.
"""

import contextlib
import threading
import weakref
from collections.abc import Iterator
from typing import Any

from rclpy.event_handler import SubscriptionEventCallbacks
from rclpy.exceptions import InvalidHandle
from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.node import Node
from rclpy.subscription import Subscription

from mocap_core.ros import qos
from mocap_core.turns import Turn

_FOR_EVER = -1
_marked: weakref.WeakSet[Subscription] = weakref.WeakSet()


def no_events() -> SubscriptionEventCallbacks:
    """For a marked subscription. Handlers of QoS events wake the executor with every message."""
    return SubscriptionEventCallbacks(use_default_callbacks=False)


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
    """Serves the subscriptions that `node` has marked. Callbacks run holding `turn`."""

    def __init__(self, node: Node, turn: Turn) -> None:
        self.subscriptions: list[Subscription] = []
        self._node, self._turn = node, turn
        self._waker = rclpy_implementation.GuardCondition(node.context.handle)
        self._stopping = threading.Event()
        self.refresh()

    def refresh(self) -> None:
        """Call holding the turn, after anything that may have made or destroyed a subscription."""
        marked = [each for each in self._node.subscriptions if each in _marked]
        if marked != self.subscriptions:
            self.subscriptions = marked
            self._waker.trigger_guard_condition()

    def run(self) -> None:
        while not self._stopping.is_set():
            with contextlib.ExitStack() as in_use:  # Which puts off their destruction
                with self._turn:
                    self.refresh()
                    served = self.subscriptions
                    for subscription in served:
                        in_use.enter_context(subscription.handle)
                self._serve_until_changed(served)

    def _serve_until_changed(self, served: list[Subscription]) -> None:
        context = self._node.context.handle
        waiting = rclpy_implementation.WaitSet(len(served), 1, 0, 0, 0, 0, context)
        while served is self.subscriptions and not self._stopping.is_set():
            waiting.clear_entities()
            waiting.add_guard_condition(self._waker)
            for subscription in served:
                waiting.add_subscription(subscription.handle)
            waiting.wait(_FOR_EVER)
            for index, subscription in enumerate(served):
                if waiting.is_ready("subscription", index):
                    with self._turn:
                        try:
                            first = next(take_waiting(subscription), None)
                        except InvalidHandle:  # It was destroyed while we waited
                            return
                        if first is not None:
                            subscription.callback(first)  # Which drains the rest

    def stop(self) -> None:
        self._stopping.set()
        self._waker.trigger_guard_condition()
