"""OSC packets, on python-osc's field codecs.

Its packet classes are not used to read: they recurse without a limit, loop for ever on a negative
element size, pad a message that was cut short with zeros, and lose a bundle to one bad message.
"""

from collections.abc import Iterable, Iterator
from typing import Any

from pythonosc.parsing import osc_types

from mocap_drivers.udp import BadPacket

DEEPEST = 8
BUNDLE_BYTES = 1200
"""Small enough for one packet on any network."""

_BUNDLE = b"#bundle\0"
_HEADER = _BUNDLE + (1).to_bytes(8, "big")  # A time tag of 1 means now
_READERS = {"s": osc_types.get_string, "f": osc_types.get_float, "i": osc_types.get_int}


def elements(packet: bytes, depth: int = 0) -> Iterator[bytes]:
    """The messages in a packet, in order. Time tags are ignored: senders' clocks are not ours."""
    if packet.startswith(b"/"):
        yield packet
        return
    if not packet.startswith(_BUNDLE) or len(packet) < len(_HEADER):
        raise BadPacket(f"{len(packet)} bytes starting {packet[:8]!r} are not OSC")
    if depth == DEEPEST:
        raise BadPacket(f"OSC bundles nest more than {DEEPEST} deep")
    end = len(_HEADER)
    while end < len(packet):
        start = end + 4
        end = start + int.from_bytes(packet[end:start], "big")
        if end > len(packet):
            raise BadPacket("an OSC bundle is cut short")
        yield from elements(packet[start:end], depth + 1)


def address(message: bytes) -> str:
    return message.partition(b"\0")[0].decode(errors="replace")


def arguments(message: bytes, types: str, optional: str = "") -> list[Any]:
    """The first arguments, which must have these types; then as many of `optional` as follow."""
    values = []
    try:
        name, index = osc_types.get_string(message, 0)
        tags, index = osc_types.get_string(message, index)
        if not tags.startswith(f",{types}"):
            raise BadPacket(f"{name} has arguments {tags[:20]!r}, not ',{types}'")
        for tag, wanted in zip(tags[1:], types + optional, strict=False):
            if tag != wanted:
                break
            if index + 4 > len(message):
                raise osc_types.ParseError
            value, index = _READERS[tag](message, index)
            values.append(value)
    except (osc_types.ParseError, UnicodeDecodeError):
        raise BadPacket(f"{address(message)} is cut short, or its text is not UTF-8") from None
    return values


def message(name: str, types: str = "", *values: Any) -> bytes:
    """The types are given, since a receiver drops a real number that was sent as an int."""
    writers = {"s": osc_types.write_string, "f": osc_types.write_float, "i": osc_types.write_int}
    fields = zip(f"ss{types}", (name, f",{types}", *values), strict=True)
    return b"".join(writers[tag](value) for tag, value in fields)  # type: ignore[operator]


def bundles(messages: Iterable[bytes]) -> list[bytes]:
    """As few as hold the messages, in order."""
    packets: list[bytes] = []
    for each in messages:
        element = osc_types.write_int(len(each)) + each
        if not packets or len(packets[-1]) + len(element) > BUNDLE_BYTES:
            packets.append(_HEADER)
        packets[-1] += element
    return packets
