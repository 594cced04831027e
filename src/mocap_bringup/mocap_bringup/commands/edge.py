"""`mocap edge`: one more gateway for a show's audience, fed through NATS."""

import argparse
import asyncio
from dataclasses import replace
from pathlib import Path

from mocap_bringup.arguments import add_seconds, add_settings, read_settings
from mocap_bringup.stopping import until_signalled
from mocap_core.errors import MocapError
from mocap_relay import running
from mocap_relay.gateway.server import Gateway
from mocap_relay.link.edge import following_relay
from mocap_relay.settings import DEFAULT_WORLD, GatewaySettings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "show", nargs="?", type=Path, help="take the worlds and defaults from this show"
    )
    parser.add_argument("--worlds", nargs="+", metavar="NAME", help=f"by default, {DEFAULT_WORLD}")
    add_seconds(parser)
    add_settings(parser, GatewaySettings)


def run(arguments: argparse.Namespace) -> int:
    show = None
    if arguments.show:
        from mocap_bringup.show import load_show  # It imports every package, which slows a restart

        show = load_show(arguments.show)
    gateway = read_settings(arguments, GatewaySettings, show.gateway if show else None)
    if not gateway.nats:
        raise MocapError("an edge needs the relay's NATS server: pass --nats nats://HOST:4222")
    worlds = arguments.worlds or (list(show.worlds) if show else [DEFAULT_WORLD])
    until_signalled(lambda: running.run(_serve(gateway, worlds, arguments.seconds)))
    return 0


async def _serve(settings: GatewaySettings, worlds: list[str], seconds: float | None) -> None:
    async with Gateway(settings, worlds) as gateway, following_relay(gateway):
        here = replace(settings, public_url="").url  # A show's public_url leads to its relay
        print(f"Serving {', '.join(worlds)} at {here}", flush=True)
        await (asyncio.Event().wait() if seconds is None else asyncio.sleep(seconds))
