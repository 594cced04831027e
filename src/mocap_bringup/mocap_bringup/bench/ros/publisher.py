"""A source of many avatars."""

import gc
import time
from collections.abc import Sequence

import rclpy

from mocap_bringup.bench.crowd import Crowd
from mocap_bringup.bench.pacing import on_time
from mocap_core.frames import NANOSECONDS, BodyFrame, Stamper
from mocap_core.ros import state
from mocap_core.ros.events import EventPublisher
from mocap_core.ros.node import init

EVENTS_PER_SECOND = 10


class Publisher:
    def __init__(self, crowd: Crowd, namespace: str, topic: str) -> None:
        init()
        self._node = rclpy.create_node("crowd", namespace=namespace)
        self._publish = state.skeleton_publisher(self._node, topic)
        self._events = EventPublisher(self._node)
        self._crowd, self._stamper = crowd, Stamper("crowd")
        gc.freeze()

    def play(
        self, avatars: Sequence[int], rate: float, moments: Sequence[float]
    ) -> tuple[list[float], list[float], int]:
        """A frame for each count in `avatars`, of each of these `moments` of the motion.

        Returns the frames' stamps, how late this process woke for each, and the events raised.
        """
        names = tuple(f"avatar {number}" for number in range(max(avatars)))
        stamps, lateness, events = [], [], 0
        poses = self._crowd.at(moments[0], avatars[0])
        for frame, stamp in enumerate(on_time(len(avatars), rate)):
            stamps.append(stamp)
            lateness.append(time.time() - stamp)
            origin, shown = self._stamper.next(round(stamp * NANOSECONDS)), names[: len(poses)]
            self._publish(BodyFrame(origin, shown, shown, poses))
            if frame / rate >= events / EVENTS_PER_SECOND:
                self._events.publish("bench", time.time_ns())
                events += 1
            if frame + 1 < len(avatars):
                poses = self._crowd.at(moments[frame + 1], avatars[frame + 1])
        return stamps, lateness, events

    def close(self) -> None:
        self._node.destroy_node()
        rclpy.shutdown()
