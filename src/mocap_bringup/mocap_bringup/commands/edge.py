"""`mocap edge`: one more gateway for a show's audience, fed through NATS."""

import argparse
import asyncio
from pathlib import Path

from mocap_bringup.arguments import add_seconds
from mocap_bringup.show import load_show
from mocap_bringup.stopping import until_signalled
from mocap_core import settings
from mocap_core.errors import MocapError
from mocap_relay import running
from mocap_relay.gateway.server import Gateway
from mocap_relay.link.edge import following_relay
from mocap_relay.settings import DEFAULT_WORLD, GatewaySettings

_FIELDS = settings.fields(GatewaySettings)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "show", nargs="?", type=Path, help="take the worlds and defaults from this show"
    )
    parser.add_argument("--worlds", nargs="+", metavar="NAME", help=f"by default, {DEFAULT_WORLD}")
    add_seconds(parser)
    for key, field in _FIELDS.items():
        parser.add_argument(
            f"--{key.replace('_', '-')}",
            nargs="+" if isinstance(field.default, tuple) else None,
            help=field.metadata["description"],
        )


def run(arguments: argparse.Namespace) -> int:
    show = load_show(arguments.show) if arguments.show else None
    given = {key: value for key in _FIELDS if (value := getattr(arguments, key)) is not None}
    defaults = settings.as_parameters(show.gateway) if show else {}
    gateway = settings.load(GatewaySettings, defaults | given)
    if not gateway.nats:
        raise MocapError("an edge needs the relay's NATS server: pass --nats nats://HOST:4222")
    worlds = arguments.worlds or (list(show.worlds) if show else [DEFAULT_WORLD])
    until_signalled(lambda: running.run(_serve(gateway, worlds, arguments.seconds)))
    return 0


async def _serve(settings: GatewaySettings, worlds: list[str], seconds: float | None) -> None:
    async with Gateway(settings, worlds) as gateway, following_relay(gateway):
        print(f"Serving {', '.join(worlds)} at {settings.url}", flush=True)
        await (asyncio.Event().wait() if seconds is None else asyncio.sleep(seconds))
