"""ROS events as the protocol's."""

import json
from collections import Counter
from typing import Any

from mocap_core.frames import new_epoch
from mocap_relay import protocol

MAX_DETAILS_LENGTH = 16_384
MAX_AGE_S = 90.0


class EventNumbering:
    """Names each event's stream, so that (stream, sequence) never means two different events."""

    def __init__(self) -> None:
        self._last: dict[str, int] = {}
        self._laps: Counter[str] = Counter()
        self._unnumbered = f"#{new_epoch()}"

    def number(self, origin: str, epoch: int, sequence: int) -> tuple[str, int]:
        if sequence == 0:  # As from `ros2 topic pub`
            stream, sequence = self._unnumbered, self._last.get(self._unnumbered, 0) + 1
        else:
            stream = f"{origin[-100:]}#{epoch}"
        # DDS never repeats or reorders a writer's messages, so this is a bag that has looped.
        if sequence <= self._last.get(stream, 0):
            self._laps[stream] += 1
        protocol.advance(self._last, stream, sequence)
        return (f"{stream}+{self._laps[stream]}" if self._laps[stream] else stream), sequence


def event_time(stamp: float, now: float) -> float:
    """The stamp, unless it is on another clock, as from a bag."""
    return stamp if now - MAX_AGE_S < stamp <= now else now


def read_details(text: str) -> dict[str, Any]:
    """Details that spectators cannot be sent are replaced by the reason: the event still counts."""
    if len(text) > MAX_DETAILS_LENGTH:
        return {"error": f"the details were longer than {MAX_DETAILS_LENGTH} characters"}
    try:
        details = protocol.from_shallow_json(text or "{}")
        json.dumps(details, allow_nan=False)
    except (protocol.Malformed, ValueError):
        error = f"the details were not a JSON object, nested at most {protocol.MAX_NESTING} deep"
        return {"error": error, "text": text}
    return details
