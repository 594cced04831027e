"""The HTTP routes beside the page: assets, takes, metrics and health."""

from __future__ import annotations

import asyncio
import hmac
import logging
from typing import TYPE_CHECKING
from urllib.parse import quote

from aiohttp import web

from mocap_core.errors import MocapError
from mocap_relay import clock, tokens
from mocap_relay.gateway import metrics
from mocap_relay.office import takes
from mocap_relay.protocol import Code, Refusal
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
        self._exporter = metrics.Exporter(gateway)
        self._downloads = 0
        router.add_get("/assets/{name:.*}", self._asset)
        router.add_get("/health", self._health)
        router.add_get("/metrics", self._metrics)
        router.add_get("/takes/{world:.+}/{name:[^/]+}.zip", self._take, allow_head=False)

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
        headers = {"Content-Type": metrics.CONTENT_TYPE}
        return web.Response(body=self._exporter.text(), headers=headers)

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
