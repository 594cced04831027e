"""Recording and replaying from the command line, beside a show's own recorder and replayer."""

import contextlib
import math
import os
import shutil
import signal
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from rclpy.node import Node

from mocap_bringup.ros import calls
from mocap_bringup.stopping import stop_signals
from mocap_core.errors import MocapError, unknown
from mocap_core.ros import qos, topics
from mocap_core.ros.spinning import spinning
from mocap_msgs.msg import Replay
from mocap_relay.settings import DEFAULT_WORLD
from mocap_stage.takes.ros.player import Player
from mocap_stage.takes.ros.surroundings import CLOCK, refuse_clock_if_live
from mocap_stage.takes.ros.tap import Tap
from mocap_stage.takes.settings import ReplaySettings

POLL_S = 0.05
DELIVERY_S = 0.3
"""A publisher's last events die with it, if they have not been delivered."""

_BODIES = (
    *(topics.SOURCE_SKELETONS, topics.INFERRED_SKELETONS, topics.NATIVE_SKELETONS),
    *(topics.SOURCE_TRACKERS, topics.SKELETONS),
)


def record(folder: Path, wanted: str, extra_topics: Sequence[str], seconds: float | None) -> None:
    stopped = _heed_signals()
    with calls.visitor(settle=False) as scout:
        first_choice = wanted.strip("/") or DEFAULT_WORLD
        # A show that was started a moment ago gets time to come up.
        _wait(lambda: stopped() or bool(_worlds(scout)), calls.PATIENCE_S)
        patience_s = calls.PATIENCE_S if wanted else calls.SETTLE_S
        _wait(lambda: stopped() or first_choice in _worlds(scout), patience_s)
        if stopped():
            return
        if (world := _choose(_worlds(scout), wanted)) is None:
            raise MocapError("no show is running in this ROS domain, so there is nothing to record")
        with _node_in(world) as node:
            tap = Tap(node, folder, extra_topics)
            try:
                _say(f"recording the world {world or '/'} to {folder}  (Ctrl-C ends it)")
                _wait(lambda: stopped() or bool(tap.spool.problem), seconds)
            finally:
                length_s, count = tap.spool.seconds, tap.close()
    for topic in tap.unheard:
        _say(f"warning: nobody published {topic}")
    if tap.spool.dropped:
        _say(f"warning: the disk was too slow, and {tap.spool.dropped} messages were dropped")
    if tap.spool.problem:
        raise MocapError(f"the recording stopped after {length_s:.1f} s: {tap.spool.problem}")
    if not count:
        shutil.rmtree(folder, ignore_errors=True)
        raise MocapError("nothing was published, so no take was kept")
    print(f"{folder}: {length_s:.1f} s, {count} messages, {tap.spool.size / 1e6:.1f} MB")


def replay(path: Path, settings: ReplaySettings, wanted: str, seconds: float | None) -> bool:
    """Returns False, having played nothing, if no stage is running to play it on."""
    stopped = _heed_signals()
    with calls.visitor() as scout:
        stages = [world for world in _worlds(scout) if _has_stage(scout, world)]
        if stopped():
            return True
        if settings.clock:
            refuse_clock_if_live(scout)
            _require_followers(scout, stages)
        if (world := _choose(stages, wanted)) is None:
            return False
        with _node_in(world) as node:
            player = Player(node, path, settings, changed=lambda: None)
            with contextlib.closing(player):
                _say(
                    f"replaying {player.take.duration:.1f} s into the world {world or '/'}, "
                    f"in the mode {player.mode}  (Ctrl-C ends it)"
                )
                player.start()
                _wait(lambda: stopped() or _has_ended(player), seconds)
                time.sleep(DELIVERY_S)
    for warning in player.take.warnings:
        _say(f"warning: {warning}")
    return True


@contextlib.contextmanager
def stopping_after_replay(world: str) -> Iterator[None]:
    """Sends this process SIGTERM once that world's replayer has come to the end of a take."""
    playing = False

    def follow(fact: Replay) -> None:
        nonlocal playing
        if playing and not fact.take:
            os.kill(os.getpid(), signal.SIGTERM)
        playing = bool(fact.take)

    with calls.visitor(settle=False) as node:
        node.create_subscription(Replay, f"/{world}/{topics.REPLAY}", follow, qos.FACT_READER)
        yield


def _has_ended(player: Player) -> bool:
    player.check_surroundings()
    return player.finished


def _worlds(node: Node) -> list[str]:
    """The namespaces in which bodies are published."""
    names = [name for name, _ in node.get_topic_names_and_types() if node.count_publishers(name)]
    found = set()
    for name in names:
        ending = next((each for each in _BODIES if name.endswith(f"/{each}")), None)
        if ending:
            found.add(name.removesuffix(ending).strip("/"))
    return sorted(found)


def _has_stage(node: Node, world: str) -> bool:
    return bool(node.count_publishers(f"/{world}/{topics.SKELETONS}".replace("//", "/")))


def _choose(worlds: list[str], wanted: str) -> str | None:
    if not worlds:
        return None
    if wanted and wanted.strip("/") not in worlds:
        raise MocapError(unknown("world", wanted, worlds))
    if wanted or DEFAULT_WORLD in worlds:
        return wanted.strip("/") if wanted else DEFAULT_WORLD
    if len(worlds) > 1:
        raise MocapError(f"choose a world with --world: {', '.join(worlds)}")
    return worlds[0]


def _require_followers(node: Node, worlds: list[str]) -> None:
    readers = node.get_subscriptions_info_by_topic(CLOCK)
    if live := set(worlds) - {reader.node_namespace.strip("/") for reader in readers}:
        raise MocapError(
            f"--clock is refused in a live show: the world {min(live)} runs on the system's time"
        )


@contextlib.contextmanager
def _node_in(world: str) -> Iterator[Node]:
    node = Node(f"_takes_{os.getpid()}", namespace=f"/{world}", start_parameter_services=False)
    with spinning(node):
        yield node


def _heed_signals() -> Callable[[], bool]:
    """From now on a signal only makes the function that this returns true."""
    received: list[int] = []
    for number in stop_signals():
        signal.signal(number, lambda number, _: received.append(number))
    return lambda: bool(received)


def _wait(done: Callable[[], bool], seconds: float | None) -> None:
    deadline = time.monotonic() + (math.inf if seconds is None else seconds)
    while not done() and (left_s := deadline - time.monotonic()) > 0:
        time.sleep(min(POLL_S, left_s))


def _say(line: str) -> None:
    print(line, file=sys.stderr, flush=True)
