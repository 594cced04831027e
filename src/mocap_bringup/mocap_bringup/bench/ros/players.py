"""Players who loop real recordings, and an ear for what their game says."""

import contextlib
from collections.abc import Sequence

import numpy as np
import rclpy

from mocap_bringup.bench.pacing import on_time
from mocap_core.frames import NANOSECONDS, BodyFrame, Stamper
from mocap_core.motion import Motion
from mocap_core.poses import Poses
from mocap_core.ros import qos, state, topics
from mocap_core.ros.messages import from_time
from mocap_core.ros.node import init
from mocap_core.ros.spinning import spinning
from mocap_msgs.msg import Event, Score

NAMESPACE = "bench"


class Players(contextlib.ExitStack):
    """They take the motions in turn, each from a start of their own."""

    def __init__(self, motions: Sequence[Motion], count: int, rate: int) -> None:
        super().__init__()
        self._rate, self._frame = rate, 0
        self._names = tuple(f"player {number}" for number in range(count))
        loops = [motion.at(np.arange(0, motion.duration, 1 / rate)) for motion in motions[:count]]
        self._loops = [loops[number % len(loops)] for number in range(count)]
        self._stampers = {name: Stamper(name) for name in self._names}
        self.sent: list[BodyFrame] = []
        self.events: list[int] = []
        """The stamps of the game's."""
        self.seen = 0
        """How many players the game has on its scoreboard."""
        init()
        self.callback(rclpy.shutdown)
        node = rclpy.create_node("players", namespace=NAMESPACE)
        self._publish = state.skeleton_publisher(node, topics.SKELETONS)
        node.create_subscription(Event, topics.EVENTS, self._on_event, qos.EVENTS)
        node.create_subscription(Score, topics.SCORE, self._on_score, qos.FACT_READER)
        # With no reader, DDS would spare the game the cost of sending its balls.
        state.subscribe_objects(node, topics.OBJECTS, lambda _: None)
        self.enter_context(spinning(node))

    def play(self, seconds: float, per_source: int, *, still: bool = False) -> float:
        """Returns the seconds of motion sent. Each source carries `per_source` players."""
        frames = round(seconds * self._rate)
        for stamp in on_time(frames, self._rate):
            self._frame += not still
            poses = Poses.stack(
                [loop[(self._frame + 37 * i) % len(loop)] for i, loop in enumerate(self._loops)]
            )
            for first in range(0, len(poses), per_source):
                part = slice(first, first + per_source)
                names = self._names[part]
                origin = self._stampers[names[0]].next(round(stamp * NANOSECONDS))
                self.sent.append(BodyFrame(origin, names, names, poses[part]))
                self._publish(self.sent[-1])
        return frames / self._rate

    def _on_event(self, event: Event) -> None:
        self.events.append(from_time(event.header.stamp))

    def _on_score(self, score: Score) -> None:
        self.seen = len(score.players)
