"""A device's clock, mapped to ours."""

from collections import deque

from mocap_core.frames import NANOSECONDS

WINDOW_NS = NANOSECONDS
"""Long enough to hold an undelayed packet; short enough that 100 ppm of drift costs 0.1 ms."""


class DeviceClock:
    """Turns device times into capture times that are free of network jitter and do not drift.

    Delay only ever adds, so the least (arrival - device time) of the last second is the best
    guess at the offset. The network's shortest delay cannot be seen, and stays in the result.
    """

    def __init__(self) -> None:
        self._candidates: deque[tuple[int, int]] = deque()
        """(arrival, offset), both rising."""

    def capture_ns(self, device_ns: int, arrival_ns: int) -> int:
        offset_ns, candidates = arrival_ns - device_ns, self._candidates
        while candidates and candidates[-1][1] >= offset_ns:
            candidates.pop()
        candidates.append((arrival_ns, offset_ns))
        while candidates[0][0] < arrival_ns - WINDOW_NS:
            candidates.popleft()
        return device_ns + candidates[0][1]

    def reset(self) -> None:
        """For when the device's clock has stopped or gone back."""
        self._candidates.clear()
