"""The body node: tracked points and partly seen skeletons in, whole bodies out."""

import time
from collections.abc import Callable
from functools import partial

from rclpy.clock import Clock
from rclpy.clock_type import ClockType
from rclpy.node import Node

from mocap_body.filling import LegFiller
from mocap_body.players import Key
from mocap_body.settings import BodySettings
from mocap_body.shedding import Shedder
from mocap_body.solver import BodySolver
from mocap_core.errors import MocapError, unknown
from mocap_core.frames import BodyFrame
from mocap_core.ros import services, state, topics
from mocap_core.ros.diagnostics import Status, report_each_second
from mocap_core.ros.node import declare_settings, run_node
from mocap_msgs.srv import ForPerformer

AGEING_PERIOD_S = 0.5
OVERLOADED_PERCENT = 90
FRAMES_AT_ONCE = 4
"""Of each source."""
GATHER_S = 0.016
"""A step costs nearly the same for one player as for a hundred, so with several sources it pays
to let a frame of each come in before the next."""


class BodyNode(Node):
    def __init__(self) -> None:
        super().__init__("body")
        settings = declare_settings(self, BodySettings)
        self._solver, self._filler = BodySolver(settings), LegFiller(settings)
        self._shedder = Shedder(settings.max_lag)
        self._names: dict[Key, str] = {}
        self._parts: list[BodyFrame] = []
        self._last_sources: set[str] = set()
        self._publish = state.skeleton_publisher(self, topics.INFERRED_SKELETONS)
        state.subscribe_trackers(self, topics.SOURCE_TRACKERS, self._on_trackers)
        if settings.fill_legs != "never":
            state.subscribe_skeletons(self, topics.SOURCE_SKELETONS, self._on_skeletons)
        self.create_service(ForPerformer, "~/calibrate", partial(services.answer, self._calibrate))
        # Movement runs on the frames' stamps. Only who is still here goes by arrival.
        self.create_timer(AGEING_PERIOD_S, self._age, clock=Clock(clock_type=ClockType.STEADY_TIME))
        self._method, self._busy_s = settings.method, 0.0
        report_each_second(self, self._status)

    def _status(self) -> Status:
        busy, self._busy_s = round(100 * self._busy_s), 0.0
        skipped, self._shedder.skipped = self._shedder.skipped, 0
        values = {"players": len(self._names), "busy_percent": busy, "skipped_frames": skipped}
        if skipped or busy > OVERLOADED_PERCENT:
            return False, "it can barely keep up: send fewer frames, or free a core", values
        return True, f"inferring by the {self._method} method", values

    def _on_trackers(self, frames: list[BodyFrame]) -> None:
        # The other parts of a large frame are just behind, and can share its step.
        last = frames[-1].origin
        if len(frames := self._parts + frames) < last.parts > last.part + 1:
            self._parts = frames
            return
        self._parts = []
        started, sources = time.monotonic(), {frame.origin.source for frame in frames}
        for frame in frames:
            source = frame.origin.source
            for id, name in zip(frame.ids, frame.names, strict=True):
                self._names[source, id] = name
        frames = self._shedder.thin(frames)
        self._pass_on(self._solver.solve, frames)
        self._shedder.took(time.monotonic() - started, len(frames))
        if len(sources | self._last_sources) > 1:
            time.sleep(max(started + GATHER_S - time.monotonic(), 0))
        self._last_sources = sources

    def _on_skeletons(self, frames: list[BodyFrame]) -> None:
        self._pass_on(self._filler.fill, frames)

    def _pass_on(
        self, solve: Callable[[list[BodyFrame]], list[BodyFrame]], frames: list[BodyFrame]
    ) -> None:
        # A backlog goes out as it is solved, or the stage would take the silence for a departure.
        size = FRAMES_AT_ONCE * len({(frame.origin.source, frame.origin.part) for frame in frames})
        started = time.monotonic()
        for start in range(0, len(frames), size):
            for frame in solve(frames[start : start + size]):
                self._publish(frame)
        self._busy_s += time.monotonic() - started

    def _age(self) -> None:
        self._solver.age(AGEING_PERIOD_S)
        self._filler.age(AGEING_PERIOD_S)
        self._names = {key: self._names[key] for key in self._solver.players}

    def _calibrate(self, request: ForPerformer.Request) -> str:
        # As on the stage, someone without a name goes by their source's.
        names = {key: name.strip() or key[0] for key, name in self._names.items()}
        chosen = {key: name for key, name in names.items() if request.performer in ("", name)}
        if not names:
            raise MocapError("nobody is sending trackers")
        if not chosen:
            raise MocapError(unknown("performer", request.performer, sorted({*names.values()})))
        self._solver.calibrate(chosen)
        return f"measuring {', '.join(chosen.values())}: stand straight and still, and look ahead"


def main() -> None:
    run_node(BodyNode)
