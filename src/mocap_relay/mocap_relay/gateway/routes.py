"""The HTTP routes beside the page: assets, takes, metrics and health."""

from __future__ import annotations

import asyncio
import hmac
import logging
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING
from urllib.parse import quote

import prometheus_client
from aiohttp import web
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric

from mocap_core.errors import MocapError
from mocap_relay import clock, tokens
from mocap_relay.office import takes
from mocap_relay.protocol import PERFORMER, Code, Refusal
from mocap_relay.tokens import Role

if TYPE_CHECKING:
    from mocap_relay.gateway.server import Gateway

MAX_DOWNLOADS = 4
STALLED_AFTER_S = 60.0

_log = logging.getLogger(__name__)


class Routes:
    def __init__(self, gateway: Gateway, router: web.UrlDispatcher) -> None:
        self._gateway = gateway
        file = gateway.settings.metrics_secret_file
        self._metrics_secret = tokens.read_secret(file, create=True) if file else None
        self._registry = prometheus_client.CollectorRegistry()
        self._registry.register(self)
        prometheus_client.ProcessCollector(registry=self._registry)
        self._downloads = 0
        router.add_get("/assets/{name:.*}", self._asset)
        router.add_get("/health", self._health)
        router.add_get("/metrics", self._metrics)
        router.add_get("/takes/{world:.+}/{name:[^/]+}.zip", self._take, allow_head=False)

    def collect(self) -> Iterator[Metric]:
        """Prometheus calls this at each scrape."""
        gateway, traffic = self._gateway, self._gateway.meter.traffic
        for name, about, total in (
            ("sent_bytes", "Written to WebSockets", traffic.sent_bytes),
            ("received_bytes", "Read from WebSockets, without framing", traffic.received_bytes),
            ("refusals", "Connections closed with an error", traffic.refusals),
        ):
            yield CounterMetricFamily(f"mocap_{name}", about, total)
        clients = GaugeMetricFamily("mocap_clients", "Connected here", labels=["world", "role"])
        behind, performers, objects, linked = (
            GaugeMetricFamily(f"mocap_{name}", about, labels=["world"])
            for name, about in (
                ("clients_behind", "Being skipped until they catch up"),
                ("performers", "On stage"),
                ("objects", "Balls and props on stage"),
                ("linked", "0 while an edge does not hear its relay"),
            )
        )
        for name, world in gateway.worlds.items():
            roles = Counter(session.grant.role for session in gateway.desks[name].sessions)
            for role in Role:
                clients.add_metric([name, role.value], roles[role])
            bodies = sum(entry["kind"] == PERFORMER for entry in world.scene.roster.values())
            behind.add_metric([name], world.behind)
            performers.add_metric([name], bodies)
            objects.add_metric([name], len(world.scene.roster) - bodies)
            linked.add_metric([name], gateway.desks[name].linked)
        yield from (clients, behind, performers, objects, linked)

    async def _asset(self, request: web.Request) -> web.StreamResponse:
        self._require(Role.SPECTATOR, request)
        return await self._gateway.assets.serve(request.match_info["name"])

    async def _health(self, _: web.Request) -> web.Response:
        ok = all(desk.linked for desk in self._gateway.desks.values())
        body = {"ok": ok, "message": "serving" if ok else "this edge does not hear its relay"}
        return web.json_response(body, status=200 if ok else 503)

    async def _metrics(self, request: web.Request) -> web.Response:
        given, secret = _bearer(request).encode(errors="replace"), self._metrics_secret
        if not (secret and hmac.compare_digest(given, secret)):
            for world in self._gateway.worlds:
                self._require(Role.OPERATOR, request, world)
        return web.Response(
            body=prometheus_client.generate_latest(self._registry),
            headers={"Content-Type": "text/plain; version=0.0.4; charset=utf-8"},
        )

    async def _take(self, request: web.Request) -> web.StreamResponse:
        world, name = request.match_info["world"], request.match_info["name"]
        office = self._gateway.offices.get(world)
        if not (office and office.takes.honours(request.query.get("ticket", ""), name)):
            if "ticket" in request.query:
                raise web.HTTPForbidden(text="this link has expired; ask for the take again")
            self._require(Role.OPERATOR, request, world)
        if office is None:
            raise web.HTTPNotFound(text="an edge has no takes; download from the relay")
        try:
            files = await asyncio.to_thread(takes.files_of, office.takes.folder(name))
        except MocapError as error:
            raise web.HTTPNotFound(text=str(error)) from None
        if self._downloads >= MAX_DOWNLOADS:
            raise web.HTTPTooManyRequests(text=f"{MAX_DOWNLOADS} downloads are under way")
        disposition = f"attachment; filename*=UTF-8''{quote(name, safe='')}.zip"
        response = web.StreamResponse(
            headers={"Content-Type": "application/zip", "Content-Disposition": disposition}
        )
        blocks = takes.zipped(name, files)
        self._downloads += 1
        try:
            await response.prepare(request)
            while block := await asyncio.to_thread(next, blocks, b""):
                await asyncio.wait_for(response.write(block), STALLED_AFTER_S)
        except (OSError, asyncio.TimeoutError) as error:
            _log.info("the download of %r stopped: %s", name, str(error) or "it stalled")
            if request.transport:
                request.transport.abort()  # Or half a file would pass for a whole one
        finally:
            self._downloads -= 1
        return response

    def _require(self, role: Role, request: web.Request, world: str = "") -> None:
        try:
            self._gateway.door.require(role, _bearer(request), world, clock.now())
        except Refusal as refusal:
            if refusal.code == Code.BAD_TOKEN:
                challenge = {"WWW-Authenticate": "Bearer"}
                raise web.HTTPUnauthorized(text=str(refusal), headers=challenge) from None
            error = web.HTTPNotFound if refusal.code == Code.NO_SUCH_WORLD else web.HTTPForbidden
            raise error(text=str(refusal)) from None


def _bearer(request: web.Request) -> str:
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""
