"""One stretch of a replay: from a position, at one speed or paused, in one epoch."""

import enum
from collections.abc import Iterator
from dataclasses import dataclass

from mocap_core.frames import NANOSECONDS, REPLAYED, Origin, new_epoch
from mocap_stage.takes.schedule import GAP_NS, Item, Schedule, Stream

HOLD_NS = NANOSECONDS // 20
"""How often a pause repeats the bodies, so that nobody takes them for gone."""
LATE_NS = NANOSECONDS // 4
"""A replay that is later than this waits where it is. Catching up would overflow DDS's queues."""
SLOW_LAG_NS = 10 * NANOSECONDS
"""Stamps that will fall behind the clock start well behind it, so that a gateway sees at once that
they are on another clock, and paces them by their arrival."""


class Stamps(enum.Enum):
    AS_SHOWN = enum.auto()
    """The time at which each is sent."""
    AS_MOVED = enum.auto()
    """From now, with the recorded intervals: a game sees the same motion at any speed."""
    AS_RECORDED = enum.auto()
    """For nodes that follow `/clock`."""


@dataclass(frozen=True)
class Transport:
    position_ns: int
    """On the take's clock."""
    speed: float = 1.0
    paused: bool = False
    loop: bool = False


class Run:
    """`elapsed_ns` is time on a steady clock since `began_ns`, which is ROS time."""

    def __init__(self, schedule: Schedule, start: Transport, stamps: Stamps, began_ns: int) -> None:
        """`schedule` must start `GAP_NS` before the position."""
        self._schedule, self._start, self._stamps = schedule, start, stamps
        self._began_ns = began_ns
        self._epoch = new_epoch()
        self._counts: dict[tuple[str, str], tuple[int, int]] = {}
        self._slipped_ns = self._elapsed_ns = self._held_ns = 0
        self.position_ns = start.position_ns
        self._held = self._skip_to_start()

    @property
    def in_real_time(self) -> bool:
        return self._start.speed == 1 and not self._start.paused

    def advance(self, elapsed_ns: int) -> Iterator[Item]:
        """All that is due."""
        self._slipped_ns += max(elapsed_ns - self._elapsed_ns - LATE_NS, 0)
        self._elapsed_ns = elapsed_ns
        if not self._start.paused:
            played_ns = round((elapsed_ns - self._slipped_ns) * self._start.speed)
            self.position_ns = self._start.position_ns + played_ns
            yield from self._schedule.until(self.position_ns)
        elif elapsed_ns >= self._held_ns:
            self._held_ns = elapsed_ns + HOLD_NS
            yield from self._held

    def wait_ns(self) -> int:
        """Until `advance` has something to give, or `HOLD_NS` if that is sooner."""
        due_ns = None if self._start.paused else self._schedule.next_ns(self.position_ns)
        if due_ns is None:
            return HOLD_NS
        return min(round((due_ns - self.position_ns) / self._start.speed), HOLD_NS)

    def is_spent(self) -> bool:
        return self._schedule.next_ns(self.position_ns) is None

    def stamp(self, time_ns: int) -> int:
        """For something that happened at this time on the take's clock."""
        if self._stamps is Stamps.AS_RECORDED:
            return time_ns
        if self._start.paused:
            return self._began_ns + self._elapsed_ns
        since_ns, speed = time_ns - self._start.position_ns, self._start.speed
        if self._stamps is Stamps.AS_SHOWN:
            return max(self._began_ns + self._slipped_ns + round(since_ns / speed), 0)
        return max(self._began_ns - (SLOW_LAG_NS if speed < 1 else 0) + since_ns, 0)

    def origin(self, item: Item, recorded: Origin) -> Origin:
        stamp_ns = self.stamp(item.time_ns)
        moment_ns = self._elapsed_ns if self._start.paused else item.time_ns
        last_ns, sequence = self._counts.get((item.topic, recorded.source), (None, -1))
        sequence += moment_ns != last_ns  # The parts of one frame share its number
        self._counts[item.topic, recorded.source] = moment_ns, sequence
        return recorded._replace(
            source=REPLAYED + recorded.source,
            epoch=recorded.epoch ^ self._epoch,
            sequence=sequence,
            stamp_ns=stamp_ns,
        )

    def _skip_to_start(self) -> list[Item]:
        """Returns the frames that a pause here shows, newest first."""
        position_ns = self._start.position_ns
        held: dict[Stream, Item] = {}
        # The first frames of a take were captured before its start, and are not to be skipped.
        from_the_top = position_ns <= self._schedule.start_ns and not self._start.paused
        for item in () if from_the_top else self._schedule.until(position_ns - 1):
            if item.stream:
                held[item.stream] = item
        if self._start.paused:
            # At the very start of a take, each body's first frame is still to come.
            at_the_top = position_ns < self._schedule.start_ns + GAP_NS
            for item in self._schedule.until(position_ns + GAP_NS * at_the_top):
                if item.stream and (item.stream not in held or item.time_ns == position_ns):
                    held[item.stream] = item
        return sorted(held.values(), key=lambda item: -item.time_ns)
