"""HTTP and WebSocket on one port."""

import asyncio
import errno
import itertools
import logging
import re
import ssl
from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

import aiohttp
from aiohttp import web

from mocap_core.errors import MocapError
from mocap_relay import clock, tokens
from mocap_relay.gateway.assets import Assets
from mocap_relay.gateway.connection import AnySession, Connection
from mocap_relay.gateway.door import Door
from mocap_relay.gateway.media_session import MediaSession
from mocap_relay.gateway.meter import Meter
from mocap_relay.gateway.pacer import Pacer
from mocap_relay.gateway.routes import Routes
from mocap_relay.gateway.session import Session
from mocap_relay.gateway.world import World
from mocap_relay.office.office import Office
from mocap_relay.office.requests import Fields
from mocap_relay.protocol import Code, Refusal
from mocap_relay.settings import GatewaySettings
from mocap_relay.venue import VenueSettings

PAGE = Path(__file__).resolve().parents[1] / "static"
TIDY_PERIOD_S = 0.25
TIDIES_BETWEEN_LISTINGS = 20
AIOHTTP_IS_OLD = [*map(int, re.findall(r"\d+", aiohttp.__version__))] < [3, 14, 5]
"""An older one may read all of an oversized message, and keep a silent connection for ever."""

_log = logging.getLogger(__name__)


class Gateway:
    """Serves worlds while its `async with` lasts. Feed a world's scene, then poke its pacer."""

    def __init__(
        self,
        settings: GatewaySettings,
        worlds: Sequence[str],
        state_folder: Path | None = None,
        venues: Mapping[str, VenueSettings] | None = None,
    ) -> None:
        self.settings = settings
        self.worlds = {name: World(name, settings.rate) for name in worlds}
        self.pacers = {name: Pacer(world) for name, world in self.worlds.items()}
        self.meter = Meter(clock.now())
        self.link_trouble: Callable[[], str] = lambda: ""
        """What is wrong with the connection to NATS, if anything."""
        secret = tokens.read_secret(settings.secret_file) if settings.secret_file else None
        self.door = Door(settings, self.worlds.values(), secret)
        self.desks = self.door.desks
        self.assets = Assets(settings.assets)
        self.offices = {
            name: self._open_office(name, (venues or {}).get(name), secret, state_folder)
            for name in worlds
        }
        """An edge closes these, and its desks turn to the relay's."""
        self._connections: set[Connection] = set()
        self._media_connections: set[Connection] = set()
        self._offer_avatars(self.assets.avatars())

        app = web.Application(middlewares=[self._guard])
        app.router.add_get("/ws", self._connect)
        app.router.add_get("/media", self._connect)
        app.router.add_get("/json", self._connect)
        app.router.add_get("/", partial(_page, "index.html"))
        app.router.add_get("/control", partial(_page, "control.html"))
        Routes(self, app.router)
        if PAGE.is_dir():
            app.router.add_static("/", PAGE)
        app.on_response_prepare.append(_add_headers)
        self._runner = web.AppRunner(
            app, access_log=None, shutdown_timeout=0.2, keepalive_timeout=30
        )

    async def __aenter__(self) -> "Gateway":
        host, port, tls = self.settings.host, self.settings.port, _tls(self.settings)
        if AIOHTTP_IS_OLD and self.settings.secret_file:
            _log.warning(
                "aiohttp %s lacks limits that a public gateway needs; install 3.14.5 or later",
                aiohttp.__version__,
            )
        await self._runner.setup()
        try:
            await web.TCPSite(self._runner, host, port, ssl_context=tls, backlog=1024).start()
        except OSError as error:
            await self._runner.cleanup()
            if error.errno == errno.EADDRINUSE:
                raise MocapError(f"port {port} is already in use; choose another") from None
            raise MocapError(f"cannot listen on {host} port {port}: {error.strerror}") from None
        self._tidying = asyncio.create_task(self._keep_tidy())
        return self

    async def __aexit__(self, *_: object) -> None:
        self._tidying.cancel()
        for pacer in self.pacers.values():
            pacer.stop()
        for office in self.offices.values():
            office.close()
        for site in self._runner.sites:
            await site.stop()
        await asyncio.gather(*(c.close() for c in self._connections | self._media_connections))
        await self._runner.cleanup()

    @web.middleware
    async def _guard(
        self, request: web.Request, handler: Callable[[web.Request], Awaitable[web.StreamResponse]]
    ) -> web.StreamResponse:
        try:
            self.door.check_headers(request.headers.get("Host", ""), request.headers.get("Origin"))
        except Refusal as refusal:
            raise web.HTTPForbidden(text=str(refusal)) from None
        return await handler(request)

    async def _connect(self, request: web.Request) -> web.StreamResponse:
        if request.transport is None:
            raise web.HTTPBadRequest(text="the client has gone")
        connection = Connection(request.transport, self.meter.traffic)
        try:
            await connection.socket.prepare(request)
        except ConnectionError:
            raise web.HTTPBadRequest(text="the client has gone") from None
        fellows = self._media_connections if request.path == "/media" else self._connections
        fellows.add(connection)
        try:
            if len(fellows) > (limit := self.settings.max_connections):
                raise Refusal(Code.TOO_MANY, f"the gateway is full: it takes {limit} connections")
            session = await self._admit(connection, request)
            await connection.serve(session, partial(self._replace_twin, connection))
        except Refusal as refusal:
            _log.debug("refused %s: %s", request.remote, refusal)
            connection.refuse(refusal)
        finally:
            fellows.remove(connection)
            await connection.close()
        return connection.socket

    async def _admit(self, connection: Connection, request: web.Request) -> AnySession:
        if request.path == "/json":
            return Session.from_query(self.door, request.query, connection.send, clock.now())
        hello = await connection.hello()
        kind = MediaSession if request.path == "/media" else Session
        return kind.from_hello(self.door, hello, connection.send, clock.now())

    def _open_office(
        self, name: str, venue: VenueSettings | None, secret: bytes | None, folder: Path | None
    ) -> Office:
        world, desk = self.worlds[name], self.desks[name]

        def tell(message: Fields) -> None:
            world.tell_edges("office", message=message)
            desk.on_message(message, clock.now())

        venue = venue or VenueSettings()
        office = Office(world, venue, self.settings, secret, tell, lambda: self.meter.load, folder)
        desk.send_motion = lambda id, message: office.house.on_motion(id, message, clock.now())
        desk.send_media = lambda id, parcel: office.house.on_media(id, parcel, clock.now())
        desk.send_up = lambda message: office.on_message(message, clock.now())
        tell(office.standing())
        return office

    def _replace_twin(self, newcomer: Connection) -> None:
        """Two clients that drove one body would make it flicker between them."""
        for other in self._connections - {newcomer}:
            if other.performer == newcomer.performer:
                other.refuse(Refusal(Code.REPLACED, "this performer has joined from elsewhere"))

    def _offer_avatars(self, names: list[str]) -> None:
        for office in self.offices.values():
            office.house.offer_avatars(names)

    async def _keep_tidy(self) -> None:
        for turn in itertools.count(1):
            await asyncio.sleep(TIDY_PERIOD_S)
            if self.settings.assets and turn % TIDIES_BETWEEN_LISTINGS == 0:
                self._offer_avatars(await asyncio.to_thread(self.assets.avatars))
            try:
                self._tidy()
            except Exception:  # Or tokens would stop expiring, and bodies leaving, without a word
                _log.exception("the gateway's housekeeping failed")

    def _tidy(self) -> None:
        for pacer in self.pacers.values():
            pacer.tidy()
        now = clock.now()
        for connection in self._connections | self._media_connections:
            connection.check(now)
        self.meter.update(now)
        for desk in self.desks.values():
            desk.tidy(now)
        for office in self.offices.values():
            office.tidy(now)


async def _page(name: str, _: web.Request) -> web.StreamResponse:
    if not (PAGE / name).exists():
        raise web.HTTPNotFound(text="This installation was built without the web page.")
    return web.FileResponse(PAGE / name)


async def _add_headers(request: web.Request, response: web.StreamResponse) -> None:
    # The bundle keeps its name across versions.
    response.headers.setdefault("Cache-Control", "no-cache")
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers["Referrer-Policy"] = "no-referrer"
    # Other sites may frame the viewer. In the control room they could borrow an operator's clicks.
    if request.path not in ("/", "/index.html"):
        response.headers["X-Frame-Options"] = "SAMEORIGIN"


def _tls(settings: GatewaySettings) -> ssl.SSLContext | None:
    if settings.certificate is None:
        return None
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        # The empty password makes an encrypted key an error, rather than a prompt.
        context.load_cert_chain(settings.certificate, settings.private_key, password="")
    except OSError as error:
        files = " and ".join(str(f) for f in (settings.certificate, settings.private_key) if f)
        cause = "not a PEM certificate with its unencrypted key"
        raise MocapError(
            f"cannot use {files}: {cause if isinstance(error, ssl.SSLError) else error.strerror}"
        ) from None
    return context
