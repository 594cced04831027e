"""`mocap play`: a game on recordings, offline."""

import argparse
import json
import sys
from pathlib import Path

from mocap_core import settings
from mocap_core.errors import MocapError
from mocap_core.motion_files import read_motions
from mocap_sports import catalog, offline
from mocap_sports.game import GameEvent


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("game", metavar="GAME", help=f"one of: {', '.join(catalog.GAMES)}")
    parser.add_argument(
        "files", metavar="FILE", nargs="+", type=Path, help="recordings, which all start together"
    )
    parser.add_argument("--json", action="store_true", help="print a JSON object for each event")
    parser.add_argument(
        "--set",
        metavar="KEY=VALUE",
        action="append",
        default=[],
        help="a setting of the game, as in a show file: assist=0.5, or position=-4,0,0",
    )


def run(arguments: argparse.Namespace) -> int:
    schema = catalog.find(arguments.game).settings
    chosen = settings.load(schema, dict(map(_setting, arguments.set)))
    motions = [motion for file in arguments.files for motion in read_motions(file)]
    events = offline.play(arguments.game, motions, chosen)
    for event in events:
        print(_as_json(event) if arguments.json else _as_text(event))
    if not events and not arguments.json:
        print("no events", file=sys.stderr)
    return 0


def _setting(text: str) -> tuple[str, str | list[str]]:
    key, equals, value = text.partition("=")
    if not equals:
        raise MocapError(f"--set takes KEY=VALUE, not {text!r}")
    return key, value.split(",") if "," in value else value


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
    return f"{event.time:7.2f} s  {event.kind:7} {event.performer}: {details}"
