"""A subscriber that counts what a driver publishes."""

import contextlib
import time

import rclpy

from mocap_core.frames import BodyFrame
from mocap_core.ros import state, topics
from mocap_core.ros.node import init
from mocap_core.ros.spinning import spinning


class Counter:
    def __init__(self, namespace: str) -> None:
        init()
        self._arrivals: list[tuple[int, int, int]] = []
        node = rclpy.create_node("counter", namespace=namespace)
        state.subscribe_skeletons(node, topics.SOURCE_SKELETONS, self._note)
        self._running = contextlib.ExitStack()
        self._running.callback(rclpy.shutdown)
        self._running.enter_context(spinning(node))

    def take(self) -> list[tuple[int, int, int]]:
        """For each message since the last call: its arrival, its stamp and its bodies."""
        arrivals, self._arrivals = self._arrivals, []
        return arrivals

    def close(self) -> None:
        self._running.close()

    def _note(self, frames: list[BodyFrame]) -> None:
        now_ns = time.time_ns()
        self._arrivals += [(now_ns, frame.origin.stamp_ns, len(frame.ids)) for frame in frames]
