"""Drivers and a game on one host, the show on another, and a bad cable between them."""

import os
import time
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path

from mocap_bringup.bench.checks import Check, at_least, at_most
from mocap_bringup.bench.processes import node_command
from mocap_bringup.bench.ros.soak import hosts
from mocap_bringup.bench.ros.soak.kills import BACK_WITHIN_S, LONGEST_PAUSE_S
from mocap_bringup.bench.ros.soak.signs import Signs
from mocap_bringup.bench.ros.soak.theatre import GAME, MOCAP, SHOT, Theatre
from mocap_bringup.bench.ros.soak.witness import Witness
from mocap_bringup.bench.soak_plan import Plan
from mocap_core.errors import MocapError
from mocap_drivers.xsens.settings import XsensSettings
from mocap_msgs.msg import Skeletons
from mocap_relay.settings import DEFAULT_WORLD

LOSS_PERCENT = 10
RATE = 60
"""Of each source."""
ACTORS, CROWD = 4, int(Skeletons.MAX_BODIES)
SOURCES = {
    "shooter at the relay": ("three trackers", 1),
    "suit at the relay": (f"{ACTORS} Xsens actors", 3),
    "crowd at the relay": (f"{CROWD} bodies a message", 15),
}
"""Each sign's title, and the most packets that one of its messages should take."""
_DIRECT = list(SOURCES)[1:]
"""The shooter may have a backlog to come out of the body node."""
EXPECTED = [*SOURCES, *(f"{what} at the relay" for what in ("ball", "score", "events"))]


def measure(plan: Plan, folder: Path) -> Iterator[Check]:
    if obstacle := hosts.obstacle():
        raise MocapError(f"{obstacle}; leave out the network scenario with --only")
    return hosts.on_near_host(_measure, plan, folder)


def _measure(cable: hosts.Cable, plan: Plan, folder: Path) -> Iterator[Check]:
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "SUBNET"
    os.environ.pop("ROS_STATIC_PEERS", None)
    signs = Signs()
    with Theatre(folder) as theatre:
        theatre.start_show(ros_network=True)
        for name, command in _far_programs(plan).items():
            theatre.start(name, [*cable.far, *command])
        witness = theatre.enter_context(Witness(theatre.port, "relay", signs))
        theatre.wait_for(lambda: signs.lacking(EXPECTED, 0), "after the start")

        cable.lose(LOSS_PERCENT)
        signs.take_silences()
        lossy, silences = _rates(signs, plan.lossy_s), signs.take_silences()
        for sign, (title, packets) in SOURCES.items():
            name, chance = f"network: {LOSS_PERCENT}% loss, {title}:", 1 - LOSS_PERCENT / 100
            share = 100 * lossy[sign] / RATE
            yield at_least(f"{name} frames, %", share, round(80 * chance**packets))
            yield at_most(f"{name} longest pause, s", silences[sign], LONGEST_PAUSE_S)

        for seconds in plan.partitions_s:
            cable.lose(100)
            cut = time.time()
            time.sleep(seconds)
            crossed = len(_DIRECT) - len(signs.lacking(_DIRECT, cut))
            cable.lose(LOSS_PERCENT)
            mended, name = time.time(), f"network: cut for {seconds:g} s:"
            yield at_most(f"{name} sources that got through", crossed, 0)
            for what, due in (("motion", list(SOURCES)), ("everything", EXPECTED)):
                theatre.wait_for(lambda: signs.lacking(due, mended), "after the partition")  # noqa: B023
                yield at_most(
                    f"{name} {what} is back after, s", time.time() - mended, BACK_WITHIN_S
                )
    yield at_most("network: IP fragments that the show's host received", _fragments(), 0)
    yield from witness.checks("network")
    yield from theatre.checks("network")


def _far_programs(plan: Plan) -> dict[str, list[object]]:
    def node(entry: str, keys: Mapping[str, object]) -> list[object]:
        parameters = {key: value for key, value in keys.items() if key != "type"}
        return [*node_command(entry, DEFAULT_WORLD, "warn", **parameters)]

    clips = [str(plan.clips[n % len(plan.clips)].resolve()) for n in range(ACTORS)]
    troupe = {"clips": sorted(set(clips)), "avatars": CROWD}
    return {
        "shooter": node("mocap_drivers.ros.drivers:scripted", SHOT),
        "suit": node("mocap_drivers.ros.drivers:xsens", {}),
        "sim": [*MOCAP, "sim", "xsens", *clips, "--loop", "--port", XsensSettings.port],
        "troupe": node("mocap_bringup.bench.ros.soak.troupe:main", troupe),
        "basketball": node("mocap_sports.node:main", GAME),
    }


def _fragments() -> int:
    keys, counts = (line.split() for line in Path("/proc/net/snmp").read_text().splitlines()[:2])
    return int(counts[keys.index("ReasmReqds")])


def _rates(signs: Signs, seconds: float) -> dict[str, float]:
    before = Counter(signs.counts)
    time.sleep(seconds)
    return {sign: (signs.counts[sign] - before[sign]) / seconds for sign in SOURCES}
