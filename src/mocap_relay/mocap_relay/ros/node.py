"""The relay node: each world's topics in, a gateway out."""

import asyncio
import contextlib
import threading

from rclpy.exceptions import InvalidTopicNameException
from rclpy.node import Node

from mocap_core.errors import MocapError
from mocap_core.ros.node import declare_settings, ros_process
from mocap_core.ros.spinning import spinning
from mocap_relay import running
from mocap_relay.gateway.server import Gateway
from mocap_relay.ros.bridge import Bridge
from mocap_relay.settings import DEFAULT_WORLD, RelaySettings


async def relay(stop: threading.Event) -> None:
    node = Node("relay")
    settings = declare_settings(node, RelaySettings)
    # With no list of worlds, topics are relative, so that a namespace and remapping work.
    own_world = {node.get_namespace().strip("/") or DEFAULT_WORLD: ""}
    prefixes = {name.strip("/"): f"/{name.strip('/')}/" for name in settings.worlds} or own_world
    async with contextlib.AsyncExitStack() as stack:
        gateway = Gateway(settings, list(prefixes))
        for name, prefix in prefixes.items():
            try:
                world, pacer = gateway.worlds[name], gateway.pacers[name]
                Bridge(node, prefix, world, pacer, settings.playout_delay)
            except InvalidTopicNameException:
                raise MocapError(f"the world {name!r} is not a valid ROS namespace") from None
        stack.enter_context(spinning(node, stop))
        await stack.enter_async_context(gateway)
        if settings.nats:
            from mocap_relay.link.feed import feeding_edges  # Only this needs nats-py

            await stack.enter_async_context(feeding_edges(gateway))
        node.get_logger().info(f"serving {', '.join(prefixes)} at {settings.url}")
        while not stop.is_set():
            await asyncio.sleep(0.1)


def main() -> None:
    with ros_process() as stop:
        running.run(relay(stop))
