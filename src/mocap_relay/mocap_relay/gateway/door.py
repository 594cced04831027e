"""Who may come in."""

import itertools
from collections.abc import Callable, Container, Iterable
from dataclasses import replace
from urllib.parse import urlsplit

from mocap_core.names import unique
from mocap_relay import tokens
from mocap_relay.gateway.world import World
from mocap_relay.protocol import Code, Refusal
from mocap_relay.settings import GatewaySettings, is_loopback
from mocap_relay.tokens import Grant, Role


class Door:
    def __init__(
        self,
        settings: GatewaySettings,
        worlds: Iterable[World],
        secret: bytes | None,
        names_in: Callable[[World], Container[str]] = lambda _: (),
    ) -> None:
        self._names_in = names_in
        self._worlds = {world.name: world for world in worlds}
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

    def admit(self, token: str, name: str, world: str, now: float) -> tuple[Grant, World]:
        if self._secret is None:
            # Only this machine can reach such a gateway.
            grant = Grant(Role.OPERATOR, tokens.check_name(name))
        else:
            grant = tokens.verify(token, self._secret, now)
        world = world or grant.world or next(iter(self._worlds))
        if grant.world not in ("", world):
            raise Refusal(Code.FORBIDDEN, f"this invitation is for the world {grant.world!r}")
        if world not in self._worlds:
            choices = "" if grant.world else f"; choose from {', '.join(self._worlds)}"
            raise Refusal(Code.NO_SUCH_WORLD, f"there is no world {world[:64]!r}{choices}")
        name = grant.name or f"guest {next(self._guests)}"
        if grant.name and self._secret is None:
            # With no token to say otherwise, namesakes are different people.
            name = unique(name, self._names_in(self._worlds[world]), " ")
        return replace(grant, name=name), self._worlds[world]


def _site(url: str) -> str:
    parts = urlsplit(url.lower())
    default_port = {"http": ":80", "https": ":443"}.get(parts.scheme, ":")
    return f"{parts.scheme}://{parts.netloc.removesuffix(default_port)}"
