"""Muting and moving people, and choosing whether the audience is seen and heard."""

from collections.abc import Callable
from pathlib import Path

from mocap_core.errors import MocapError, unknown
from mocap_relay.gateway.sight import SEEN_BY
from mocap_relay.office.directory import Directory
from mocap_relay.office.orders import Order, Orders
from mocap_relay.office.requests import Fields
from mocap_relay.office.saved import Saved
from mocap_relay.presence import CHANNELS
from mocap_relay.venue import VenueSettings


class Ushers:
    """Each public method answers a service, and raises `MocapError` to refuse."""

    def __init__(
        self,
        venue: VenueSettings,
        directory: Directory,
        announce: Callable[[], None],
        file: Path | None,
    ) -> None:
        self._saved = Saved(file, "orders")
        declared = Orders(venue.audience_seen_by, venue.audience_muted, {})
        self.orders = self._saved.load(Orders.from_fields, declared)
        self._directory, self._announce = directory, announce

    async def mute(self, id: str, muted: bool) -> Fields:
        member = self._directory.member(id)
        order = self.orders.clients.get(member.key, Order())._replace(muted=muted)
        done = f"{member.name} is {'muted' if muted else 'no longer muted'}"
        return await self._give(self.orders.with_order(member.key, order), done)

    async def set_channel(self, id: str, channel: str) -> Fields:
        member = self._directory.member(id)
        if channel not in ("", *CHANNELS):
            raise MocapError(unknown("channel", channel[:64], CHANNELS))
        order = self.orders.clients.get(member.key, Order())._replace(channel=channel)
        done = f"{member.name} is on {f'the {channel}' if channel else 'their own'} channel"
        return await self._give(self.orders.with_order(member.key, order), done)

    async def set_audience(self, seen_by: str, heard: str) -> Fields:
        for key, word, choices in (("seen_by", seen_by, SEEN_BY), ("heard", heard, ("yes", "no"))):
            if word not in ("", *choices):
                raise MocapError(unknown(key, word[:64], choices))
        seen_by = seen_by or self.orders.audience_seen_by
        muted = heard == "no" if heard else self.orders.audience_muted
        done = f"the audience is seen by {seen_by}, and is {'muted' if muted else 'heard'}"
        return await self._give(Orders(seen_by, muted, self.orders.clients), done)

    async def _give(self, orders: Orders, done: str) -> Fields:
        self.orders = orders
        self._announce()
        return {"message": await self._saved.save(orders._asdict(), done)}
