"""`mocap bench sports`: the CPU time of the real node, from DDS in to DDS out."""

import argparse
import time
from collections.abc import Iterator, Sequence

import psutil

from mocap_bringup.arguments import number
from mocap_bringup.bench import reporting
from mocap_bringup.bench.checks import Check, at_least, at_most
from mocap_bringup.bench.crowd import default_clips
from mocap_bringup.bench.processes import START_WITHIN_S, node_command, running_process
from mocap_bringup.bench.worker import cpu_seconds
from mocap_core.errors import MocapError
from mocap_core.frames import BodyFrame
from mocap_core.motion import Motion
from mocap_core.motion_files import read_motions
from mocap_sports import catalog
from mocap_sports.game import GameEvent
from mocap_sports.match import Match
from mocap_sports.score import Scoreboard

PLAYERS, RATE = 10, 120
MOST_PERCENT = 33.3
LEAST_EVENTS = 90
SETTLE_S = 2.0
SCENARIOS = {
    "one-source": ("basketball", PLAYERS),
    "ten-sources": ("basketball", 1),
    "football": ("football", PLAYERS),
}
"""The game, and how many players share a source and so a message."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    reporting.add_common_arguments(parser)
    add = parser.add_argument
    add("--seconds", type=number(float, 1, 120), default=10, help="length of each measurement")
    add("--only", nargs="+", choices=SCENARIOS, default=SCENARIOS)


def run(arguments: argparse.Namespace) -> int:
    reporting.use_private_ros()
    clips = arguments.clips
    if not clips:
        # CMU's subject 6 plays basketball, and shoots in the last two clips.
        clips = sorted(default_clips(), key=lambda clip: (clip.name[:3] == "06_", clip))[::-1]
    motions = [motion for clip in clips[:PLAYERS] for motion in read_motions(clip)]
    if min(motion.duration for motion in motions) < 0.5:
        raise MocapError("each clip must last at least half a second")
    checks = (
        each for name in arguments.only for each in _measure(name, motions, arguments.seconds)
    )
    return reporting.report(checks, arguments.json)


def _measure(scenario: str, motions: Sequence[Motion], seconds: float) -> Iterator[Check]:
    from mocap_bringup.bench.ros import players as ros

    game, per_source = SCENARIOS[scenario]
    command = node_command("mocap_sports.node:main", ros.NAMESPACE, game=game)
    with ros.Players(motions, PLAYERS, RATE) as players, running_process(command) as process:
        node = psutil.Process(process.pid)
        deadline = time.monotonic() + START_WITHIN_S
        while players.seen < PLAYERS:
            if time.monotonic() > deadline or node.status() == psutil.STATUS_ZOMBIE:
                raise MocapError("the sports node did not start, or nothing reaches it")
            players.play(0.5, per_source, still=True)
        # Nobody has moved yet, so whenever the node joined, its game is the one that we replay.
        first = len(players.sent)
        players.play(1, per_source, still=True)
        players.play(SETTLE_S, per_source)
        cpu, start_ns = cpu_seconds(node), players.sent[-1].origin.stamp_ns
        # Over the motion's length, not the time taken, so that a source that lags does not help.
        played = players.play(seconds, per_source)
        percent = 100 * (cpu_seconds(node) - cpu) / played
        window = range(start_ns, players.sent[-1].origin.stamp_ns)
        players.play(1, per_source)
    live = sum(stamp_ns in window for stamp_ns in players.events)
    due = sum(event.stamp_ns in window for event in _replayed(game, players.sent[first:]))
    sources = "one source" if per_source == PLAYERS else "a source each"
    name = f"{game}, {PLAYERS} players at {RATE} Hz, {sources}"
    yield at_most(f"{name}: % of a core", percent, MOST_PERCENT)
    # A node that dropped frames would be cheap, but would lose events.
    yield at_least(f"{name}: % of events", 100 * live / due if due else 100, LEAST_EVENTS)


def _replayed(game: str, frames: Sequence[BodyFrame]) -> list[GameEvent]:
    kind = catalog.find(game)
    match = Match(kind.create(kind.settings(), Scoreboard()))
    return [event for frame in frames for event in match.feed(frame, frame.origin.stamp_ns)]
