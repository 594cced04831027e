"""The relay node: each world's topics in, a gateway out."""

import asyncio
import contextlib
import itertools
import threading

from rclpy.exceptions import InvalidTopicNameException
from rclpy.node import Node

from mocap_core.errors import MocapError
from mocap_core.ros.diagnostics import DiagnosticsPublisher
from mocap_core.ros.node import declare_settings, ros_process
from mocap_core.ros.spinning import spinning
from mocap_core.watchdog import watchdog
from mocap_relay import running
from mocap_relay.gateway.server import Gateway
from mocap_relay.ros import reports, services
from mocap_relay.ros.bridge import Bridge
from mocap_relay.ros.cast import CastGate
from mocap_relay.ros.participants import Participants
from mocap_relay.settings import DEFAULT_WORLD, RelaySettings
from mocap_relay.venue import read_venues


async def relay(stop: threading.Event) -> None:
    node = Node("relay")
    settings = declare_settings(node, RelaySettings)
    # With no list of worlds, topics are relative, so that a namespace and remapping work.
    own_world = {node.get_namespace().strip("/") or DEFAULT_WORLD: ""}
    prefixes = {name.strip("/"): f"/{name.strip('/')}/" for name in settings.worlds} or own_world
    async with contextlib.AsyncExitStack() as stack:
        venues = read_venues(settings.venues, list(prefixes))
        gateway = Gateway(settings, list(prefixes), settings.state_folder, venues)
        gates, bridges = _connect(node, settings, gateway, prefixes)
        houses = [
            Participants(
                node, prefix, gateway.worlds[name], gateway.offices[name].house, gates[name]
            )
            for name, prefix in prefixes.items()
        ]
        diagnostics = DiagnosticsPublisher(node)
        stack.enter_context(spinning(node, stop))
        for bridge in bridges:
            stack.callback(bridge.close)
        for participants in houses:
            stack.callback(participants.start())
        await stack.enter_async_context(gateway)
        if settings.nats:
            from mocap_relay.link.feed import feeding_edges  # Only this needs nats-py

            await stack.enter_async_context(feeding_edges(gateway))
        node.get_logger().info(f"serving {', '.join(prefixes)} at {settings.url}")
        for turn in itertools.takewhile(lambda _: not stop.is_set(), itertools.count(1)):
            await asyncio.sleep(0.1)
            if turn % 10 == 0:
                uncast = [name for name, gate in gates.items() if gate.waiting]
                reports.publish_own(diagnostics, gateway, uncast)
                for bridge in bridges:
                    bridge.tidy()


def _connect(
    node: Node, settings: RelaySettings, gateway: Gateway, prefixes: dict[str, str]
) -> tuple[dict[str, CastGate], list[Bridge]]:
    gates, offices, bridges = {}, {}, []
    for name, prefix in prefixes.items():
        world, namespace = gateway.worlds[name], prefix.rstrip("/") or node.get_namespace()
        office = offices[namespace] = gateway.offices[name]
        try:
            gates[name] = CastGate(node, prefix, world, office, settings.wait_for_cast)
        except InvalidTopicNameException:
            raise MocapError(f"the world {name!r} is not a valid ROS namespace") from None
        pacer = gateway.pacers[name]
        bridges.append(Bridge(node, prefix, world, pacer, gates[name], settings.playout_delay))
        office.services = services.WorldServices(node, namespace)
        services.offer(node, prefix, office)
        reports.follow_facts(node, prefix, office)
    reports.follow_diagnostics(node, offices)
    return gates, bridges


def main() -> None:
    with ros_process() as stop, watchdog():
        running.run(relay(stop))
