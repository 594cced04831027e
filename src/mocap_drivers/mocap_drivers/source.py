"""A device with all that every source adds to it. It needs no ROS."""

import dataclasses
import time
from collections.abc import Callable, Generator
from concurrent.futures import Future
from pathlib import Path
from queue import SimpleQueue
from typing import Protocol, TypeAlias

from mocap_core.errors import MocapError, unknown
from mocap_core.frames import BodyFrame
from mocap_drivers import calibration_file
from mocap_drivers.calibration import Calibration, measure
from mocap_drivers.capture import Capture
from mocap_drivers.catalog import open_device
from mocap_drivers.device import Clock
from mocap_drivers.health import Health, Report
from mocap_drivers.pipeline import Pipeline
from mocap_drivers.settings import SourceSettings
from mocap_drivers.stances import STANCES

CLEAR = "clear"
HOLD_S = 1.0
"""How long a pose is held for the device's own calibration, and again for ours."""
LONGEST_DELAY_S = 60.0
POLL_S = 0.1
MOST_PROBLEMS, PROBLEMS_EVERY_S = 4, 10.0
"""So many different ones are logged in each such period."""
SILENCE_EVERY_S = 60.0

_Steps: TypeAlias = Generator[None, Capture, str]
"""A calibration under way. It is sent each capture, and returns words for the user."""


class Log(Protocol):
    def info(self, message: str, /) -> object: ...
    def warning(self, message: str, /) -> object: ...


class Source:
    """`calibrate` may be called from any thread, and the rest from one.

    `settings.name` must be filled in. `report` is called once a second.
    """

    def __init__(
        self,
        driver: str,
        settings: SourceSettings,
        world: str,
        now_ns: Clock,
        log: Log,
        report: Callable[[Report], None] = lambda _: None,
    ) -> None:
        self._log, self._report = log, report
        self._file: Path = settings.calibration_file or calibration_file.default_path(
            world, driver, settings.name
        )
        saved = calibration_file.load(self._file)
        self._pipeline = Pipeline(settings)
        self.device = open_device(driver, settings, now_ns)
        try:
            self._adopt(saved)
        except MocapError as error:
            self.device.close()
            raise MocapError(f"{self._file}: {error}; delete it, and calibrate again") from None
        if saved != Calibration():
            log.info(f"using the calibration in {self._file}")
        self._health: Health | None = None
        self._requests: SimpleQueue[tuple[_Steps, Future[str]]] = SimpleQueue()
        self._calibrating: tuple[_Steps, Future[str]] | None = None
        self._receiving = False
        self._told: set[str] = set()
        self._next_problem_s = self._next_silence_s = 0.0

    def read(self) -> Capture:
        """What is to be published. It waits `POLL_S` at most."""
        capture = self.device.read(POLL_S)
        self._watch(capture, time.monotonic())
        self._go_on_calibrating(capture)
        return self._pipeline.apply(capture)

    def calibrate(self, pose: str, delay: float = 0.0, height: float = 0.0) -> Future[str]:
        """See `mocap_msgs/Calibrate`. It ends in words, or in a `MocapError`, as `read` goes on."""
        outcome: Future[str] = Future()
        self._requests.put((self._calibration(pose.lower() or "t", delay, height), outcome))
        return outcome

    def close(self) -> None:
        self.device.close()

    def _watch(self, capture: Capture, now_s: float) -> None:
        if now_s >= self._next_problem_s:
            self._next_problem_s, self._told = now_s + PROBLEMS_EVERY_S, set()
        for problem in map(str, capture.problems):
            if problem not in self._told and len(self._told) < MOST_PROBLEMS:
                self._told.add(problem)
                self._log.warning(problem)
        if capture.has_data and not self._receiving:
            self._receiving, self._next_silence_s = True, 0.0
            self._log.info("receiving")
        # Silence counts from the first read, which may have waited for a gateway or a subscriber.
        self._health = self._health or Health(self.device.explain_silence, now_s)
        if report := self._health.note(capture, now_s):
            if self.device.finished:
                report = Report(True, f"{self.device.where} has ended", report.values)
            elif report.silent and now_s >= self._next_silence_s:
                self._receiving, self._next_silence_s = False, now_s + SILENCE_EVERY_S
                self._log.warning(report.message)
            self._report(report)

    def _go_on_calibrating(self, capture: Capture) -> None:
        starting = self._calibrating is None
        if starting and not self._requests.empty():
            self._calibrating = self._requests.get()
        if self._calibrating is None:
            return
        steps, outcome = self._calibrating
        try:
            next(steps) if starting else steps.send(capture)
            return
        except StopIteration as done:
            self._log.info(done.value)
            outcome.set_result(done.value)
        except MocapError as error:
            self._log.warning(f"not calibrated: {error}")
            outcome.set_exception(error)
        self._calibrating = None

    def _calibration(self, pose: str, delay: float, height: float) -> _Steps:
        if pose not in (*STANCES, CLEAR):
            raise MocapError(unknown("pose", pose, (*STANCES, CLEAR)))
        if not 0 <= delay <= LONGEST_DELAY_S:
            raise MocapError(f"the delay must be from 0 to {LONGEST_DELAY_S:.0f} seconds")
        if height and not 0.5 <= height <= 2.75:
            raise MocapError(f"the height must be in metres, from 0.5 to 2.75, not {height:g}")
        found = Calibration()
        try:
            if pose != CLEAR:
                yield from _gather(delay + HOLD_S)
                own = self.device.calibrate(pose)
                frames = yield from _gather(HOLD_S)
                found = dataclasses.replace(measure(frames, pose, height), device=own)
            calibration_file.save(self._file, found)
        except MocapError:
            self.device.restore(self._current.device)
            raise
        self._adopt(found)
        return "calibration cleared" if pose == CLEAR else f"calibrated: {found}"

    def _adopt(self, calibration: Calibration) -> None:
        self.device.restore(calibration.device)
        self._pipeline.calibrate(calibration)
        self._current = calibration


def _gather(seconds: float) -> Generator[None, Capture, list[BodyFrame]]:
    frames: list[BodyFrame] = []
    end_s = time.monotonic() + seconds
    while time.monotonic() < end_s:
        capture = yield
        frames += capture.bodies + capture.trackers
    return frames
