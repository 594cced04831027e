"""Driving a `Playback` from a node's clock."""

import threading
import time
from typing import Any

from mocap_core.frames import NANOSECONDS
from mocap_drivers.playback import Playback
from mocap_drivers.ros.source import SourceNode

POLL_S = 0.02
"""The longest sleep, since simulated time can run at any speed."""

SETTLE_S = 1.0
"""A subscriber shows in the graph before it has found us, and its neighbours may be starting."""


def play(node: SourceNode[Any], playback: Playback, stop: threading.Event) -> None:
    """Returns at the end of the recording, or when `stop` is set."""
    # Simulated time reads zero until the first message on /clock.
    while not node.now_ns() and not stop.wait(POLL_S):
        pass
    while not stop.is_set():
        node.publish(playback.due(node.now_ns()))
        if playback.finished:
            return
        stop.wait(min((playback.next_ns - node.now_ns()) / NANOSECONDS, POLL_S))


def wait_for_subscribers(node: SourceNode[Any], stop: threading.Event) -> None:
    """Returns once someone listens and nobody new has come for a while, or `stop` is set."""
    topic = node.resolve_topic_name(node.topic)
    node.log.info(f"waiting for a subscriber to {topic}")
    most, changed = 0, time.monotonic()
    while not stop.wait(POLL_S):
        count = node.count_subscribers(topic)
        if count > most or not count:
            most, changed = count, time.monotonic()
        elif time.monotonic() - changed > SETTLE_S:
            return
