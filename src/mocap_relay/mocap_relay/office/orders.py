"""What operators have decided about who is heard and seen. It outlasts a restart of the relay."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from mocap_relay.gateway.sight import SEEN_BY
from mocap_relay.office.requests import Fields
from mocap_relay.presence import CHANNELS

MAX_ORDERS = 4096


class Order(NamedTuple):
    muted: bool = False
    channel: str = ""
    """Empty if the client may choose."""


class Orders(NamedTuple):
    audience_seen_by: str
    audience_muted: bool
    clients: Mapping[str, Order]
    """By the key of a named invitation, or else of a client."""

    def with_order(self, key: str, order: Order) -> Orders:
        """Beyond `MAX_ORDERS`, the oldest lapse."""
        others = [item for item in self.clients.items() if item[0] != key]
        return self._replace(clients=dict([*others, (key, order)][-MAX_ORDERS:]))

    @classmethod
    def from_fields(cls, fields: Fields) -> Orders:
        clients = {key: Order(bool(m), c) for key, (m, c) in fields["clients"].items()}
        channels = {order.channel for order in clients.values()}
        if fields["audience_seen_by"] not in SEEN_BY or not channels <= {"", *CHANNELS}:
            raise ValueError(fields)
        return cls(fields["audience_seen_by"], bool(fields["audience_muted"]), clients)
