"""The relay's side of running one world."""

import asyncio
import math
from collections.abc import Awaitable, Callable, Collection
from pathlib import Path
from typing import Any, Protocol

from mocap_core.errors import MocapError, unknown
from mocap_relay import clock
from mocap_relay.gateway.world import World
from mocap_relay.office import requests
from mocap_relay.office.directory import DESK_SILENCE_S, Directory, Member
from mocap_relay.office.guest_list import GuestList
from mocap_relay.office.house import House
from mocap_relay.office.requests import Fields
from mocap_relay.office.takes import Takes
from mocap_relay.office.ushers import Ushers
from mocap_relay.settings import GatewaySettings
from mocap_relay.venue import VenueSettings

STATUS_EVERY_S = 1.0
MAX_LISTED = 500
MAX_DIAGNOSTICS = 512
DIAGNOSTICS_KEPT_S = 60.0


class Services(Protocol):
    """Those of the world's other nodes."""

    def names(self) -> Collection[str]: ...

    async def call(self, name: str, request: object) -> Fields: ...


class Office:
    """`tell` reaches every desk of the world."""

    def __init__(
        self,
        world: World,
        venue: VenueSettings,
        settings: GatewaySettings,
        secret: bytes | None,
        tell: Callable[[Fields], None],
        load: Callable[[], Fields],
        state_folder: Path | None = None,
    ) -> None:
        def file(what: str) -> Path | None:
            return state_folder and state_folder / f"{world.name.replace('/', '.')}.{what}.json"

        self.services: Services | None = None
        self.directory = Directory(self._on_visit)
        self.takes = Takes(world.name, lambda: self._facts["recording"])
        self.house = House(world, venue, tell)
        self._url, self._tell, self._load = settings.url, tell, load
        self._guests = guests = GuestList(
            world.name, settings, secret, self.directory, self._announce, file("rulings")
        )
        self._ushers = ushers = Ushers(venue, self.directory, self._announce, file("orders"))
        self.house.obey(ushers.orders)
        self._own: dict[str, tuple[Callable[..., Awaitable[Fields]], Fields]] = {
            "relay/invite": (guests.invite, {"role": "", "name": "", "seconds": 0.0}),
            "relay/spectators": (self._spectators, {}),
            "relay/set_role": (guests.set_role, {"id": "", "role": ""}),
            "relay/remove": (guests.remove, {"name": ""}),
            "relay/mute": (ushers.mute, {"id": "", "muted": False}),
            "relay/set_channel": (ushers.set_channel, {"id": "", "channel": ""}),
            "relay/set_audience": (ushers.set_audience, {"seen_by": "", "heard": ""}),
            "relay/download": (self.takes.download, {"name": ""}),
        }
        self._facts: Fields = dict.fromkeys(("cast", "company", "recording", "replay"))
        self._diagnostics: dict[tuple[str, str], tuple[Fields, float]] = {}
        self._wanted_at = {"status": -math.inf, "audience": -math.inf}
        self._changed = False
        self._next_round = 0.0
        self._calls: set[asyncio.Task[None]] = set()

    def standing(self) -> Fields:
        """What a desk must know before its clients are shown anything."""
        orders = self._ushers.orders._asdict()
        return {"type": "rulings", "rulings": self._guests.rulings, "orders": orders}

    def set_fact(self, key: str, value: Any) -> None:
        self._changed |= value != self._facts[key]
        self._facts[key] = value
        if key == "company":
            self.house.follow_company(value)

    def diagnose(self, report: Fields, now: float) -> None:
        key = report["name"], report["hardware_id"]
        old = self._diagnostics.get(key)
        if old or len(self._diagnostics) < MAX_DIAGNOSTICS:
            self._changed |= not old or old[0]["ok"] != report["ok"]
            self._diagnostics[key] = report, now

    def on_message(self, message: Fields, now: float) -> None:
        """From a desk."""
        if message["type"] == "report":
            members = list(map(Member._make, message["members"]))
            self.directory.report(message["desk"], members, message["left"], now)
            self.house.meet(each for each in members if each.id in self.directory.members)
            self._wanted_at |= dict.fromkeys(message["wants"], now)
            self._changed |= message["newly"]
        elif message["type"] == "call":
            asked = (message[key] for key in ("ticket", "service", "request", "remote"))
            self._calls.add(task := asyncio.create_task(self._answer(*asked)))
            task.add_done_callback(self._calls.discard)
        elif message["type"] in ("chat", "react", "prop"):
            self.house.on_request(message, now)

    async def call(self, service: str, request: object) -> Fields:
        try:
            if service in self._own:
                answer, defaults = self._own[service]
                return {"success": True, **await answer(**requests.complete(defaults, request))}
            if self.services is None or service not in self.services.names():
                raise MocapError(unknown("service", service[:100], self._service_names()))
            wait = requests.patience(service, request)
            return await asyncio.wait_for(self.services.call(service, request), wait)
        except asyncio.TimeoutError:
            return requests.failure(f"{service} did not answer in {wait:.0f} s; it may yet act")
        except MocapError as error:
            return requests.failure(error)

    def tidy(self, now: float) -> None:
        """Call a few times a second."""
        self.house.tidy(now)
        wanted = {key for key, at in self._wanted_at.items() if at > now - DESK_SILENCE_S}
        if now >= self._next_round:
            # A little early, or the round would slip to the next call.
            self._next_round, self._changed = now + 0.9 * STATUS_EVERY_S, True
            self.directory.expire(now)
            reports = self._diagnostics.items()
            self._diagnostics = {k: r for k, r in reports if r[1] > now - DIAGNOSTICS_KEPT_S}
            if "audience" in wanted:
                self._tell({"type": "audience", "value": self.directory.audience()})
        if self._changed and "status" in wanted:
            self._tell(self._status(now))
        self._changed = False

    def close(self) -> None:
        for task in self._calls:
            task.cancel()

    def _announce(self) -> None:
        self.house.obey(self._ushers.orders)
        self._tell(self.standing())

    async def _spectators(self) -> Fields:
        listed = self._listed(clock.now())
        return {"message": f"{len(listed)} connected", "spectators": listed}

    def _listed(self, now: float, most: int | None = None) -> list[Fields]:
        return [self.house.listed(member, now) for member in self.directory.in_order()[:most]]

    def _status(self, now: float) -> Fields:
        reports = (self._diagnostics[key] for key in sorted(self._diagnostics))
        return {
            "type": "status",
            "time": now,
            **self._facts,
            "diagnostics": [{**report, "age": round(now - at, 2)} for report, at in reports],
            "spectators": self._listed(now, MAX_LISTED),
            "spectator_count": len(self.directory.members),
            "services": self._service_names(),
            "load": self._load(),
        }

    def _service_names(self) -> list[str]:
        return sorted({*self._own, *(self.services.names() if self.services else ())})

    def _on_visit(self, kind: str, member: Member) -> None:
        self._changed = True
        if member.id not in self.directory.members:
            self.house.leave(member.id)
        if self._wanted_at["status"] > (now := clock.now()) - DESK_SILENCE_S:
            self._tell({"type": "visit", "time": now, "kind": kind, **member.listed("gateway")})

    async def _answer(self, ticket: str, service: str, request: Any, remote: bool) -> None:
        result = await self.call(service, request)
        if remote and service == "relay/download" and result["success"]:
            result["link"] = f"{self._url}/{result['link']}"  # An edge has no takes.
        self._tell({"type": "result", "ticket": ticket, "result": result})
