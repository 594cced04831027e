"""Running a node's callbacks."""

import contextlib
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from rclpy.executors import Executor
from rclpy.node import Node

from mocap_core.ros.fast_lane import FastLane
from mocap_core.turns import Turn


class _SlowLane(Executor):
    """Serves all that the fast lane does not. The two take turns, so callbacks need no locks."""

    def __init__(self, node: Node) -> None:
        super().__init__(context=node.context)
        self._turn = Turn()
        self.fast_lane = FastLane(node, self._turn)
        self._stopping = threading.Event()
        # An entity that is ready ends the wait; waking the executor alone would only restart it.
        self._waker = node.create_guard_condition(self._stopping.set)
        self.add_node(node)

    def can_execute(self, entity: Any) -> bool:
        return entity not in self.fast_lane.subscriptions and super().can_execute(entity)

    def run(self) -> None:
        while not self._stopping.is_set():
            handler, _, _ = self.wait_for_ready_callbacks()
            with self._turn:
                handler()
                self.fast_lane.refresh()
            if error := handler.exception():
                raise error

    def stop(self) -> None:
        self._waker.trigger()


@contextlib.contextmanager
def spinning(node: Node, failed: threading.Event | None = None) -> Iterator[None]:
    """Spins `node` on other threads, then destroys it.

    If a callback raises, `failed` is set, and the error is raised again at the end.
    """
    slow = _SlowLane(node)
    lanes = (slow, slow.fast_lane)
    with ThreadPoolExecutor(len(lanes), "spin") as threads:
        runs = [threads.submit(lane.run) for lane in lanes]
        for run in runs:
            run.add_done_callback(lambda _: failed.set() if failed else None)
        try:
            yield
        finally:
            for lane in lanes:
                lane.stop()
            threads.shutdown()
            slow.shutdown()
            node.destroy_node()
    for run in runs:
        run.result()
