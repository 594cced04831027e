"""Feeding a decoder from a UDP port."""

import threading
import time
from collections.abc import Callable, Sequence
from typing import Any

from mocap_core.frames import BodyFrame
from mocap_core.ros.state import WARNING_PERIOD_S
from mocap_drivers.ros.source import SourceNode
from mocap_drivers.silence import Silence
from mocap_drivers.udp import BadPacket, Datagram, Listener

POLL_S = 0.1

Decode = Callable[[Sequence[Datagram]], tuple[list[BodyFrame], list[BadPacket]]]


def listen(
    node: SourceNode[Any], port: Listener, decode: Decode, advice: str, stop: threading.Event
) -> None:
    """Publishes until `stop` is set. `advice` says how to make the device send."""
    address = port.getsockname()[:2]
    node.log.info(f"listening on UDP port {address[1]} of {address[0]}")
    silence = Silence(address, advice, time.monotonic())
    while not stop.is_set():
        datagrams = port.take(POLL_S, node.now_ns)
        frames, problems = decode(datagrams)
        node.publish(frames)
        if problems:
            node.log.warning(
                f"dropped a datagram: {problems[-1]}", throttle_duration_sec=WARNING_PERIOD_S
            )
        if frames:
            if silence.ended(time.monotonic()):
                node.log.info("receiving")
        elif warning := silence.warning(len(datagrams), time.monotonic()):
            node.log.warning(warning)
