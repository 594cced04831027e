"""Several programs that send to one port."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Generic, TypeVar

from mocap_core.frames import NANOSECONDS
from mocap_drivers.udp import BadPacket

T = TypeVar("T")

RELEASE_NS = NANOSECONDS // 2
"""After this long a silence, a sender's source name passes to the next new sender."""

MOST_SENDERS = 16


@dataclass
class _Slot(Generic[T]):
    sender: Hashable
    stream: T
    heard_ns: int


class Senders(Generic[T]):
    """A stream for each, made from its source name: `<source>`, then `<source>-2` and so on."""

    def __init__(self, source: str, new_stream: Callable[[str], T]) -> None:
        self._source, self._new_stream = source, new_stream
        self._slots: list[_Slot[T]] = []

    def stream(self, sender: Hashable, now_ns: int) -> T:
        slots = self._slots
        for slot in slots:
            if slot.sender == sender:
                slot.heard_ns = now_ns
                return slot.stream
        free = (n for n, slot in enumerate(slots) if abs(now_ns - slot.heard_ns) > RELEASE_NS)
        number = next(free, len(slots))
        if number == MOST_SENDERS:
            raise BadPacket(f"more than {MOST_SENDERS} programs are sending to this port")
        stream = self._new_stream(f"{self._source}-{number + 1}" if number else self._source)
        slots[number : number + 1] = [_Slot(sender, stream, now_ns)]
        return stream
