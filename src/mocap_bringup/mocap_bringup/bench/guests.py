"""An audience that takes part, on bare sockets: each has a body, and some speak or show a face."""

import contextlib
import itertools
import os
import threading
import time
from collections.abc import Iterator
from typing import Any

import numpy as np

from mocap_bringup.bench.crowd import Crowd
from mocap_bringup.bench.spectators import (
    FrameReader,
    Spectator,
    client_frame,
    open_websocket,
    say_hello,
)
from mocap_core import rig
from mocap_relay import named, protocol, upstream
from mocap_relay.gateway.packets import BINARY, PING, PONG, TEXT
from mocap_relay.named import Named
from mocap_relay.protocol import TICKS_PER_SECOND, Kind

TICKS_A_SECOND = 300
"""Bodies, voices and pictures each go out on every so many ticks."""
BODY_RATE, VOICE_RATE, PICTURE_RATE = 30, 50, 10
LOOP_S = 4
# The gateway decodes neither, so noise of the right size will do: 32 and 150 kbit/s.
OPUS = os.urandom(80)
PICTURE = bytes.fromhex("ffd8 ffc0 0011 08 0078 0050").ljust(1870, b"\0")
VOICE_BYTES_A_SECOND = VOICE_RATE * len(OPUS)
PICTURE_BYTES_A_SECOND = PICTURE_RATE * len(PICTURE)


class Ear(FrameReader):
    """A connection for voice and pictures."""

    def __init__(self, port: int, ticket: str) -> None:
        super().__init__(open_websocket(port, "/media"))
        say_hello(self.socket, ticket=ticket)
        self.latencies: list[float] = []
        """Of each voice packet."""

    def on_frame(self, opcode: int, payload: bytes, size: int) -> None:
        if opcode == PING:
            self.socket.send(client_frame(PONG, payload))
        elif opcode == BINARY and payload[0] == Kind.VOICE:
            self.latencies.append(time.time() - protocol.time_of(payload) / TICKS_PER_SECOND)


class Guest(Spectator):
    def __init__(self, port: int, name: str, **interest: Any) -> None:
        presence = {"name": name, "place": "spawn", "channel": "audience"}
        super().__init__(port, presence=presence, **interest)
        self.name, self.ticket = name, ""
        self.audience_slots: set[int] = set()

    def on_frame(self, opcode: int, payload: bytes, size: int) -> None:
        super().on_frame(opcode, payload, size)
        if opcode == TEXT and payload.startswith((b'{"type":"welcome"', b'{"type":"roster"')):
            message = protocol.from_json(payload)
            self.ticket = message.get("ticket", self.ticket)
            self.audience_slots -= set(message.get("removed", ()))
            self.audience_slots |= {e["slot"] for e in message.get("added", ()) if "audience" in e}


class Party:
    """Sends for them all, from one thread. Their frames are out of step, as real ones are."""

    def __init__(self, guests: list[Guest], ears: list[Ear], crowd: Crowd) -> None:
        self.guests, self.ears = guests, ears
        self.speakers = self.faces = 0
        """How many of the first speak, and show a picture."""
        self.voices_sent = 0
        there = [crowd.at(n / BODY_RATE, len(guests)) for n in range(LOOP_S * BODY_RATE)]
        self._bodies = [
            [upstream.encode(upstream.OwnBody(False, 0, tracked[n])) for n in range(len(guests))]
            for tracked in (poses.only(rig.THREE_POINTS) for poses in there)
        ]
        self._bodies += self._bodies[::-1]

    @contextlib.contextmanager
    def sending(self) -> Iterator[None]:
        stop = threading.Event()
        thread = threading.Thread(target=self._send, args=(stop,))
        thread.start()
        try:
            yield
        finally:
            stop.set()
            thread.join()

    def _send(self, stop: threading.Event) -> None:
        start = time.time()
        for tick in itertools.count():
            if stop.wait(max((now := start + tick / TICKS_A_SECOND) - time.time(), 0)):
                return
            bodies = self._bodies[tick * BODY_RATE // TICKS_A_SECOND % len(self._bodies)]
            for n in _due(tick, BODY_RATE, len(self.guests)):
                message = protocol.moved_in_time(bodies[n], now)
                self.guests[n].socket.send(client_frame(BINARY, message))
            for n in _due(tick, VOICE_RATE, self.speakers):
                voice = named.voice(now, "", 25, OPUS)
                self.ears[n].socket.send(client_frame(BINARY, voice.to_bytes()))
                self.voices_sent += 1
            for n in _due(tick, PICTURE_RATE, self.faces):
                picture = Named(Kind.PICTURE, now, "", PICTURE)
                self.ears[n].socket.send(client_frame(BINARY, picture.to_bytes()))


def own_view(number: int) -> dict[str, Any]:
    """A camera of a guest's own, as the page would report it."""
    direction = [-1, float(np.sin(number)), 0]
    return {"position": [2 * (number // 25), 2 * (number % 25), 1.5], "direction": direction}


def _due(tick: int, rate: int, count: int) -> range:
    period = TICKS_A_SECOND // rate
    return range(tick % period, count, period)
