"""`mocap play`: a game on recordings, offline."""

import argparse
import json
import sys
from pathlib import Path
from typing import TypeVar

from mocap_bringup.progress import warn
from mocap_core import settings
from mocap_core.errors import MocapError
from mocap_sports import catalog, offline
from mocap_sports.game import GameEvent
from mocap_stage.recentring import Recentring

S = TypeVar("S")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("game", metavar="GAME", help=f"one of: {', '.join(catalog.names())}")
    parser.add_argument(
        "files", metavar="FILE", nargs="+", type=Path, help="recordings, which all start together"
    )
    parser.add_argument("--json", action="store_true", help="print a JSON object for each event")
    add_game_settings(parser)
    parser.add_argument(
        "--at",
        metavar="SECONDS:COMMAND[:PLAYER]",
        action="append",
        default=[],
        help="give the game a command at that time: 0:calibrate, or 12.5:reset:Ada",
    )


def add_game_settings(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--set",
        metavar="KEY=VALUE",
        action="append",
        default=[],
        help="a setting of the game, as in a show file: assist=0.5, or position=-4,0,0",
    )


def game_settings(arguments: argparse.Namespace, schema: type[S]) -> S:
    return settings.load(schema, dict(map(_setting, arguments.set)))


def run(arguments: argparse.Namespace) -> int:
    chosen = game_settings(arguments, catalog.find(arguments.game).settings)
    orders = [_order(text) for text in arguments.at]
    streams = [offline.stream(file, warn) for file in arguments.files]
    events = offline.play_streams(arguments.game, streams, chosen, orders, stage=Recentring())
    for event in events:
        print(_as_json(event) if arguments.json else _as_text(event))
    if not events and not arguments.json:
        print("no events", file=sys.stderr)
    return 0


def _setting(text: str) -> tuple[str, str | list[str]]:
    key, equals, value = text.partition("=")
    if not equals:
        raise MocapError(f"--set takes KEY=VALUE, not {text!r}")
    return key, value.split(",") if "," in value or "=" in value else value


def _order(text: str) -> offline.Order:
    time, *rest = text.split(":", 2)
    try:
        if rest:
            return offline.Order(settings.scalar(time, float, {"low": 0, "high": 1e9}), *rest)
    except ValueError as error:
        raise MocapError(f"--at {text}: {error}") from None
    raise MocapError(f"--at takes SECONDS:COMMAND[:PLAYER], not {text!r}")


def _as_json(event: GameEvent) -> str:
    head = {"time": round(event.time, 3), "event": event.kind, "performer": event.performer}
    return json.dumps({**head, **event.details})


def _as_text(event: GameEvent) -> str:
    """Vectors are left to the JSON form."""
    details = ", ".join(
        f"{key} {round(value, 2) if isinstance(value, float) else value}"
        for key, value in event.details.items()
        if not isinstance(value, list)
    )
    return f"{event.time:7.2f} s  {event.kind:7} {event.performer or 'all'}: {details}"
