"""The body node: tracked points in, whole bodies out."""

import time

from rclpy.clock import Clock
from rclpy.clock_type import ClockType
from rclpy.node import Node

from mocap_body.settings import BodySettings
from mocap_body.solver import BodySolver
from mocap_core.frames import BodyFrame
from mocap_core.ros import state, topics
from mocap_core.ros.node import declare_settings, run_node

AGEING_PERIOD_S = 0.5
FRAMES_AT_ONCE = 4
"""Of each source."""
GATHER_S = 0.016
"""A step costs nearly the same for one player as for a hundred, so with several sources it pays
to let a frame of each come in before the next."""


class BodyNode(Node):
    def __init__(self) -> None:
        super().__init__("body")
        self._solver = BodySolver(declare_settings(self, BodySettings))
        self._last_sources: set[str] = set()
        self._publish = state.skeleton_publisher(self, topics.INFERRED_SKELETONS)
        state.subscribe_trackers(self, topics.SOURCE_TRACKERS, self._on_trackers)
        # Movement runs on the frames' stamps. Only who is still here goes by arrival.
        self.create_timer(
            AGEING_PERIOD_S,
            lambda: self._solver.age(AGEING_PERIOD_S),
            clock=Clock(clock_type=ClockType.STEADY_TIME),
        )

    def _on_trackers(self, frames: list[BodyFrame]) -> None:
        started, sources = time.monotonic(), {frame.origin.source for frame in frames}
        # A backlog goes out as it is solved, or the stage would take the silence for a departure.
        size = FRAMES_AT_ONCE * len(sources)
        for start in range(0, len(frames), size):
            for frame in self._solver.solve(frames[start : start + size]):
                self._publish(frame)
        if len(sources | self._last_sources) > 1:
            time.sleep(max(started + GATHER_S - time.monotonic(), 0))
        self._last_sources = sources


def main() -> None:
    run_node(BodyNode)
