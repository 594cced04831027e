"""The `stage` node, the only publisher of `skeletons`."""

import time
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from rclpy.clock import Clock
from rclpy.clock_type import ClockType
from rclpy.node import Node

from mocap_core import rig
from mocap_core.errors import MocapError
from mocap_core.frames import BodyFrame
from mocap_core.ros import qos, state, topics
from mocap_core.ros.events import EventPublisher
from mocap_core.ros.messages import from_time
from mocap_core.ros.node import run_node
from mocap_msgs.msg import Event, Rig
from mocap_stage.recentring import Recentring
from mocap_stage.roster import LONGEST_STEP_S, Group, Roster

F = TypeVar("F")

RECENTRES = "recentres"
"""Copies of the games' `recentre` events. The stage writes `events`, so it cannot read them."""


class StageNode(Node):
    def __init__(self) -> None:
        super().__init__("stage")
        self._log = Node.get_logger(self)
        self._roster = Roster()
        self._recentring = Recentring()
        self.create_subscription(Event, RECENTRES, self._on_recentre, qos.EVENTS)
        self._events = EventPublisher(self)
        self._publish = state.skeleton_publisher(self, topics.SKELETONS)
        self.create_publisher(Rig, topics.RIG, qos.FACT_WRITER).publish(
            Rig(name=rig.NAME, joints=rig.JOINTS, parents=rig.PARENTS)
        )
        state.subscribe_skeletons(self, topics.SOURCE_SKELETONS, partial(self._pass_on, False))
        state.subscribe_skeletons(self, topics.INFERRED_SKELETONS, partial(self._pass_on, True))
        hands, faces = (
            state.hand_publisher(self, topics.HANDS),
            state.face_publisher(self, topics.FACES),
        )
        state.subscribe_hands(self, topics.SOURCE_HANDS, partial(_forward, hands))
        state.subscribe_faces(self, topics.SOURCE_FACES, partial(_forward, faces))
        # Steady, so that performers still leave when a bag ends and takes its clock with it.
        steady = Clock(clock_type=ClockType.STEADY_TIME)
        self.create_timer(LONGEST_STEP_S / 2, self._expire, clock=steady)

    def _pass_on(self, inferred: bool, frames: list[BodyFrame]) -> None:
        for frame in frames:
            source = frame.origin.source
            if frame.rig != rig.NAME:
                self._log.warning(
                    f"ignoring source {source!r}: its rig is {frame.rig!r}, not {rig.NAME!r}",
                    throttle_duration_sec=state.WARNING_PERIOD_S,
                )
                continue
            group = Group(source, frame.ids, frame.names, inferred)
            shown = self._roster.admit(group, time.monotonic())
            self._announce(frame.origin.stamp_ns)
            if shown.rows:
                everyone = len(shown.rows) == len(frame.ids)
                poses = frame.poses if everyone else frame.poses[list(shown.rows)]
                staged = BodyFrame(frame.origin, shown.ids, shown.names, poses)
                self._publish(self._recentring.apply(staged))

    def _on_recentre(self, event: Event) -> None:
        try:
            self._recentring.ask(from_time(event.header.stamp), event.details)
        except MocapError as error:
            self._log.warning(str(error), throttle_duration_sec=state.WARNING_PERIOD_S)

    def _expire(self) -> None:
        self._roster.expire(time.monotonic())
        self._announce(self.get_clock().now().nanoseconds)

    def _announce(self, stamp_ns: int) -> None:
        for change in self._roster.take_changes():
            self._events.publish(change.kind, stamp_ns, change.performer, change.details)


def _forward(publish: Callable[[F], None], frames: list[F]) -> None:
    for frame in frames:
        publish(frame)


def main() -> None:
    run_node(StageNode)
