"""A crowd of spectators on bare sockets, cheap enough not to be what is measured."""

import functools
import select
import socket
import time
from collections.abc import Callable, Iterable
from typing import Any

from mocap_core.errors import MocapError
from mocap_relay import protocol
from mocap_relay.codec.decoder import Decoder, Records
from mocap_relay.gateway.packets import BINARY, TEXT

ACKNOWLEDGE_EVERY_S = 0.1
_BUFFER = memoryview(bytearray(1 << 22))


def open_websocket(port: int, path: str, subprotocol: str = "") -> socket.socket:
    connection = socket.create_connection(("127.0.0.1", port), timeout=10)
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    lines = [
        *(f"GET {path} HTTP/1.1", f"Host: 127.0.0.1:{port}"),
        *("Upgrade: websocket", "Connection: Upgrade", "Sec-WebSocket-Version: 13"),
        "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==",
        *([f"Sec-WebSocket-Protocol: {subprotocol}"] if subprotocol else []),
    ]
    connection.sendall("\r\n".join([*lines, "", ""]).encode())
    answer = connection.recv(4096, socket.MSG_PEEK)
    if not answer.startswith(b"HTTP/1.1 101"):
        raise MocapError(f"the server refused a WebSocket: {answer[:80]!r}")
    connection.recv(answer.index(b"\r\n\r\n") + 4)
    connection.settimeout(None)  # With a timeout, Python polls before each call.
    return connection


def client_frame(opcode: int, payload: bytes) -> bytes:
    """Masked, as the standard demands, with a key of zeros that leaves the payload as it is."""
    size = len(payload)
    length = bytes([0x80 | size]) if size < 126 else b"\xfe" + size.to_bytes(2, "big")
    return bytes([0x80 | opcode]) + length + bytes(4) + payload


def say_hello(connection: socket.socket, **fields: object) -> None:
    hello = {"type": "hello", "version": protocol.VERSION, **fields}
    connection.sendall(client_frame(TEXT, protocol.to_json(hello)))


class Reader:
    """Counts the bytes that arrive."""

    def __init__(self, connection: socket.socket) -> None:
        self.socket = connection
        self.bytes = 0

    def read(self, now: float) -> int:
        size = self.socket.recv_into(_BUFFER)
        if not size:
            raise MocapError("the server closed a spectator's connection")
        self.bytes += size
        return size

    def rest(self, now: float) -> None:
        """Called now and then, even if nothing arrives."""


class FrameReader(Reader):
    """Splits what arrives into WebSocket frames."""

    def __init__(self, connection: socket.socket) -> None:
        super().__init__(connection)
        self._unread = b""

    def read(self, now: float) -> int:
        size = super().read(now)
        data, at = self._unread + _BUFFER[:size], 0
        while len(data) - at >= 10:  # No message is shorter, nor any header longer.
            length, start = data[at + 1], at + 2
            if length >= 126:
                start += 2 if length == 126 else 8
                length = int.from_bytes(data[at + 2 : start], "big")
            end = start + length
            if end > len(data):
                break
            self.on_frame(data[at] & 0xF, data[start:end], end - at)
            at = end
        self._unread = data[at:]
        self.rest(now)
        return size

    def on_frame(self, opcode: int, payload: bytes, size: int) -> None:
        """`size` includes the framing."""


class Spectator(FrameReader):
    """Counts records from each message's header, and acknowledges as a real client does.

    With `keep` it also keeps each state message and when it came, to be decoded afterwards.
    """

    def __init__(
        self, port: int, *, keep: bool = False, presence: object = None, **interest: Any
    ) -> None:
        super().__init__(open_websocket(port, "/ws"))
        say_hello(self.socket, interest=interest, presence=presence)
        self.records = self.state_bytes = self.events = self.event_bytes = 0
        self.kept: list[tuple[float, bytes]] | None = [] if keep else None
        self._newest = b""
        self._acknowledged = 0.0

    def on_frame(self, opcode: int, payload: bytes, size: int) -> None:
        if opcode == BINARY:
            self.records += payload[7] | payload[8] << 8
            self.state_bytes += size
            self._newest = payload[1:7]
            if self.kept is not None:
                self.kept.append((time.time(), payload))
        elif b'"kind":"bench"' in payload:
            self.events += 1
            self.event_bytes += size

    def take_decoded(self, since: float) -> list[tuple[float, Records]]:
        """The kept messages that came from a time on, each with when it did."""
        assert self.kept is not None, "this spectator keeps nothing"
        kept, self.kept = self.kept, []
        decoder = self._decoder
        messages = ((arrived, decoder.decode(message)) for arrived, message in kept)
        return [(arrived, records) for arrived, records in messages if arrived >= since]

    @functools.cached_property
    def _decoder(self) -> Decoder:
        return Decoder()

    def rest(self, now: float) -> None:
        if self._newest and now >= self._acknowledged + ACKNOWLEDGE_EVERY_S:
            self.socket.send(_ACKNOWLEDGEMENT + self._newest)
            self._newest, self._acknowledged = b"", now


_ACKNOWLEDGEMENT = client_frame(BINARY, protocol.acknowledgement(0))[:-6]


class Audience:
    """Reads many sockets on one thread."""

    def __init__(self, readers: Iterable[Reader] = ()) -> None:
        self._poll = select.epoll()
        self._readers: dict[int, Reader] = {}
        for reader in readers:
            self.add(reader)

    def add(self, reader: Reader) -> None:
        self._readers[reader.socket.fileno()] = reader
        self._poll.register(reader.socket, select.EPOLLIN)

    def remove(self, reader: Reader) -> None:
        self._poll.unregister(reader.socket)
        del self._readers[reader.socket.fileno()]

    def read_until(self, finished: Callable[[], bool]) -> None:
        rested = 0.0
        while True:
            now = time.monotonic()
            if now > rested + ACKNOWLEDGE_EVERY_S:
                if finished():
                    return
                rested = now
                for reader in self._readers.values():
                    reader.rest(now)
            ready = self._poll.poll(0.02)
            now = time.monotonic()
            for descriptor, _ in ready:
                self._readers[descriptor].read(now)

    def read_for(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        self.read_until(lambda: time.monotonic() > end)

    def close(self) -> None:
        for reader in self._readers.values():
            reader.socket.close()
        self._poll.close()
