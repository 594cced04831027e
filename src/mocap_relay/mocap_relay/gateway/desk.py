"""One gateway's side of running a world. It does no I/O. See `mocap_relay.office`."""

from __future__ import annotations

import itertools
import secrets
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from mocap_relay.gateway import packets
from mocap_relay.gateway.media import Parcel
from mocap_relay.gateway.packets import Packet
from mocap_relay.office import requests, rulings
from mocap_relay.office.orders import Order, Orders
from mocap_relay.office.requests import Fields
from mocap_relay.protocol import Malformed
from mocap_relay.tokens import Role

if TYPE_CHECKING:
    from mocap_relay.gateway.session import Session

REPORT_EVERY_S = 1.0
MAX_REPORTED = 500
"""In one message; the rest wait for the next."""
MAX_CALLS = 32
LINK_ALLOWANCE_S = 2.0
RELAY = "relay"


class Desk:
    def __init__(self) -> None:
        self.gateway = RELAY
        """What operators call this gateway."""
        self.send_up: Callable[[Fields], None] = lambda message: None
        self.send_motion: Callable[[str, bytes], None] = lambda id, message: None
        self.send_media: Callable[[str, Parcel], None] = lambda id, parcel: None
        self.linked = True
        """Whether the office can be reached."""
        self.rulings: rulings.Rulings = {}
        self.orders: Mapping[str, Order] = {}
        self.audience_muted = False
        self.sessions: set[Session] = set()
        self.tickets: dict[str, Session] = {}
        self._by_id: dict[str, Session] = {}
        self._id = secrets.token_hex(3)
        self._numbers = itertools.count(1)
        self._to_report: dict[Session, None] = {}
        self._left: list[str] = []
        self._monitors: set[Session] = set()
        self._newly_monitored = False
        self._reported = 0.0
        self._audience: Packet | None = None
        self._calls: dict[str, tuple[Session, int, float]] = {}

    def new_id(self) -> str:
        return f"{self._id}-{next(self._numbers)}"

    def note(self, session: Session) -> None:
        """Call when a client has come, or something about it has changed."""
        self.sessions.add(session)
        self._by_id[session.id] = self.tickets[session.ticket] = session
        self._to_report[session] = None

    def leave(self, session: Session) -> None:
        self.sessions.discard(session)
        self._by_id.pop(session.id, None)
        self.tickets.pop(session.ticket, None)
        self._monitors.discard(session)
        self._left.append(session.id)

    def monitor(self, session: Session, on: bool) -> None:
        """It stays on through a change of role, which decides what is sent."""
        if not on:
            self._monitors.discard(session)
            return
        self._monitors.add(session)
        self.brief(session)

    def brief(self, session: Session) -> None:
        """Brings a client that monitors up to date, as far as its role allows."""
        if session in self._monitors and session.grant.role is not Role.SPECTATOR:
            self._newly_monitored = True
            if self._audience:
                session.send(self._audience)

    def call(self, session: Session, id: int, service: str, request: object, now: float) -> None:
        if session.grant.role is not Role.OPERATOR:
            _answer(session, id, requests.failure("only an operator may call a service"))
        elif not self.linked:
            _answer(session, id, requests.failure("this edge cannot reach the relay"))
        elif sum(caller is session for caller, _, _ in self._calls.values()) >= MAX_CALLS:
            _answer(session, id, requests.failure(f"{MAX_CALLS} calls are already waiting"))
        else:
            ticket, remote = self.new_id(), self.gateway != RELAY
            asked = {"ticket": ticket, "service": service, "request": request, "remote": remote}
            self._report(now)  # So that the office knows of everyone whom the caller does
            self._calls[ticket] = (
                session,
                id,
                now + requests.patience(service, request) + LINK_ALLOWANCE_S,
            )
            self.send_up({"type": "call", **asked})

    def ask(self, request: Fields, now: float) -> bool:
        """Passes a participant's request to the office. Returns whether it can be reached."""
        if self.linked:
            if self._by_id[request["id"]] in self._to_report:
                self._report(now)
            self.send_up(request)
        return self.linked

    def on_message(self, message: Fields, now: float) -> None:
        """From the office."""
        kind = message["type"]
        if kind == "rulings":
            self.rulings = rulings.checked(message["rulings"])
            _, self.audience_muted, self.orders = Orders.from_fields(message["orders"])
            for session in list(self.sessions):
                session.obey(now)
        elif kind == "people":
            for id in message["people"].keys() & self._by_id.keys():
                self._by_id[id].participant.person = message["people"][id]
                self._by_id[id].settle()
        elif kind == "notice":
            if message["id"] in self._by_id:
                self._by_id[message["id"]].participant.notice(message["about"], message["message"])
        elif kind == "result":
            if call := self._calls.pop(message["ticket"], None):
                _answer(*call[:2], message["result"])
        elif kind == "audience":
            packet = packets.text("fact", key=kind, value=message["value"])
            if packet != self._audience:
                self._audience = packet
                self._tell(packet, Role.PERFORMER)
        elif kind in ("status", "visit"):
            if self._monitors:
                self._tell(packets.text(kind, **message), Role.OPERATOR)
        else:
            raise Malformed(f"the relay sent a message of the unknown type {kind!r}")

    def tidy(self, now: float) -> None:
        """Call a few times a second."""
        news = self._to_report or self._left or self._newly_monitored
        if news or now >= self._reported + REPORT_EVERY_S:
            self._report(now)
        for ticket in [ticket for ticket, call in self._calls.items() if call[2] < now]:
            late = requests.failure("the relay did not answer; the service may yet act")
            _answer(*self._calls.pop(ticket)[:2], late)

    def _report(self, now: float) -> None:
        if not self.linked:
            self._left.clear()
            self._to_report = dict.fromkeys(self.sessions)
            return
        reported = list(itertools.islice(self._to_report, MAX_REPORTED))
        for session in reported:
            del self._to_report[session]
        waiting = {session.id for session in self._to_report}
        left = [id for id in self._left if id not in waiting]
        self._left = [id for id in self._left if id in waiting]
        rank = max((session.grant.role.rank for session in self._monitors), default=0)
        if not rank:
            self._audience = None
        report = {
            "type": "report",
            "desk": self._id,
            "members": [
                session.member(self.gateway) for session in reported if not session.dismissal
            ],
            "left": left,
            "wants": ["audience", "status"][:rank],
            "newly": self._newly_monitored,
        }
        self._reported, self._newly_monitored = now, False
        self.send_up(report)

    def _tell(self, packet: Packet, least: Role) -> None:
        for session in self._monitors:
            if session.grant.role.rank >= least.rank:
                session.send(packet)


def _answer(session: Session, id: int, result: Fields) -> None:
    session.send(packets.text("result", **{**result, "id": id}))
