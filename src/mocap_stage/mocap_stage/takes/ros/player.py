"""One replay: a take, played on a thread of its own."""

import dataclasses
import math
import threading
import time
from collections.abc import Callable
from pathlib import Path

from rclpy.node import Node
from rosgraph_msgs.msg import Clock

from mocap_core.errors import MocapError
from mocap_core.frames import NANOSECONDS
from mocap_core.ros import qos, topics
from mocap_core.ros.messages import to_time
from mocap_core.takes import Take
from mocap_stage.takes.ros import surroundings
from mocap_stage.takes.ros.outlets import Outlets
from mocap_stage.takes.run import HOLD_NS, Run, Stamps, Transport
from mocap_stage.takes.schedule import GAP_NS, Schedule
from mocap_stage.takes.settings import FASTEST, SLOWEST, WATCH, ReplaySettings

MATCH_S = 0.3
"""For the stage to find a new publisher. Until it has, frames are lost."""
SETTLE_S = 1.5
"""A show that is starting is up once nothing new has subscribed to its bodies for this long."""
PATIENCE_S = 30.0
CLOCK_NS = NANOSECONDS // 100


def checked_speed(speed: float) -> float:
    """A request's float32 is a little off 0.1."""
    if not SLOWEST <= (speed := round(speed, 6)) <= FASTEST:
        raise MocapError(f"the speed must be from {SLOWEST:g} to {FASTEST:g}, not {speed:g}")
    return speed


class Player:
    def __init__(
        self,
        node: Node,
        path: Path,
        settings: ReplaySettings,
        changed: Callable[[], None],
        paused: bool = False,
        show_is_starting: bool = False,
    ) -> None:
        """`changed` is called, on the player's thread, when the take loops or ends."""
        self._node, self._changed, self._show_is_starting = node, changed, show_is_starting
        self.mode, self._with_clock = surroundings.choose_mode(node, settings.mode), settings.clock
        self.check_surroundings()
        self.take = Take(path)
        try:
            self._outlets = Outlets(node, self.take, whole_world=self.mode == WATCH)
        except MocapError:
            self.take.close()
            raise
        self._stamps = Stamps.AS_SHOWN if self.mode == WATCH else Stamps.AS_MOVED
        self._clock = None
        if settings.clock:
            self._stamps = Stamps.AS_RECORDED
            self._clock = node.create_publisher(Clock, surroundings.CLOCK, qos.STATE)
        self.transport = Transport(self.take.start_ns, settings.speed, paused, settings.loop)
        self.finished = False
        self._lock = threading.Lock()
        self._interrupt, self._closing = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._play, name="replay")

    @property
    def position(self) -> float:
        return (min(self.transport.position_ns, self.take.end_ns) - self.take.start_ns) / 1e9

    def check_surroundings(self) -> None:
        """Raises if a game or a live source has come that this replay must not run beside."""
        surroundings.choose_mode(self._node, self.mode)
        if self._with_clock:
            surroundings.refuse_clock_if_live(self._node)

    def start(self) -> None:
        self._thread.start()

    def control(self, paused: bool, loop: bool, speed: float | None, seek: float | None) -> None:
        if seek is not None and math.isnan(seek):
            raise MocapError("the position is not a number")
        with self._lock:
            was = self.transport
            position_ns = was.position_ns
            if seek is not None:
                seconds = min(max(seek, 0), self.take.duration)
                position_ns = self.take.start_ns + round(seconds * NANOSECONDS)
            self.transport = Transport(position_ns, speed or was.speed, paused, loop)
            if self.transport != dataclasses.replace(was, loop=loop):
                self._interrupt.set()

    def close(self) -> None:
        self._closing.set()
        self._interrupt.set()
        if self._thread.is_alive():
            self._thread.join()
        self._outlets.close()
        if self._clock:
            self._node.destroy_publisher(self._clock)
        self.take.close()

    def _play(self) -> None:
        try:
            if self._show_is_starting:
                self._wait_for_the_show()
            self._closing.wait(MATCH_S)
            while self._play_a_run():
                pass
        except OSError as error:
            self.take.warn(f"cannot read {self.take.path}: {error.strerror}")
        finally:
            self.finished = True
            self._changed()

    def _play_a_run(self) -> bool:
        """Returns whether another should follow."""
        with self._lock:
            self._interrupt.clear()
            start = self.transport
        if self._closing.is_set():
            return False
        outlets, from_ns = self._outlets, start.position_ns - GAP_NS
        # From a little earlier, for the bodies as they stand. What is read ahead is not due yet.
        speed = 1 if start.paused else start.speed
        schedule = Schedule(self.take, outlets.routes, outlets.state, from_ns, speed)
        schedule.next_ns(start.position_ns)
        began_ns = time.monotonic_ns()
        run = Run(schedule, start, self._stamps, self._node.get_clock().now().nanoseconds)
        outlets.begin(run)
        while True:
            for item in run.advance(time.monotonic_ns() - began_ns):
                outlets.send(item, run)
            outlets.update_facts(run)
            if self._clock:
                self._clock.publish(Clock(clock=to_time(run.position_ns)))
            wait_ns = min(run.wait_ns(), CLOCK_NS if self._clock else HOLD_NS)
            with self._lock:
                if self._interrupt.is_set():
                    return True
                ended = run.position_ns > self.take.end_ns and run.is_spent() and not start.paused
                again = ended and self.transport.loop
                position_ns = self.take.start_ns if again else run.position_ns
                self.transport = dataclasses.replace(self.transport, position_ns=position_ns)
            if again:
                self._changed()
            if ended:
                return again
            self._interrupt.wait(wait_ns / NANOSECONDS)

    def _wait_for_the_show(self) -> None:
        topic = self._node.resolve_topic_name(topics.SKELETONS)
        began_s = since_s = time.monotonic()
        known = 0
        while not self._closing.wait(0.1) and time.monotonic() < began_s + PATIENCE_S:
            readers = self._node.count_publishers(topic) and self._node.count_subscribers(topic)
            if not readers or readers != known:
                known, since_s = readers, time.monotonic()
            elif time.monotonic() > since_s + SETTLE_S:
                return
