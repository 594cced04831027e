"""`mocap doctor`: says why a show would not work. It exits 1 if it finds a problem."""

import argparse
from collections.abc import Generator, Iterator
from pathlib import Path

from mocap_bringup.doctor import Finding, Level, devices, installation
from mocap_bringup.show import Show, load_show


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("show", nargs="?", type=Path, help="also try this show's ports and devices")


def run(arguments: argparse.Namespace) -> int:
    problems = 0
    for level, subject, message in _examine(arguments.show and load_show(arguments.show)):
        print(f"{level.value:8}{subject}: {message}", flush=True)
        problems += level is Level.PROBLEM
    return 1 if problems else 0


def _examine(show: Show | None) -> Iterator[Finding]:
    yield from installation.examine()
    running = (yield from _examine_graph()) if installation.has_ros() else []
    if show and any(f"/{world}/stage" in running for world in show.worlds):
        yield Finding(Level.NOTE, "show", "it is running, so its devices are left to their drivers")
    elif show:
        yield from devices.examine(show)


def _examine_graph() -> Generator[Finding, None, list[str]]:
    """Returns the nodes that are running."""
    from mocap_bringup.ros import calls, examination

    with calls.visitor() as node:
        running = examination.running_nodes(node)
        yield Finding(Level.OK, "graph", ", ".join(running) or "no node is running")
        if running:
            yield from examination.mismatches(node)
            yield from examination.diagnostics(node)
    return running
