"""`mocap send`: a device here, on a stage elsewhere. It needs no ROS."""

import argparse
import asyncio
import contextlib
import dataclasses
import logging

from mocap_bringup import arguments as options
from mocap_bringup import sending
from mocap_bringup.commands import calibrate
from mocap_bringup.stopping import until_signalled
from mocap_core.errors import MocapError
from mocap_drivers.catalog import DRIVERS
from mocap_drivers.source import Source
from mocap_relay.client.connection import read_link

WORLD = "send"
"""Its calibrations are kept apart from those of a show's own sources."""

_log = logging.getLogger("mocap.send")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_device(parser, DRIVERS)


def run(arguments: argparse.Namespace) -> int:
    driver = arguments.device
    own = _parser(driver).parse_args(arguments.options)
    settings = options.read_settings(own, DRIVERS[driver])
    settings = dataclasses.replace(settings, name=settings.name or driver)
    # An invite link's token serves one body, like any other.
    _, carried = read_link(own.url)
    tokens = own.token or ([carried["token"]] if "token" in carried else [])
    if own.only and tokens and len(own.only) != len(tokens):
        raise MocapError(f"--only names {len(own.only)} bodies, for {len(tokens)} tokens")
    destination = sending.Destination(own.url, own.world, tokens, own.only)
    logging.basicConfig(format="%(message)s")
    _log.setLevel(logging.INFO)
    with contextlib.closing(Source(driver, settings, WORLD, sending.now_ns, _log)) as source:
        until_signalled(lambda: asyncio.run(_send_for(own, source, destination)))
    return 0


def _parser(driver: str) -> argparse.ArgumentParser:
    parser = options.Parser(prog=f"mocap send {driver}")
    add = parser.add_argument
    add("url", metavar="URL", help="the page's address, or a performer's invite link")
    add("--token", action="append", default=[], help="an invitation; give one for each body")
    add("--world", default="", help="by default the token's, or the gateway's first")
    add("--only", nargs="+", default=[], metavar="NAME", help="the bodies to send, as named here")
    add("--calibrate", choices=calibrate.POSES, help="calibrate in this pose at the start")
    calibrate.add_stance_arguments(parser)
    options.add_seconds(parser)
    options.add_settings(parser, DRIVERS[driver], skip=["native"])
    return parser


async def _send_for(
    own: argparse.Namespace, source: Source, destination: sending.Destination
) -> None:
    async def send() -> None:
        await sending.try_tokens(destination, _log)
        _log.info(f"listening to {source.device.where}")
        if own.calibrate:
            _log.info(calibrate.instruction(own.calibrate, own.delay))
            source.calibrate(own.calibrate, own.delay, own.stature)
        await sending.Sender(destination, _log).run(source)

    with contextlib.suppress(asyncio.TimeoutError):
        await asyncio.wait_for(send(), own.seconds)
