"""Messages that are framed once and written to many sockets."""

from typing import NamedTuple

from mocap_relay.protocol import to_json

TEXT, BINARY, PING, PONG = 0x1, 0x2, 0x9, 0xA
_FINAL = 0x80


class Packet(NamedTuple):
    payload: bytes
    framed: bytes
    """As it goes on a WebSocket."""


def frame(opcode: int, payload: bytes) -> bytes:
    """A server's WebSocket frame (RFC 6455, section 5.2)."""
    size = len(payload)
    if size < 126:
        return bytes([_FINAL | opcode, size]) + payload
    marker, width = (126, 2) if size < 1 << 16 else (127, 8)
    return bytes([_FINAL | opcode, marker]) + size.to_bytes(width, "big") + payload


def binary(payload: bytes) -> Packet:
    return Packet(payload, frame(BINARY, payload))


def ping(payload: bytes) -> Packet:
    return Packet(b"", frame(PING, payload))


def pong(payload: bytes) -> Packet:
    return Packet(b"", frame(PONG, payload))


def text(kind: str, /, **fields: object) -> Packet:
    payload = to_json({"type": kind, **fields})
    return Packet(payload, frame(TEXT, payload))
