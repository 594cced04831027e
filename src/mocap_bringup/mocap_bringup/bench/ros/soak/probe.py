"""The signs of life that never reach a client: topics, the recorder's progress and an output."""

import contextlib
import os
import socket
import struct
import time
from collections.abc import Iterator
from functools import partial
from unittest import mock

import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from rclpy.node import Node
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import MarkerArray

from mocap_bringup.bench.ros.soak.signs import Signs
from mocap_core import skeletons_cdr
from mocap_core.frames import NANOSECONDS
from mocap_core.ros import fast_lane, qos, topics
from mocap_core.ros.messages import from_time
from mocap_core.ros.node import init
from mocap_core.ros.spinning import spinning
from mocap_msgs.msg import Objects, Recording
from mocap_relay.settings import DEFAULT_WORLD

REPORT_PERIOD_S = 1.0
VIZ_RATE = 5
_FIRST_STAMP = struct.Struct("<8xiI")
"""Of a message that starts with a list of stamped things."""


class Probe(Node):
    def __init__(self, signs: Signs, vmc: socket.socket) -> None:
        super().__init__("probe", namespace=DEFAULT_WORLD)
        self._signs, self._vmc, self._recorded = signs, vmc, ("", 0)
        for kind, topic, handle, raw in (
            (Objects, topics.OBJECTS, self._on_objects, True),
            (TFMessage, "/tf", partial(self._on_viz, "tf"), True),
            (MarkerArray, "markers", partial(self._on_viz, "markers"), True),
            (DiagnosticArray, topics.DIAGNOSTICS, self._on_reports, False),
            (Recording, topics.RECORDING, self._on_recording, False),
        ):
            subscription = self.create_subscription(
                kind, topic, handle, qos.STATE, raw=raw, event_callbacks=fast_lane.no_events()
            )
            fast_lane.mark(subscription)
        self.create_timer(0.1, self._read_vmc)

    @property
    def vmc_port(self) -> int:
        return int(self._vmc.getsockname()[1])

    def _on_objects(self, data: bytes) -> None:
        origin, _ = skeletons_cdr.decode_origin(data)
        self._signs.note(f"objects of {origin.source}", origin.stamp_ns / NANOSECONDS)

    def _on_viz(self, sign: str, data: bytes) -> None:
        seconds, nanoseconds = _FIRST_STAMP.unpack_from(data)
        self._signs.note(sign, seconds + nanoseconds / NANOSECONDS, 1 / VIZ_RATE)

    def _on_reports(self, reports: DiagnosticArray) -> None:
        stamp = from_time(reports.header.stamp) / NANOSECONDS
        for status in reports.status:
            self._signs.note(f"reports of {status.name.split('/')[-1]}", stamp, REPORT_PERIOD_S)

    def _on_recording(self, fact: Recording) -> None:
        was, self._recorded = self._recorded, (fact.take, fact.bytes)
        if fact.seconds and was != self._recorded:
            self._signs.note("take", from_time(fact.header.stamp) / NANOSECONDS, REPORT_PERIOD_S)

    def _read_vmc(self) -> None:
        with contextlib.suppress(BlockingIOError):
            while self._vmc.recv(65536):
                # It came since the last look, which is all that we know.
                self._signs.note("vmc", time.time() - 0.2, 1 / VIZ_RATE)


@contextlib.contextmanager
def probing(signs: Signs) -> Iterator[Probe]:
    with socket.socket(type=socket.SOCK_DGRAM) as vmc:
        vmc.bind(("127.0.0.1", 0))
        vmc.setblocking(False)
        with mock.patch.dict(os.environ):  # Or the show would inherit our choice of DDS profile
            init()
        try:
            probe = Probe(signs, vmc)
            with spinning(probe):
                yield probe
        finally:
            rclpy.shutdown()
