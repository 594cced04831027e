"""What a take has to send from some position on, in order, read a little ahead from the disk."""

import heapq
import itertools
import struct
from collections.abc import Collection, Iterator
from typing import NamedTuple

from mocap_core import skeletons_cdr
from mocap_core.frames import NANOSECONDS, Origin
from mocap_core.takes import Take
from mocap_core.takes.capture_times import CaptureTimes
from mocap_core.takes.metadata import Entry
from mocap_core.takes.reader import SKELETONS_TYPE

GAP_NS = 4 * NANOSECONDS // 10
"""A body that sends nothing for this long has left the stage."""
AHEAD_NS = NANOSECONDS
"""Enough to have a body's next frame at hand, even if it reached the recorder late."""
SMOOTH_HZ = 60
VOICE_TYPE = "mocap_msgs/msg/Voice"

Stream = tuple[str, str, tuple[str, ...]]
"""The topic, the source and the ids: frames that can follow one another."""


class Frame(NamedTuple):
    """A state message, split where its `header` and `frame` end."""

    origin: Origin
    data: bytes
    rest: int
    received_ns: int


class Item(NamedTuple):
    time_ns: int
    """On the take's clock."""
    topic: str
    data: bytes
    stream: Stream | None = None
    """Only state has one, and the fields below. A voice has `frame` alone, so no pause holds it."""
    frame: Frame | None = None
    before: Frame | None = None
    fraction: float = 1.0
    """Less than 1 for a frame that is made up, on the way from `before` to `frame`."""


class Schedule:
    """State is due when it was captured, since slow motion would magnify the recorder's jitter.

    Slow motion also gets frames in between, or a 60 Hz body would move six times a second.
    """

    def __init__(
        self,
        take: Take,
        topics: Collection[str],
        state: Collection[str],
        from_ns: int,
        speed: float,
    ) -> None:
        """`state` names those of `topics` that are state, or voices."""
        self._take, self._state, self._speed = take, state, speed
        self.start_ns = take.start_ns
        self._entries = take.read(topics, max(from_ns, 0))
        self._read_ns: float = 0
        self._captures = CaptureTimes()
        self._last: dict[Stream, Item] = {}
        self._heap: list[tuple[int, int, Item]] = []
        self._order = itertools.count()

    def next_ns(self, position_ns: int) -> int | None:
        """When the next item is due, if one is near."""
        while self._read_ns <= position_ns + AHEAD_NS:
            entry = next(self._entries, None)
            self._read_ns = entry.time_ns if entry else float("inf")
            if entry:
                self._add(entry)
        return self._heap[0][0] if self._heap else None

    def until(self, position_ns: int) -> Iterator[Item]:
        while (due_ns := self.next_ns(position_ns)) is not None and due_ns <= position_ns:
            yield heapq.heappop(self._heap)[2]

    def _add(self, entry: Entry) -> None:
        if entry.topic not in self._state:
            self._push(Item(*entry))
            return
        try:
            if not entry.data.startswith(skeletons_cdr.LITTLE_ENDIAN):
                raise ValueError("not little-endian CDR")
            origin, rest = skeletons_cdr.decode_origin(entry.data)
            type = self._take.types[entry.topic]
            ids = None
            if type != VOICE_TYPE:
                ids = skeletons_cdr.decode_ids(entry.data, rest, after_rig=type == SKELETONS_TYPE)
        except (struct.error, ValueError):
            self._take.warn(f"frames on {entry.topic} that cannot be read are left out")
            return
        stream = None if ids is None else (entry.topic, origin.source, ids)
        frame = Frame(origin, entry.data, rest, entry.time_ns)
        item = Item(self._captures.of(origin, entry.time_ns), *entry[1:], stream, frame)
        if not stream:
            self._push(item)
            return
        last = self._last.pop(stream, None)
        self._last[stream] = item  # Newest last, so that the first is the one to forget
        oldest = next(iter(self._last))
        if self._last[oldest].time_ns < item.time_ns - 2 * AHEAD_NS:
            del self._last[oldest]
        if self._speed < 1 and last and last.frame and last.frame.origin.epoch == origin.epoch:
            self._fill_in(last, item)
        self._push(item)

    def _fill_in(self, last: Item, item: Item) -> None:
        gap_ns = item.time_ns - last.time_ns
        steps = round(gap_ns / NANOSECONDS / self._speed * SMOOTH_HZ) if gap_ns <= GAP_NS else 0
        for step in range(1, steps):
            time_ns = last.time_ns + gap_ns * step // steps
            self._push(item._replace(time_ns=time_ns, before=last.frame, fraction=step / steps))

    def _push(self, item: Item) -> None:
        heapq.heappush(self._heap, (item.time_ns, next(self._order), item))
