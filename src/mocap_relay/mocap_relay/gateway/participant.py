"""One client's part in the shared world, as its own gateway sees it. It does no I/O."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from mocap_relay import presence, upstream
from mocap_relay.allowance import Allowance
from mocap_relay.gateway import packets
from mocap_relay.gateway.media import Ears, Parcel
from mocap_relay.gateway.packets import Packet
from mocap_relay.named import Move, Named
from mocap_relay.office.orders import Order
from mocap_relay.office.requests import Fields
from mocap_relay.presence import AUDIENCE, BACKSTAGE, MAX_CHAT_LENGTH, STAGE, Presence
from mocap_relay.protocol import MAX_NAME_LENGTH, Kind, field
from mocap_relay.tokens import Role

if TYPE_CHECKING:
    from mocap_relay.gateway.desk import Desk

CHAT_BURST = 5
CHAT_EVERY_S = 2.0
REACTIONS_PER_SECOND = 2
PROP_REQUESTS_PER_SECOND = 4
"""Each is told to everyone. Releases are counted apart, so that one can always let go."""
PROP_REQUEST_BURST = 12
MOVES_PER_SECOND = 70
"""For a prop in each hand."""


class Participant:
    """Its channel is decided here, so that no word said backstage can outrun the move there."""

    def __init__(self, id: str, desk: Desk, send: Callable[[Packet], None]) -> None:
        self.wish = Presence()
        self.person: Fields = {}
        """The office's last word: its `name`, `given_name`, `place`, `claim` and `revision`."""
        self.channel, self.order, self.muted = AUDIENCE, Order(), False
        self._id, self._desk, self._send = id, desk, send
        self._role = Role.SPECTATOR
        self._told: Packet | None = None
        self._chats = Allowance(1 / CHAT_EVERY_S, CHAT_BURST)
        self._reactions = Allowance(REACTIONS_PER_SECOND, REACTIONS_PER_SECOND)
        self._prop_requests = Allowance(PROP_REQUESTS_PER_SECOND, PROP_REQUEST_BURST)
        self._releases = Allowance(2 * PROP_REQUESTS_PER_SECOND, 2 * PROP_REQUEST_BURST)
        self._moves = Allowance(MOVES_PER_SECOND, MOVES_PER_SECOND)

    @property
    def in_audience(self) -> bool:
        """Whether its body, if it has one, is among the audience's."""
        return self._role is Role.SPECTATOR or self.wish.channel == AUDIENCE

    def ears(self) -> Ears:
        return Ears(self.person.get("name", ""), self._role.rank, self.channel == BACKSTAGE)

    def update(self, role: Role, order: Order) -> None:
        """Call after any change."""
        self._role, self.order = role, order
        self.channel = order.channel or (
            AUDIENCE if self.in_audience else self.wish.channel or STAGE
        )
        self.muted = order.muted or (self._desk.audience_muted and self.channel == AUDIENCE)
        if self.person:
            known = {key: self.person[key] for key in ("name", "place")}
            you = packets.text("you", **known, channel=self.channel, muted=self.muted)
            if you != self._told:
                self._told = you
                self._send(you)

    def notice(self, about: str, message: str) -> None:
        self._send(packets.text("notice", about=about, message=message))

    def chat(self, message: dict[str, Any], now: float) -> None:
        if not (text := presence.one_line(field(message, "text", str, "")[: 4 * MAX_CHAT_LENGTH])):
            return
        if self.muted:
            self.notice("chat", "you are muted" if self.order.muted else "the audience is muted")
        elif len(text) > MAX_CHAT_LENGTH:
            self.notice("chat", f"a line may have at most {MAX_CHAT_LENGTH} characters")
        elif not self._chats.take(now):
            self.notice("chat", f"too fast: one line every {CHAT_EVERY_S:.0f} seconds")
        else:
            self._ask("chat", now, text=text, channel=self.channel)

    def react(self, message: dict[str, Any], now: float) -> None:
        name = presence.choice(message, "name", presence.REACTIONS)
        if not self.order.muted and self._reactions.take(now):
            self._ask("react", now, name=name)

    def handle_prop(self, message: dict[str, Any], now: float) -> None:
        action = presence.choice(message, "action", presence.PROP_ACTIONS)
        prop, other = (
            presence.one_line(field(message, key, str, "")[:MAX_NAME_LENGTH])
            for key in ("name", "with")
        )
        allowance = self._releases if action == "release" else self._prop_requests
        if self.in_audience and action != "release" and not self.person.get("place"):
            self.notice("prop", "walk in or take a seat first")
        elif not allowance.take(now):
            self.notice("prop", f"too fast: {PROP_REQUESTS_PER_SECOND} requests a second")
        else:
            self._ask("prop", now, action=action, prop=prop, other=other)

    def move_prop(self, data: bytes, now: float) -> None:
        Move.from_bytes(Named.from_bytes(data).content)
        if self._moves.take(now):
            self._desk.send_motion(self._id, data)

    def send_trackers(self, data: bytes) -> None:
        upstream.checked(data)
        self._desk.send_motion(self._id, data)

    def send_media(self, message: Named) -> None:
        if not (self.muted if message.kind == Kind.VOICE else self.order.muted):
            self._desk.send_media(self._id, Parcel(message, self.channel))

    def _ask(self, kind: str, now: float, **fields: object) -> None:
        if not self._desk.ask({"type": kind, "id": self._id, **fields}, now):
            self.notice(kind, "this edge cannot reach the relay")
