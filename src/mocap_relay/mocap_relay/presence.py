"""How a client asks to take part, and the words for that. See docs/protocol-world.md."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from mocap_core.errors import unknown
from mocap_relay import tokens
from mocap_relay.protocol import Malformed, field

CHANNELS = STAGE, AUDIENCE, BACKSTAGE = ("stage", "audience", "backstage")
"""Everyone hears the first two. The last is heard only there."""
PLACES = SEAT, SPAWN = ("seat", "spawn")
REACTIONS = ("applause", "laugh", "cheer", "heart", "gasp")
PROP_ACTIONS = ("grab", "release", "group", "ungroup")
MAX_CHAT_LENGTH = 500


@dataclass(frozen=True, kw_only=True)
class Presence:
    name: str = ""
    avatar: str = ""
    place: str = ""
    """One of `PLACES`, to be given somewhere to put a body."""
    channel: str = ""

    def to_message(self) -> dict[str, Any]:
        return {"type": "presence", **vars(self)}

    @classmethod
    def from_message(cls, message: dict[str, Any]) -> Presence:
        return cls(
            name=one_line(tokens.check_name(field(message, "name", str, ""))),
            avatar=field(message, "avatar", str, "")[:256],
            place=choice(message, "place", PLACES, ""),
            channel=choice(message, "channel", CHANNELS, ""),
        )


def choice(
    message: dict[str, Any], key: str, choices: Sequence[str], default: str | None = None
) -> str:
    word: str = field(message, key, str, "")
    if not word and default is not None:
        return default
    if word not in choices:
        raise Malformed(unknown(key, word[:40], choices))
    return word


def one_line(text: str) -> str:
    """Without control characters, which DDS and terminals choke on, or runs of space."""
    whole = text.encode(errors="replace").decode()
    return " ".join("".join(" " if c < " " or "\x7f" <= c < "\xa0" else c for c in whole).split())
