"""Following a device's time through repeats, pauses, seeks and loss."""

from collections import deque

from mocap_core.frames import NANOSECONDS, REWIND_NS, Step
from mocap_drivers.decoding.device_clock import DeviceClock

PATIENCE_NS = NANOSECONDS // 10
"""Samples that are not new are repeats or stragglers. After this long of nothing else, they are
the sender itself, paused or stepping back."""

_STRIDES = 16
_SLACK = 0.4
"""Of a stride. Thinning 240 Hz to 100 makes strides of 2 and 3, neither of which hides a loss."""


class SampleOrder:
    """One series of samples, each with the device's time and a count that rises with it.

    The count need not rise by 1, since a sender may stream only every nth sample. Its usual stride
    is the lower quartile of the last few, and a longer one means loss.
    """

    def __init__(self) -> None:
        self.clock = DeviceClock()
        self.missed = 0
        """Samples that never came just before the last one given to `step`."""
        self._last: tuple[int, int] | None = None
        self._arrival_ns = 0
        self._strides: deque[int] = deque(maxlen=_STRIDES)

    def step(self, time_ns: int, count: int, arrival_ns: int) -> Step:
        """`RESTART` means that the device has restarted, looped or sought."""
        step, self.missed = Step.NEXT, 0
        if self._last is not None:
            passed_ns, waited_ns = time_ns - self._last[0], arrival_ns - self._arrival_ns
            is_recent = 0 <= waited_ns < PATIENCE_NS
            if (time_ns, count) <= self._last and passed_ns > -REWIND_NS and is_recent:
                return Step.STALE
            if passed_ns < 0 or passed_ns > max(waited_ns, 0) + REWIND_NS:
                step = Step.RESTART
                self.reset()
            elif passed_ns == 0:
                self.clock.reset()
            else:
                self._count_missed(count - self._last[1], passed_ns)
        self._last, self._arrival_ns = (time_ns, count), arrival_ns
        return step

    def reset(self) -> None:
        """The next sample is taken as it comes."""
        self._last = None
        self.clock.reset()

    def _count_missed(self, stride: int, passed_ns: int) -> None:
        if stride <= 0:
            return
        if self._strides:
            usual = sorted(self._strides)[len(self._strides) // 4]
            # Nothing here samples at over 1 kHz, so a larger leap is the counter's own.
            missed = int(stride / usual + _SLACK) - 1
            self.missed = missed if 0 < missed <= passed_ns // 1_000_000 else 0
        self._strides.append(stride)
