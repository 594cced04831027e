"""The outputs' nodes."""

import time
from collections.abc import Callable
from typing import Any

from rclpy.node import Node

from mocap_core.errors import MocapError
from mocap_core.frames import BodyFrame
from mocap_core.ros import state, topics
from mocap_core.ros.diagnostics import report_each_second
from mocap_core.ros.node import declare_settings, run_node
from mocap_drivers.outputs.follower import Follower, Performance
from mocap_drivers.outputs.settings import OUTPUTS
from mocap_drivers.udp import Sender

_CHECK_S = 3.0


class OutputNode(Node):
    def __init__(self, kind: str) -> None:
        super().__init__(f"{kind}_out")
        self._settings = settings = declare_settings(self, OUTPUTS[kind])
        self._encode = _encoder(kind)
        self._sender = Sender(settings.host, settings.port)
        self._follower = follower = Follower(settings.performer, settings.rate)
        self._log, self._news = Node.get_logger(self), "starting"
        self._trouble = ""
        report_each_second(self, lambda: (not self._trouble, self._trouble or self._news, {}))
        state.subscribe_skeletons(self, topics.SKELETONS, self._on_bodies)
        if kind == "vmc":
            now = time.monotonic
            state.subscribe_hands(self, topics.HANDS, lambda got: follower.take_hands(got, now()))
            state.subscribe_faces(self, topics.FACES, lambda got: follower.take_faces(got, now()))
        self.create_timer(_CHECK_S, self._check)

    def _on_bodies(self, frames: list[BodyFrame]) -> None:
        performance = self._follower.take_bodies(frames, time.monotonic())
        if performance is None:
            return
        try:
            for datagram in self._encode(performance, self._settings):
                self._sender.put(datagram)
        except MocapError as error:
            self._trouble = str(error)
            self._log.warning(self._trouble, throttle_duration_sec=state.WARNING_PERIOD_S)
        else:
            self._trouble = ""
            where = f"UDP port {self._settings.port} of {self._settings.host}"
            self._tell(f"sending {performance.name} to {where}")

    def _check(self) -> None:
        if not self._follower.is_following(time.monotonic()):
            who = repr(self._settings.performer) if self._settings.performer else "a performer"
            self._tell(f"waiting for {who} on {self.resolve_topic_name(topics.SKELETONS)}")

    def _tell(self, news: str) -> None:
        if news != self._news:
            self._news = news
            self._log.info(news)


def _encoder(kind: str) -> Callable[[Performance, Any], list[bytes]]:
    try:
        from mocap_drivers.outputs import encoders
    except ModuleNotFoundError as error:
        raise MocapError(f"the {kind} output needs the Python module {error.name}") from None
    return encoders.vmc if kind == "vmc" else encoders.vrchat


def vmc() -> None:
    run_node(lambda: OutputNode("vmc"))


def vrchat() -> None:
    run_node(lambda: OutputNode("vrchat"))
