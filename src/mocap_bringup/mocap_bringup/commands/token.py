"""`mocap token`: an invite link."""

import argparse
import math
import re
import sys
import time
from dataclasses import replace
from pathlib import Path

from mocap_bringup.show import load_show
from mocap_core.errors import MocapError, unknown
from mocap_relay import tokens
from mocap_relay.tokens import Grant, Role

_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86_400}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("show", type=Path, help="a show file whose gateway has a secret_file")
    parser.add_argument("--role", choices=[role.value for role in Role], default="spectator")
    parser.add_argument(
        "--name", default="", help="who it is for; a performer's body takes this name"
    )
    parser.add_argument("--world", help="by default the show's first; an operator's opens all")
    parser.add_argument(
        "--expires", default="12h", metavar="TIME", help="such as 90m, 12h (the default) or 7d"
    )
    parser.add_argument(
        "--url", default="", help="the page's address, if not the gateway's: an edge's, say"
    )
    parser.add_argument("--bare", action="store_true", help="print the token alone")


def run(arguments: argparse.Namespace) -> int:
    show, role = load_show(arguments.show), Role(arguments.role)
    gateway = show.gateway
    if gateway.secret_file is None:
        raise MocapError(
            f"{arguments.show} uses no tokens: add 'secret_file: show.secret' under 'gateway'"
        )
    world = arguments.world or ("" if role is Role.OPERATOR else next(iter(show.worlds)))
    if world and world not in show.worlds:
        raise MocapError(unknown("world", world, show.worlds))
    grant = Grant(role, arguments.name, world, time.time() + _seconds(arguments.expires))
    is_new = not gateway.secret_file.exists()
    token = tokens.sign(grant, tokens.read_secret(gateway.secret_file, create=True))
    if is_new:
        print(f"Made {gateway.secret_file}; whoever has it can invite anyone", file=sys.stderr)
    if arguments.bare:
        print(token)
        return 0
    gateway = replace(gateway, public_url=arguments.url or gateway.public_url)
    if gateway.link_is_local:
        print(
            "This link works on this machine only: set public_url, or pass --url", file=sys.stderr
        )
    link = gateway.invite_link(world, token)
    print(link)
    if role is Role.OPERATOR:
        control = link.replace(f"{gateway.url}/", f"{gateway.url}/control", 1)
        print(f"The control room is at {control}", file=sys.stderr)
    return 0


def _seconds(text: str) -> float:
    match = re.fullmatch(r"(\d+(?:\.\d+)?)\s*([smhd])", text.strip().lower())
    if not match or not 0 < float(match[1]) < math.inf:
        raise MocapError(
            f"--expires needs a number and one of s, m, h and d, such as 12h, not {text!r}"
        )
    return float(match[1]) * _UNITS[match[2]]
