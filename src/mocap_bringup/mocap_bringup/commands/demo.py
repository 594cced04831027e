"""`mocap demo`: the built-in show."""

import argparse
import os
import subprocess
import sys
from pathlib import Path

from mocap_bringup.arguments import add_seconds
from mocap_bringup.stopping import exit_on_signal


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--clips",
        nargs="+",
        action="extend",
        type=Path,
        default=[],
        metavar="FILE",
        help="loop these recordings, each as captured and as inferred from its three points",
    )
    parser.add_argument("--port", default="3000", metavar="P", help="of the page (default 3000)")
    add_seconds(parser, "stop this long after the page is up")
    parser.add_argument("--no-browser", action="store_true", help="do not open the page")


def run(arguments: argparse.Namespace) -> int:
    exit_on_signal()
    from mocap_bringup import clip_cache, demo
    from mocap_bringup.runner import require_ros, run_show
    from mocap_bringup.supervisor import Program

    require_ros()
    extras = [] if arguments.clips else demo.downloaded_favourites()
    show = demo.demo_show(arguments.port, arguments.clips, extras)
    if extras:
        print(clip_cache.CREDIT)
    elif not arguments.clips:
        print("These performers are scripted. `mocap data` downloads real recordings to join them.")

    commentary = Program(
        "events", [sys.executable, "-m", "mocap_bringup.commentary", show.gateway.url]
    )
    run_show(show, arguments.seconds, None if arguments.no_browser else open_browser, commentary)
    return 0


def open_browser(url: str) -> None:
    # Without a display, Python would start a text browser in this terminal.
    if any(os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")):
        # Apart from us, because some browsers do not return, and Ctrl-C should not close one.
        quiet = subprocess.DEVNULL
        command = [sys.executable, "-m", "webbrowser", "-t", url]
        subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True)
