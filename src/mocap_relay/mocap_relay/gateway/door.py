"""Who may come in."""

import contextlib
import itertools
import math
from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import urlsplit

from mocap_core.names import unique
from mocap_relay import tokens
from mocap_relay.gateway.desk import Desk
from mocap_relay.gateway.world import World
from mocap_relay.office import rulings
from mocap_relay.protocol import Code, Refusal
from mocap_relay.settings import GatewaySettings, is_loopback
from mocap_relay.tokens import Grant, Role

if TYPE_CHECKING:
    from mocap_relay.gateway.session import Session


class Admission(NamedTuple):
    world: World
    desk: Desk
    invited: Grant
    client: str
    invitation: str
    """The keys of any rulings. Only a named invitation has one: a shared link is not one client."""

    def grant(self) -> Grant:
        """What it may do now, after any operator's ruling."""
        ruling = rulings.find(self.desk.rulings, self.client, self.invitation)
        if ruling is None:
            return self.invited
        role, name = ruling
        if role == rulings.REMOVED:
            raise Refusal(Code.FORBIDDEN, "an operator has removed you from the show")
        return replace(self.invited, role=Role(role), name=name)


class Door:
    def __init__(
        self, settings: GatewaySettings, worlds: Iterable[World], secret: bytes | None
    ) -> None:
        self._worlds = {world.name: world for world in worlds}
        self.desks = {name: Desk() for name in self._worlds}
        self._secret = secret
        self._origins = {_site(url) for url in (*settings.origins, settings.public_url) if url}
        self._guests = itertools.count(1)

    def check_headers(self, host: str, origin: str | None) -> None:
        """Keeps other sites' pages out: a browser lets any of them dial a loopback address."""
        try:
            # A hostile name can be made to resolve to 127.0.0.1, and is then its own origin.
            if self._secret is None and not is_loopback(urlsplit(f"//{host}").hostname or ""):
                raise Refusal(
                    Code.FORBIDDEN, "without tokens, this gateway answers only as localhost"
                )
            if origin is None or _site(origin) in self._origins:
                return
            if urlsplit(origin).netloc.lower() == host.lower():
                return
        except ValueError:
            raise Refusal(Code.FORBIDDEN, "the Host or Origin header is malformed") from None
        raise Refusal(
            Code.FORBIDDEN, "pages from this site may not connect; see the origins setting"
        )

    def admit(self, token: str, name: str, world: str, client: str, now: float) -> Admission:
        """`client` is what the client calls itself in private, across its reconnections."""
        grant, world = self._read(token, world, now)
        desk, named = self.desks[world], grant.invitation if grant.name else ""
        if self._secret is None and not grant.name and name:
            # With no token to say otherwise, namesakes are different people.
            taken = {session.grant.name for session in desk.sessions}
            grant = replace(grant, name=unique(tokens.check_name(name), taken, " "))
        grant = replace(grant, name=grant.name or f"guest {next(self._guests)}")
        key = tokens.fingerprint(grant.invitation, client or desk.new_id())
        return Admission(self._worlds[world], desk, grant, key, named)

    def ticket_holder(self, ticket: str) -> "Session | None":
        holders = (desk.tickets.get(ticket) for desk in self.desks.values())
        return next(filter(None, holders), None)

    def require(self, role: Role, token: str, world: str, now: float) -> None:
        grant, world = self._read(token, world, now)
        named = grant.invitation if grant.name else ""
        admission = Admission(self._worlds[world], self.desks[world], grant, "", named)
        if admission.grant().role.rank < role.rank:
            raise Refusal(Code.FORBIDDEN, f"this is for {role.value}s only")

    def _read(self, token: str, world: str, now: float) -> tuple[Grant, str]:
        if self._secret is not None:
            grant = tokens.verify(token, self._secret, now)
        else:
            grant = Grant(Role.OPERATOR)  # Only this machine can reach such a gateway.
            with contextlib.suppress(Refusal):
                grant = tokens.verify(token, tokens.NO_SECRET, -math.inf)
            grant.check(now)
        world = world or grant.world or next(iter(self._worlds))
        if grant.world not in ("", world):
            raise Refusal(Code.FORBIDDEN, f"this invitation is for the world {grant.world!r}")
        if world not in self._worlds:
            choices = "" if grant.world else f"; choose from {', '.join(self._worlds)}"
            raise Refusal(Code.NO_SUCH_WORLD, f"there is no world {world[:64]!r}{choices}")
        return grant, world


def _site(url: str) -> str:
    parts = urlsplit(url.lower())
    default_port = {"http": ":80", "https": ":443"}.get(parts.scheme, ":")
    return f"{parts.scheme}://{parts.netloc.removesuffix(default_port)}"
