"""The protocol's numbers and small messages. docs/protocol.md is its specification."""

import enum
import json
from typing import Any

from mocap_core.errors import MocapError

VERSION = 1
TICKS_PER_SECOND = 10_000
MAX_SLOTS = 4096
MAX_NAME_LENGTH = 64
MAX_STREAMS = 256
MAX_NESTING = 16
PERFORMER = "performer"

PREDICTION_LIMIT_S = 0.1
"""Clients extrapolate this far past their newest record, then hold."""


class Kind(enum.IntEnum):
    """The first byte of a binary message."""

    STATE = 1
    MASKED_STATE = 2
    TRACKERS = 3
    SKELETON = 4
    ACKNOWLEDGEMENT = 5
    VOICE = 6
    PICTURE = 7
    HANDS = 8
    FACE = 9
    MOVE = 10


class Code(enum.IntEnum):
    """Why a connection was closed."""

    TOO_LARGE = 1009
    MALFORMED = 4400
    BAD_TOKEN = 4401
    FORBIDDEN = 4403
    NO_SUCH_WORLD = 4404
    TIMED_OUT = 4408
    REPLACED = 4409
    TOO_MANY = 4429


FINAL_CODES = frozenset(Code) - {Code.TIMED_OUT, Code.TOO_MANY}
"""After these, trying again would only get the same answer."""


class Refusal(MocapError):
    """One end will not go on with the other, for a stated reason."""

    def __init__(self, code: int, message: str) -> None:
        super().__init__(message)
        self.code = code


class Malformed(Refusal):
    def __init__(self, message: str) -> None:
        super().__init__(Code.MALFORMED, message)


def to_ticks(seconds: float) -> int:
    return round(seconds * TICKS_PER_SECOND)


def time_of(message: bytes) -> int:
    """The ticks that follow the kind in every binary message."""
    return int.from_bytes(message[1:7], "little")


def moved_in_time(message: bytes, seconds: float) -> bytes:
    """A binary message, for another clock."""
    ticks = (time_of(message) + to_ticks(seconds)) % (1 << 48)
    return message[:1] + ticks.to_bytes(6, "little") + message[7:]


def acknowledgement(ticks: int) -> bytes:
    return bytes([Kind.ACKNOWLEDGEMENT]) + ticks.to_bytes(6, "little")


def to_json(message: object) -> bytes:
    text = json.dumps(message, separators=(",", ":"), ensure_ascii=False, allow_nan=False)
    return text.encode(errors="replace")  # JSON can smuggle in half of a surrogate pair


def from_json(text: str | bytes) -> dict[str, Any]:
    try:
        message = json.loads(text)
    except (ValueError, RecursionError):
        raise Malformed("a text message is not JSON") from None
    if not isinstance(message, dict):
        raise Malformed("a text message is not a JSON object")
    return message


def from_shallow_json(text: str) -> dict[str, Any]:
    """For what comes from outside, which edges and clients must be able to read in their turn."""
    message = from_json(text)
    level: list[Any] = [message]
    for _ in range(MAX_NESTING):
        inside = (each.values() if isinstance(each, dict) else each for each in level)
        level = [item for items in inside for item in items if isinstance(item, dict | list)]
        if not level:
            return message
    raise Malformed(f"objects and lists may be nested at most {MAX_NESTING} deep")


def read_hello(text: str) -> dict[str, Any]:
    hello = from_shallow_json(text)
    if hello.get("type") != "hello":
        raise Malformed("the first message must be a hello")
    if hello.get("version") != VERSION:
        raise Malformed(f"this gateway speaks protocol version {VERSION}")
    return hello


def field(message: dict[str, Any], key: str, kind: type | tuple[type, ...], default: Any) -> Any:
    """An optional key of a message from the other end, checked for its type."""
    value = message.get(key)
    if value is None:
        return default
    if not isinstance(value, kind) or isinstance(value, bool):
        raise Malformed(f"{key!r} has the wrong type")
    return value


def advance(seen: dict[str, int], stream: str, sequence: int) -> None:
    """Notes a stream's newest event, and forgets the longest-idle stream if there are too many."""
    seen.pop(stream, None)
    seen[stream] = sequence
    if len(seen) > MAX_STREAMS:
        del seen[next(iter(seen))]


def read_seen(message: dict[str, Any]) -> dict[str, int] | None:
    seen: dict[str, int] | None = field(message, "seen", dict, None)
    if seen and not all(isinstance(sequence, int) and sequence >= 0 for sequence in seen.values()):
        raise Malformed("'seen' must map streams to sequence numbers")
    return seen
