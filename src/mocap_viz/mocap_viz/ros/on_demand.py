"""A node that reads nothing while nobody reads it."""

import math
from collections.abc import Callable, Iterable, Iterator

from rclpy.clock import Clock
from rclpy.clock_type import ClockType
from rclpy.node import Node
from rclpy.publisher import Publisher
from rclpy.subscription import Subscription

from mocap_core import rig
from mocap_core.frames import NANOSECONDS, BodyFrame
from mocap_core.poses import Poses
from mocap_core.ros import state, topics
from mocap_core.ros.diagnostics import DiagnosticsPublisher

CHECK_PERIOD_S = 0.5
REMEMBERED = 4096
"""Bodies whose next due stamp is kept."""


class OnDemandNode(Node):
    """Subscribes while any of `outputs` has a subscriber, and not otherwise."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._inputs: list[Subscription] = []
        self._due_ns: dict[str, int] = {}
        self._shown = 0
        self._diagnostics = DiagnosticsPublisher(self)
        self.steady = Clock(clock_type=ClockType.STEADY_TIME)
        self.create_timer(CHECK_PERIOD_S, self._check, clock=self.steady)
        self.create_timer(1.0, self._diagnose, clock=self.steady)

    def outputs(self) -> Iterable[Publisher]:
        raise NotImplementedError

    def on_frames(self, frames: list[BodyFrame]) -> None:
        raise NotImplementedError

    def subscribe(self) -> list[Subscription]:
        return [state.subscribe_skeletons(self, topics.SKELETONS, self.on_frames)]

    def rest(self) -> None:
        """Called when the last subscriber has gone."""

    def bodies(
        self, frames: list[BodyFrame], wanted: Callable[[str], bool], rate: float = math.inf
    ) -> Iterator[tuple[str, int, Poses]]:
        """The name, stamp and pose of each wanted body's newest frame, unless it is too soon."""
        newest = {
            name: (frame, row)
            for frame in frames
            if frame.rig == rig.NAME
            for row, name in enumerate(frame.names)
        }
        if len(self._due_ns) > REMEMBERED:
            self._due_ns.clear()
        period_ns = NANOSECONDS / rate
        for name, (frame, row) in newest.items():
            stamp_ns = frame.origin.stamp_ns
            early_ns = self._due_ns.get(name, 0) - stamp_ns
            # Half a period's grace, so that a source at just this rate loses none to its jitter.
            if wanted(name) and not period_ns / 2 <= early_ns <= 2 * period_ns:
                on_time = abs(early_ns) < period_ns
                self._due_ns[name] = stamp_ns + early_ns * on_time + round(period_ns)
                self._shown += 1
                yield name, stamp_ns, frame.poses[row]

    def _check(self) -> None:
        wanted = any(output.get_subscription_count() for output in self.outputs())
        if wanted and not self._inputs:
            self._inputs = self.subscribe()
        elif self._inputs and not wanted:
            while self._inputs:
                self.destroy_subscription(self._inputs.pop())
            self.rest()

    def _diagnose(self) -> None:
        message = "publishing" if self._shown else "waiting for a body"
        values = {"bodies_per_second": self._shown}
        self._diagnostics.publish(True, message if self._inputs else "nobody subscribes", values)
        self._shown = 0
