"""A gateway's figures, for Prometheus."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

import prometheus_client
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric

from mocap_relay.protocol import PERFORMER
from mocap_relay.tokens import Role

if TYPE_CHECKING:
    from mocap_relay.gateway.server import Gateway

# The library's CONTENT_TYPE_LATEST has come to name a later format than generate_latest writes.
CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"


class Exporter:
    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway
        self._registry = prometheus_client.CollectorRegistry()
        self._registry.register(self)
        prometheus_client.ProcessCollector(registry=self._registry)

    def text(self) -> bytes:
        return prometheus_client.generate_latest(self._registry)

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
