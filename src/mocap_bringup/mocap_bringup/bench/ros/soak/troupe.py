"""A node that plays a crowd for as long as it runs, and raises numbered events."""

import itertools
import threading
import time
from dataclasses import dataclass
from pathlib import Path

from rclpy.node import Node

from mocap_bringup.bench.crowd import Crowd
from mocap_bringup.bench.pacing import on_time
from mocap_core.frames import NANOSECONDS, BodyFrame, Stamper
from mocap_core.ros import state, topics
from mocap_core.ros.events import EventPublisher
from mocap_core.ros.node import declare_settings, run_node
from mocap_core.settings import setting

AVATAR, TICK = "avatar", "tick"
TICK_S = 0.1
NEWCOMERS_AN_EPOCH = 10


@dataclass(frozen=True, kw_only=True)
class TroupeSettings:
    clips: tuple[str, ...] = setting((), "The motion")
    avatars: int = setting(1, "How many are on stage")
    rate: float = setting(60.0, "Frames a second")
    turnover: float = setting(0.0, "Seconds after which a newcomer replaces one; 0 for never")


def raise_ticks(node: Node) -> None:
    events, numbers = EventPublisher(node), itertools.count()
    node.create_timer(
        TICK_S, lambda: events.publish(TICK, time.time_ns(), "", {"number": next(numbers)})
    )


class Troupe(Node):
    def __init__(self) -> None:
        super().__init__("troupe")
        self._settings = declare_settings(self, TroupeSettings)
        self._crowd = Crowd([Path(clip) for clip in self._settings.clips])
        self._publish = state.skeleton_publisher(self, topics.SOURCE_SKELETONS)
        raise_ticks(self)

    def work(self, stop: threading.Event) -> None:
        count, rate, turnover = self._settings.avatars, self._settings.rate, self._settings.turnover
        names, stamper, newcomers = [f"{AVATAR} {n}" for n in range(count)], Stamper("troupe"), 0
        for frame, stamp in enumerate(on_time(2**62, rate)):
            if stop.is_set():
                return
            if turnover and frame / rate > (newcomers + 1) * turnover:
                names[newcomers % count] = f"{AVATAR} {count + newcomers}"
                newcomers += 1
                if newcomers % NEWCOMERS_AN_EPOCH == 0:
                    stamper.restart()
            origin, poses = (
                stamper.next(round(stamp * NANOSECONDS)),
                self._crowd.at(frame / rate, count),
            )
            self._publish(BodyFrame(origin, tuple(names), tuple(names), poses))


def main() -> None:
    run_node(Troupe, Troupe.work)
