"""When a recorded frame was captured, on the take's own clock."""

from collections import defaultdict

from mocap_core.frames import NANOSECONDS, Origin
from mocap_core.timeline import Timeline

_CLOCKS_DIFFER_S = 0.25
"""A source on another machine may stamp its frames ahead of the recorder's clock."""


class CaptureTimes:
    """The stamp, which is free of the recorder's jitter, unless it is from another clock."""

    def __init__(self) -> None:
        self._timelines: dict[str, Timeline] = defaultdict(lambda: Timeline(_CLOCKS_DIFFER_S))

    def of(self, origin: Origin, received_ns: int) -> int:
        timeline = self._timelines[origin.source]
        timeline.map(origin.stamp_ns / NANOSECONDS, received_ns / NANOSECONDS)
        return origin.stamp_ns + round((timeline.offset or 0) * NANOSECONDS)
