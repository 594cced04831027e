"""The node of every driver."""

import dataclasses
import threading
import time
from concurrent.futures import wait
from functools import partial

from rclpy.node import Node

from mocap_core.errors import MocapError
from mocap_core.ros.diagnostics import DiagnosticsPublisher
from mocap_core.ros.node import declare_settings
from mocap_core.ros.services import answer
from mocap_drivers.catalog import DRIVERS
from mocap_drivers.health import Report
from mocap_drivers.ros.publishers import Publishers
from mocap_drivers.source import POLL_S, Source
from mocap_msgs.srv import Calibrate

SETTLE_S = 1.0
"""A subscriber shows in the graph before it has found us, and its neighbours may be starting."""


class SourceNode(Node):
    def __init__(self, driver: str) -> None:
        super().__init__(driver)
        self._log = Node.get_logger(self)
        settings = declare_settings(self, DRIVERS[driver])
        settings = dataclasses.replace(settings, name=settings.name or self.get_name())
        self._source = Source(
            driver, settings, self.get_namespace(), self._now_ns, self._log, self._report
        )
        self._outputs = Publishers(self, settings)
        self._diagnostics = DiagnosticsPublisher(self, settings.name)
        self._stopped = False
        self.create_service(Calibrate, "~/calibrate", partial(answer, self._calibrate))

    def work(self, stop: threading.Event) -> None:
        """It has a thread of its own, as waking through the executor costs more than a frame."""
        device = self._source.device
        try:
            if device.plays_once:
                self._wait_for_subscribers(stop)
            self._log.info(f"listening to {device.where}")
            # It stays when a recording ends, or it would be restarted and play it again.
            while not stop.is_set():
                was_finished = device.finished
                self._outputs.publish(self._source.read())
                if device.finished and not was_finished:
                    self._log.info(f"{device.where} has ended")
        finally:
            self._stopped = True
            self._source.close()

    def _now_ns(self) -> int:
        return int(self.get_clock().now().nanoseconds)

    def _report(self, report: Report) -> None:
        self._diagnostics.publish(report.ok, report.message, report.values)

    def _calibrate(self, request: Calibrate.Request) -> str:
        outcome = self._source.calibrate(request.pose, request.delay, request.height)
        while not wait([outcome], POLL_S).done:
            if self._stopped:
                raise MocapError("the driver has stopped")
        return outcome.result()

    def _wait_for_subscribers(self, stop: threading.Event) -> None:
        """Returns once someone listens and nobody new has come for a while, or `stop` is set."""
        topic = self.resolve_topic_name(self._outputs.main_topic)
        self._log.info(f"waiting for a subscriber to {topic}")
        most, changed = 0, time.monotonic()
        while not stop.wait(POLL_S):
            count = self.count_subscribers(topic)
            if count > most or not count:
                most, changed = count, time.monotonic()
            elif time.monotonic() - changed > SETTLE_S:
                return
