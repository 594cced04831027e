"""An audience that never stops coming and going, on bare sockets."""

import itertools
import socket
import struct
import time
from collections import deque
from collections.abc import Sequence

from mocap_bringup.bench import guests
from mocap_bringup.bench.guests import Ear, Guest
from mocap_bringup.bench.spectators import (
    Audience,
    Reader,
    Spectator,
    client_frame,
    open_websocket,
)
from mocap_core import rig
from mocap_core.poses import Poses
from mocap_relay import named, protocol, upstream
from mocap_relay.gateway.packets import BINARY, TEXT

PRESENT = 24
ARRIVALS_A_SECOND = 4
KINDS = ("watcher", "camera", "guest", "watcher", "json", "guest", "watcher")
"""Seven, so that each meets both gateways and all three ways of leaving."""
CLOSE = 8
_RESET = struct.pack("ii", 1, 0)


class Visitors:
    """Each has a name and a view of its own. The guests have bodies, and chat and speak."""

    def __init__(self, audience: Audience, ports: Sequence[int]) -> None:
        self.arrivals = 0
        self._audience, self._ports = audience, itertools.cycle(ports)
        self._present: deque[Reader] = deque()
        self._ears: dict[Reader, Ear] = {}
        self._began = time.monotonic()
        pose = Poses.t_pose().only(rig.THREE_POINTS)
        self._body = upstream.encode(upstream.OwnBody(False, 0, pose))

    def step(self) -> None:
        """Call about ten times a second."""
        if self.arrivals < (time.monotonic() - self._began) * ARRIVALS_A_SECOND:
            self._present.append(self._arrive())
            self._audience.add(self._present[-1])
            if len(self._present) > PRESENT:
                self._leave(self._present.popleft())
        for guest in self._present:
            if isinstance(guest, Guest) and guest.ticket:
                self._take_part(guest)

    def _arrive(self) -> Reader:
        number, port = self.arrivals, next(self._ports)
        self.arrivals += 1
        match KINDS[number % len(KINDS)]:
            case "guest":
                return Guest(port, f"visitor {number}")
            case "camera":
                return Spectator(port, view=guests.own_view(number % 100), tolerance=0.004)
            case "json":
                return Reader(open_websocket(port, "/json?rate=0.2"))
        return Spectator(port)

    def _take_part(self, guest: Guest) -> None:
        if guest not in self._ears:
            self._ears[guest] = Ear(guest.socket.getpeername()[1], guest.ticket)
            self._audience.add(self._ears[guest])
            chat = {"type": "chat", "text": f"hello from {guest.name}"}
            grab = {"type": "prop", "action": "grab", "name": "gem"}
            for message in (chat, grab, {"type": "react", "name": "applause"}):
                guest.socket.send(client_frame(TEXT, protocol.to_json(message)))
        now = time.time()
        guest.socket.send(client_frame(BINARY, protocol.moved_in_time(self._body, now)))
        voice = named.voice(now, "", 25, guests.OPUS)
        self._ears[guest].socket.send(client_frame(BINARY, voice.to_bytes()))

    def _leave(self, visitor: Reader) -> None:
        for reader in filter(None, (self._ears.pop(visitor, None), visitor)):
            self._audience.remove(reader)
            if self.arrivals % 3 == 0:
                reader.socket.send(client_frame(CLOSE, b"\x03\xe8"))
            elif self.arrivals % 3 == 1:
                reader.socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, _RESET)
            reader.socket.close()
