"""`mocap check`: validate a show file and its recordings, and say what would run."""

import argparse
import json
from pathlib import Path

from mocap_bringup.preflight import check_files
from mocap_bringup.show import load_show
from mocap_core.settings import as_parameters


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("show", type=Path, metavar="SHOW.yaml", help="the show file")


def run(arguments: argparse.Namespace) -> int:
    show = load_show(arguments.show)
    check_files(show)
    for name, world in show.worlds.items():
        print(f"world {name}")
        for source in world.sources:
            _describe(f"  source {source.type}", source.settings)
        for game in world.games:
            _describe(f"  game {game.type}", game.settings)
        if as_parameters(world.body):
            _describe("  body", world.body)
        if world.gestures:
            _describe("  gestures", world.gestures)
        for output in world.outputs:
            _describe(f"  output {output.type}", output.settings)
        for viz in world.viz:
            _describe(f"  viz {viz.type}", viz.settings)
        for role in world.stage.roles():
            _describe("  role", role)
        if world.stage.cues:
            print("  cues", ", ".join(world.stage.cues))
        for prop in world.props:
            _describe("  prop", prop)
        for key in ("venue", "record", "replay"):
            if as_parameters(getattr(world, key)):
                _describe(f"  {key}", getattr(world, key))
    print(f"gateway {show.gateway.url}")
    print("ROS is open to the network" if show.ros_network else "ROS stays on this machine")
    print(f"{arguments.show} is valid")
    return 0


def _describe(title: str, settings: object) -> None:
    changed = as_parameters(settings).items()
    print(title, *(f"{key}={json.dumps(value, ensure_ascii=False)}" for key, value in changed))
