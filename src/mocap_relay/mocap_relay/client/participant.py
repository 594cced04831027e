"""A client that takes part in the shared world."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import aiohttp

from mocap_relay.client.connection import Client
from mocap_relay.client.mirror import Event
from mocap_relay.named import Move, Named
from mocap_relay.presence import Presence
from mocap_relay.protocol import Kind, Malformed


class Place(NamedTuple):
    position: Sequence[float]
    """On the floor."""
    yaw: float
    seated: bool


class You(NamedTuple):
    """What the gateway has made of our presence."""

    name: str = ""
    channel: str = ""
    muted: bool = False
    place: Place | None = None


class Participant(Client):
    """Entering waits until `you` is known. What the gateway declines comes as a "notice" event.

    Whatever is sent while the connection is down is dropped.
    """

    def __init__(self, url: str, presence: Presence | None = None, **options: Any) -> None:
        super().__init__(url, **options)
        self.you = You()
        self._hello["presence"] = (presence or Presence()).to_message()

    async def set_presence(self, presence: Presence) -> None:
        self._hello["presence"] = presence.to_message()
        await self._send(presence.to_message())

    async def chat(self, text: str) -> None:
        await self._send({"type": "chat", "text": text})

    async def react(self, name: str) -> None:
        await self._send({"type": "react", "name": name})

    async def grab(self, prop: str) -> None:
        """Asks for it. `holds` tells the outcome."""
        await self._ask("grab", prop)

    async def release(self, prop: str) -> None:
        await self._ask("release", prop)

    async def group(self, prop: str, other: str) -> None:
        """Joins a prop that we hold to one that nobody else does."""
        await self._ask("group", prop, other)

    async def ungroup(self, prop: str) -> None:
        await self._ask("ungroup", prop)

    def holds(self, prop: str) -> bool:
        props = self.facts.get("props") or ()
        return any((each["name"], each["holder"]) == (prop, self.you.name) for each in props)

    async def move(
        self,
        prop: str,
        position: Sequence[float],
        rotation: Sequence[float] = (0, 0, 0, 1),
        size: float = 0,
    ) -> None:
        """A prop that we hold. Keep calling it, or the prop is freed. A `size` of 0 leaves it."""
        move = Move(position, rotation, size).to_bytes()
        await self._send(Named(Kind.MOVE, self.now(), prop, move).to_bytes())

    async def _ask(self, action: str, prop: str, other: str = "") -> None:
        await self._send({"type": "prop", "action": action, "name": prop, "with": other})

    def _is_ready(self) -> bool:
        return bool(self.you.name)

    def _on_text(
        self, socket: aiohttp.ClientWebSocketResponse[Any], message: dict[str, Any]
    ) -> None:
        try:
            if message.get("type") == "you":
                at = message["place"]
                place = at and Place(at["position"], at["yaw"], at["seated"])
                self.you = You(message["name"], message["channel"], message["muted"], place)
            elif message.get("type") == "notice":
                details = {key: message[key] for key in ("about", "message")}
                self._events.append(Event(self.now(), "notice", "", details))
        except (KeyError, TypeError):
            raise Malformed(f"the gateway sent a malformed {message['type']!r} message") from None
        super()._on_text(socket, message)
