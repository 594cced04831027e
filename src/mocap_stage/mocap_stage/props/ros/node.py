"""The `props` node, which settles who holds each prop and where it is."""

import time
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from rclpy.clock import Clock
from rclpy.clock_type import ClockType
from rclpy.node import Node
from std_srvs.srv import Trigger

from mocap_core.errors import MocapError
from mocap_core.frames import NANOSECONDS, ObjectFrame, Stamper
from mocap_core.ros import fast_lane, qos, state, topics
from mocap_core.ros.diagnostics import Status, report_each_second
from mocap_core.ros.events import EventPublisher
from mocap_core.ros.messages import from_time, to_header
from mocap_core.ros.node import declare_settings, run_node
from mocap_core.ros.services import answer
from mocap_msgs.msg import Prop, PropMove, PropRequest, Props
from mocap_stage.props import saved
from mocap_stage.props.hold import Place
from mocap_stage.props.settings import SOURCE, PropsSettings
from mocap_stage.props.table import Request, Standing, Table
from mocap_stage.roster import AwakeClock

RATE_HZ = 30
SAVE_PERIOD_S = 1.0
COMPLAINT_S = 5.0
"""Bad input shows in the diagnostics for this long."""


class PropsNode(Node):
    def __init__(self) -> None:
        super().__init__("props")
        self._log = Node.get_logger(self)
        settings = declare_settings(self, PropsSettings)
        if not (declared := settings.declared()):
            raise MocapError('props is empty: give at least one, such as {"name": "crate"}')
        self._awake = AwakeClock(time.monotonic())
        self._table, self._file = Table(declared, self._now_s()), settings.state_file
        self._complaint, self._complained_s, self._unsaved, self._refused = "", 0.0, "", 0
        if self._file:
            self._try(saved.restore, self._file, self._table)
        self._saver = ThreadPoolExecutor(1, "save")
        self._saving: Future[None] | None = None
        self._on_disk: dict[str, Any] = {}
        self._save_due_s = 0.0

        self._stamper = Stamper(SOURCE)
        self._objects = state.object_publisher(self, topics.OBJECTS)
        self._events = EventPublisher(self)
        self._facts = self.create_publisher(Props, topics.PROPS, qos.FACT_WRITER)
        self._standings: list[Standing] = []
        self._report()

        self._began_ns = time.time_ns()
        on_request: Any = self._on_request  # rclpy's annotations do not know of the second argument
        self.create_subscription(PropRequest, topics.PROP_REQUESTS, on_request, qos.EVENTS)
        self._moves = state.subscribe(self, PropMove, topics.PROP_MOVES, _same, self._on_moves)
        state.subscribe_objects(self, topics.SOURCE_OBJECTS, self._on_objects)
        self.create_service(Trigger, "~/reset", partial(answer, self._reset))
        self.create_timer(1 / RATE_HZ, self._tick, clock=Clock(clock_type=ClockType.STEADY_TIME))
        report_each_second(self, self._status)

    def destroy_node(self) -> None:
        self._saver.shutdown()
        if self._file:
            self._save(self._file, saved.snapshot(self._table))
        Node.destroy_node(self)

    def _now_s(self) -> float:
        return self._awake.at(time.monotonic())

    def _on_request(self, message: PropRequest, info: Mapping[str, int]) -> None:
        # A publisher keeps a minute of requests, and a node that restarts is sent them all again.
        if info["source_timestamp"] < self._began_ns:
            return
        self._on_moves(fast_lane.take_waiting(self._moves))  # A throw's last ones
        request = Request(*(getattr(message, field) for field in Request._fields))
        try:
            self._table.ask(request, self._now_s())
        except MocapError as error:  # Losing a race for a prop is no fault
            self._refused += 1
            self._log.info(f"refused a request: {error}", throttle_duration_sec=1.0)
        self._report()

    def _on_moves(self, moves: Iterable[PropMove]) -> None:
        for move in moves:
            at, turn = move.pose.position, move.pose.orientation
            position, rotation = [at.x, at.y, at.z], [turn.x, turn.y, turn.z, turn.w]
            place, now_s = Place(np.array(position), np.array(rotation), move.size), self._now_s()
            stamp_s = from_time(move.header.stamp) / NANOSECONDS or now_s
            self._try(self._table.move, move.person, move.prop, place, stamp_s, now_s)

    def _on_objects(self, frames: list[ObjectFrame]) -> None:
        for frame in frames:
            self._try(self._table.drive, frame, self._now_s())

    def _reset(self, _request: Trigger.Request) -> str:
        self._table.reset()
        self._stamper.restart()  # So that viewers cut to the new places
        self._report()
        return "put the props back"

    def _tick(self) -> None:
        now_s = self._now_s()
        self._table.step(now_s)
        self._objects(self._table.frame(self._stamper.next(self.get_clock().now().nanoseconds)))
        self._report()
        if self._file and now_s >= self._save_due_s and (not self._saving or self._saving.done()):
            self._save_due_s = now_s + SAVE_PERIOD_S
            self._saving = self._saver.submit(self._save, self._file, saved.snapshot(self._table))

    def _report(self) -> None:
        changes, standings = self._table.take_changes(), list(self._table.standings())
        now_ns = self.get_clock().now().nanoseconds
        if standings != self._standings:
            self._standings, self._save_due_s = standings, 0.0
            self._facts.publish(Props(header=to_header(now_ns), props=[*map(_to_prop, standings)]))
        for change in changes:
            self._events.publish(change.kind, now_ns, change.performer, change.details)

    def _save(self, file: Path, content: dict[str, Any]) -> None:
        try:
            if content != self._on_disk:
                saved.save(file, content)
        except MocapError as error:
            self._unsaved = f"the props will not survive a restart: {error}"
        else:
            self._on_disk, self._unsaved = content, ""

    def _try(self, act: Callable[..., None], *arguments: object) -> None:
        try:
            act(*arguments)
        except MocapError as error:
            self._complaint, self._complained_s = str(error), self._now_s()
            self._log.warning(self._complaint, throttle_duration_sec=state.WARNING_PERIOD_S)

    def _status(self) -> Status:
        recent = self._now_s() - self._complained_s < COMPLAINT_S
        trouble = self._unsaved or (self._complaint if recent else "")
        count, held = len(self._standings), sum(bool(each.holder) for each in self._standings)
        values = {"props": count, "held": held, "refused": self._refused}
        return not trouble, trouble or f"{held} of {count} held", values


def _same(move: PropMove) -> PropMove:
    return move


def _to_prop(standing: Standing) -> Prop:
    looks = ("name", "shape", "model", "colour", "held_by")
    fields = {key: getattr(standing.prop, key) for key in looks}
    return Prop(holder=standing.holder, group=standing.group, **fields)


def main() -> None:
    run_node(PropsNode)
