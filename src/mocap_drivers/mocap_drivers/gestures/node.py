"""The `gestures` node: an event when anyone on stage makes a gesture that it was taught."""

import time

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.clock import Clock
from rclpy.clock_type import ClockType
from rclpy.node import Node
from rclpy.task import Future

from mocap_core.errors import MocapError
from mocap_core.frames import BodyFrame, is_audience
from mocap_core.ros import state, topics
from mocap_core.ros.diagnostics import report_each_second
from mocap_core.ros.events import EventPublisher
from mocap_core.ros.node import declare_settings, run_node
from mocap_drivers.gestures import library
from mocap_drivers.gestures.lesson import Lesson
from mocap_drivers.gestures.settings import GestureSettings
from mocap_drivers.gestures.spotter import Found, Spotter
from mocap_msgs.srv import RecordGesture

CHORES_S = 0.5


class GesturesNode(Node):
    def __init__(self) -> None:
        super().__init__("gestures")
        self._log = Node.get_logger(self)
        self._settings = declare_settings(self, GestureSettings)
        if not self._settings.file.parent.is_dir():
            raise MocapError(f"cannot keep gestures in {self._settings.file}: no such folder")
        self._events = EventPublisher(self)
        self._spotter = Spotter([])
        self._lessons: dict[Lesson, Future] = {}
        self._load()
        report_each_second(self, lambda: (self._ok, self._news, {}))
        state.subscribe_skeletons(self, topics.SKELETONS, self._on_frames)
        self.create_timer(CHORES_S, self._on_timer, clock=Clock(clock_type=ClockType.STEADY_TIME))
        # In a group of its own, or the timer could not run while a request waits for it.
        self.create_service(
            RecordGesture, "~/record", self._record, callback_group=ReentrantCallbackGroup()
        )

    def _on_frames(self, frames: list[BodyFrame]) -> None:
        if not self._settings.audience:
            frames = [frame for frame in frames if not is_audience(frame.origin.source)]
        for lesson in self._lessons:
            lesson.note(frames, time.monotonic())
        self._report(self._spotter.feed(frames))

    def _on_timer(self) -> None:
        self._report(self._spotter.sweep())
        for lesson in [each for each in self._lessons if each.end_s < time.monotonic()]:
            self._lessons.pop(lesson).set_result(None)
        if self._file_state() != self._loaded:
            try:
                self._load()
            except MocapError as error:
                self._ok, self._news = False, f"{error}; keeping the gestures that were loaded"
                self._log.warning(self._news)

    async def _record(
        self, request: RecordGesture.Request, response: RecordGesture.Response
    ) -> RecordGesture.Response:
        try:
            library.check_name(request.gesture)
            lesson = Lesson(request.performer, request.delay, request.seconds, time.monotonic())
            self._lessons[lesson] = Future(executor=self.executor)
            await self._lessons[lesson]
            (report,) = library.add(self._settings.file, request.gesture, [lesson.example()])
            self._load()
            response.success, response.message = True, report
        except MocapError as error:
            response.message = str(error)
        return response

    def _load(self) -> None:
        self._loaded = self._file_state()
        examples = library.read(self._settings.file) if self._loaded else {}
        self._report(self._spotter.finish())
        self._spotter = Spotter(library.learn_all(examples), self._settings.tolerance)
        self._ok, self._news = True, f"watching for {', '.join(examples) or 'no gestures yet'}"
        self._log.info(self._news)

    def _file_state(self) -> tuple[int, int, int] | None:
        try:
            status = self._settings.file.stat()
        except OSError:
            return None
        return status.st_ino, status.st_mtime_ns, status.st_size

    def _report(self, matches: list[Found]) -> None:
        for found in matches:
            self._events.publish("gesture", found.stamp_ns, found.performer, found.details)


def main() -> None:
    run_node(GesturesNode)
