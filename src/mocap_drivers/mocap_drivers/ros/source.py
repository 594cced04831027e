"""The base of every driver's node."""

import threading
from collections.abc import Iterable
from typing import Generic, TypeVar

from rclpy.node import Node

from mocap_core.frames import BodyFrame
from mocap_core.ros import state, topics
from mocap_core.ros.node import declare_settings
from mocap_drivers.output import Output
from mocap_drivers.settings import SourceSettings

S = TypeVar("S", bound=SourceSettings)


class SourceNode(Node, Generic[S]):
    """Reads the settings and publishes. A driver adds `work`, which makes the frames."""

    def __init__(self, driver: str, schema: type[S]) -> None:
        super().__init__(driver)
        self.log = Node.get_logger(self)
        self.settings = declare_settings(self, schema)
        self.source: str = self.settings.name or self.get_name()
        self._output = Output(self.settings)
        if self._output.trackers:
            self.topic, publisher = topics.SOURCE_TRACKERS, state.tracker_publisher
        else:
            self.topic, publisher = topics.SOURCE_SKELETONS, state.skeleton_publisher
        self._publish = publisher(self, self.topic)

    def work(self, stop: threading.Event) -> None:
        """Calls `publish` until `stop` is set.

        It has a thread of its own, because waking through the executor costs more than a frame.
        """
        raise NotImplementedError

    def publish(self, frames: Iterable[BodyFrame]) -> None:
        """Takes frames in the source's own coordinates."""
        for frame in frames:
            self._publish(self._output.prepare(frame))

    def now_ns(self) -> int:
        return int(self.get_clock().now().nanoseconds)
