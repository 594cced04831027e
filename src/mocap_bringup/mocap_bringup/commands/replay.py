"""`mocap replay`: a take, into the running show or into one that is started for it."""

import argparse
import dataclasses
from pathlib import Path

from mocap_bringup.arguments import add_seconds, add_settings, number, read_settings
from mocap_bringup.commands.demo import open_browser
from mocap_bringup.runner import require_ros, run_show
from mocap_bringup.show import Show, World, check_world_name
from mocap_core.takes import Take
from mocap_relay.settings import DEFAULT_WORLD, GatewaySettings
from mocap_stage.takes.settings import ReplaySettings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("take", type=Path, metavar="DIR", help="a take, or any rosbag2 bag with bodies in it")
    add("--world", default="", help="which world to play into, if several are running")
    add_settings(parser, ReplaySettings, skip=("take",))
    add_seconds(parser)
    port = number(int, 1, 65535)
    add("--port", type=port, default=3000, help="of the page, if no show runs (default 3000)")
    add("--no-browser", action="store_true", help="do not open that page")


def run(arguments: argparse.Namespace) -> int:
    path = arguments.take.resolve()
    settings = dataclasses.replace(read_settings(arguments, ReplaySettings), take=path)
    world = arguments.world.strip("/") or DEFAULT_WORLD
    with Take(arguments.take) as take:
        take.bodies_topic()
    require_ros()
    from mocap_bringup.ros import takes

    if takes.replay(path, settings, arguments.world, arguments.seconds):
        return 0
    check_world_name(world)
    print("No show is running, so one is started for this take.", flush=True)
    show = Show({world: World(replay=settings)}, GatewaySettings(port=arguments.port))
    with takes.stopping_after_replay(world):
        run_show(show, arguments.seconds, None if arguments.no_browser else open_browser)
    return 0
