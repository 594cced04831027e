"""Telling apart the programs that send to one port under one name."""

from collections import deque
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Generic, TypeVar

from mocap_core.frames import NANOSECONDS
from mocap_drivers.udp import BadPacket

T = TypeVar("T")

RELEASE_NS = NANOSECONDS // 2
"""After this long a silence, a sender's seat passes to the next new sender."""

MOST_SENDERS = 16

_REMEMBERED, _STEADY = 64, 4
"""Some scripts open a new socket for each datagram. An address is one program's own only once it
has come this often among the latest, which a random port practically never does."""


@dataclass
class _Seat(Generic[T]):
    state: T
    sender: Hashable
    heard_ns: int

    def is_free(self, now_ns: int) -> bool:
        return abs(now_ns - self.heard_ns) > RELEASE_NS


class Seats(Generic[T]):
    """Keeps a state for each sender of each name. `create` gets the name and a number from 0.

    `one_socket` says that the senders are a vendor's program, which keeps its socket.
    """

    def __init__(
        self, create: Callable[[str, int], T], most: int = MOST_SENDERS, one_socket: bool = False
    ) -> None:
        self._create, self._most, self._one_socket = create, most, one_socket
        self._names: dict[str, tuple[list[_Seat[T]], deque[Hashable]]] = {}
        self._now_ns = 0

    def take(self, name: str, sender: Hashable, now_ns: int) -> T:
        self._now_ns = now_ns
        seats, recent = self._names.get(name) or ([], deque(maxlen=_REMEMBERED))
        recent.append(sender)
        seat = next((each for each in seats if each.sender == sender), None)
        if seat is None and not self._one_socket and recent.count(sender) < _STEADY:
            near = (each for each in seats if _host(each.sender) == _host(sender))
            fleeting = (each for each in near if recent.count(each.sender) < _STEADY)
            seat = next((each for each in fleeting if not each.is_free(now_ns)), None)
        if seat is None:
            number = next((n for n, each in enumerate(seats) if each.is_free(now_ns)), len(seats))
            if number == len(seats):
                self._make_room()
            seat = _Seat(self._create(name, number), sender, now_ns)
            seats[number : number + 1] = [seat]
            self._names[name] = seats, recent
        seat.sender, seat.heard_ns = sender, now_ns
        return seat.state

    def present(self) -> list[T]:
        """Those who were sending when the last datagram came."""
        seats = (seat for seats, _ in self._names.values() for seat in seats)
        return [seat.state for seat in seats if not seat.is_free(self._now_ns)]

    def everyone(self) -> list[T]:
        return [seat.state for seats, _ in self._names.values() for seat in seats]

    def _make_room(self) -> None:
        self._names = {
            name: entry
            for name, entry in self._names.items()
            if not all(seat.is_free(self._now_ns) for seat in entry[0])
        }
        if sum(len(seats) for seats, _ in self._names.values()) >= self._most:
            raise BadPacket(f"more than {self._most} performers are sending to this port")


def numbered(source: str, number: int) -> str:
    """The source's name for the sender in this seat."""
    return f"{source}-{number + 1}" if number else source


def _host(sender: Hashable) -> Hashable:
    return sender[0] if isinstance(sender, tuple) else sender
