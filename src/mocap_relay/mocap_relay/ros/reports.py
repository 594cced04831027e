"""What a world's nodes say of themselves, for the operators' status, and the relay's own report."""

import asyncio
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rclpy.node import Node
from rclpy.qos import QoSProfile
from rclpy.subscription import Subscription

from mocap_core.ros import fast_lane, qos, topics
from mocap_core.ros.diagnostics import DiagnosticsPublisher
from mocap_msgs.msg import Company, Recording, Replay
from mocap_relay import clock
from mocap_relay.gateway.server import Gateway
from mocap_relay.office.office import Office
from mocap_relay.ros.fields import to_fields

MAX_TEXT = 1024
MAX_VALUES = 64


def listen(
    node: Node, kind: Any, topic: str, handle: Callable[[Any], None], profile: QoSProfile
) -> Subscription:
    """In the fast lane: each waking of the executor would cost more than a frame does."""
    # Only a reliable one can fail to suit a publisher, which rclpy's own handler reports.
    events = fast_lane.no_events() if profile is qos.STATE else None
    subscription = node.create_subscription(kind, topic, handle, profile, event_callbacks=events)
    fast_lane.mark(subscription)
    return subscription


def follow_facts(node: Node, prefix: str, office: Office) -> None:
    loop = asyncio.get_running_loop()

    def on_fact(key: str, message: Any) -> None:
        value = to_fields(message.performers if isinstance(message, Company) else message)
        loop.call_soon_threadsafe(office.set_fact, key, value)

    for kind, topic, profile in (
        (Company, topics.COMPANY, qos.STATE),
        (Recording, topics.RECORDING, qos.FACT_READER),
        (Replay, topics.REPLAY, qos.FACT_READER),
    ):
        listen(node, kind, prefix + topic, partial(on_fact, topic), profile)


def follow_diagnostics(node: Node, offices: Mapping[str, Office]) -> None:
    """`offices` are by namespace. Each gets the reports of its own nodes, and the relay's."""
    loop, own_name = asyncio.get_running_loop(), node.get_fully_qualified_name()

    def on_reports(reports: DiagnosticArray) -> None:
        for status in reports.status:
            home = status.name.rpartition("/")[0] or "/"
            for namespace, office in offices.items():
                if namespace == home or status.name == own_name:
                    loop.call_soon_threadsafe(office.diagnose, _report(status), clock.now())

    listen(node, DiagnosticArray, topics.DIAGNOSTICS, on_reports, qos.STATE)


def publish_own(publisher: DiagnosticsPublisher, gateway: Gateway, uncast: list[str]) -> None:
    """`uncast` are the worlds that are waiting for their cast."""
    clients = sum(len(desk.sessions) for desk in gateway.desks.values())
    problems = [f"showing nothing of {world} until its stage sends the cast" for world in uncast]
    if clients >= gateway.settings.max_connections:
        problems.append("full: raise max_connections, or start an edge")
    if gateway.link_trouble():
        problems.append(f"the edges are cut off from NATS: {gateway.link_trouble()}")
    values = {
        "clients": clients,
        "clients_behind": sum(world.behind for world in gateway.worlds.values()),
        **gateway.meter.load,
    }
    publisher.publish(not problems, "; ".join(problems) or f"{clients} connected", values)


def _report(status: DiagnosticStatus) -> dict[str, Any]:
    return {
        "name": status.name,
        "hardware_id": status.hardware_id,
        "ok": status.level == DiagnosticStatus.OK,
        "message": status.message[:MAX_TEXT],
        "values": {each.key: each.value[:MAX_TEXT] for each in status.values[:MAX_VALUES]},
    }
