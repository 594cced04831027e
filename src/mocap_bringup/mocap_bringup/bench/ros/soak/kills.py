"""Each part of a recorded show is killed in turn."""

import itertools
import re
import time
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

import psutil

from mocap_bringup.bench.checks import Check, at_least, at_most
from mocap_bringup.bench.ros.soak.probe import probing
from mocap_bringup.bench.ros.soak.signs import Signs
from mocap_bringup.bench.ros.soak.theatre import Theatre
from mocap_bringup.bench.ros.soak.troupe import raise_ticks
from mocap_bringup.bench.ros.soak.witness import Witness
from mocap_bringup.bench.soak_plan import PARTS, Plan
from mocap_bringup.bench.worker import cpu_seconds
from mocap_bringup.progress import warn
from mocap_bringup.supervisor import FIRST_DELAY_S
from mocap_core.frames import NANOSECONDS
from mocap_core.takes import Take
from mocap_stage.props.settings import SOURCE as PROPS

BACK_WITHIN_S = 5.0
LONGEST_PAUSE_S = 1.0
"""A gateway takes a longer silence for a departure."""

_SHOOTER = {"shooter", "body", "stage"}
_SHOWN = {
    "shooter": _SHOOTER,
    "suit": {"suit", "stage"},
    "ball": {*_SHOOTER, "basketball"},
    "prop": {"props"},
    "score": set(),
    "events": set(),
}
NEEDS = {
    **{f"{what} at the relay": {*parts, "relay"} for what, parts in _SHOWN.items()},
    **{f"{what} at the edge": {*parts, "relay", "nats", "edge"} for what, parts in _SHOWN.items()},
    "objects of basketball": _SHOWN["ball"],
    f"objects of {PROPS}": {"props"},
    "take": {"recorder"},
    "reports of replayer": {"replayer"},
    "reports of gestures": {"gestures"},
    "vmc": {*_SHOOTER, "vmc_out"},
    "markers": {*_SHOOTER, "markers"},
    "tf": {*_SHOOTER, "tf"},
}
"""The parts without which each sign may stop."""
_DRIVERS = {"shooter", "suit"}
_OPTIONAL = {*_DRIVERS, "gestures", "vmc_out", "markers", "tf"}
_QUESTIONS: dict[str, tuple[str, dict[str, Any], str]] = {
    "body": ("body/calibrate", {"performer": "nobody"}, "unknown performer"),
    "basketball": ("basketball/reset", {"performer": "nobody"}, "unknown player"),
    "recorder": ("recorder/start", {}, "already recording"),
    "replayer": ("replayer/stop", {}, "nothing is being replayed"),
    "gestures": ("gestures/record", {}, "name"),
}
"""Calls that change nothing, and words of the answer that only the node can give."""
_CUE = ("stage/cue", {"name": "back"}, "fired back")


def expected_signs(parts: Collection[str]) -> list[str]:
    absent = _OPTIONAL - set(parts)
    signs = (sign for sign, needed in NEEDS.items() if not needed & absent)
    # The score outlives the shooter, but there is none without one.
    return [sign for sign in signs if "shooter" in parts or not sign.startswith("score")]


def measure(plan: Plan, folder: Path) -> Iterator[Check]:
    present = {*plan.parts, *_DRIVERS}
    signs, expected, segments = Signs(), expected_signs(present), list[Path]()
    with Theatre(folder) as theatre:
        probe = theatre.enter_context(probing(signs))
        raise_ticks(probe)
        theatre.start_full_show(plan.clips[0], present, probe.vmc_port)
        at_relay = theatre.enter_context(Witness(theatre.port, "relay", signs))
        at_edge = theatre.enter_context(Witness(theatre.edge_port, "edge", signs))
        theatre.wait_for(lambda: signs.lacking(expected, 0), "after the start")
        for part in (part for part in PARTS if part in plan.parts):
            segments += _segments_of(theatre.processes()[part])
            yield from _kill(theatre, part, signs, expected, at_edge)
        ended = time.time()
        theatre.wait_for(lambda: signs.lacking(expected, ended), "after the last was back")
    for witness in (at_relay, at_edge):
        yield from witness.checks("kills")
    yield from theatre.checks("kills", killed=len(set(plan.parts) - {"edge", "nats"}))
    yield from _check_takes(theatre.takes, 1 + ("recorder" in plan.parts))
    left = sum(segment.exists() for segment in segments)
    yield at_most(f"kills: shared memory segments left behind, of {len(segments)}", left, 0)


def _kill(
    theatre: Theatre, part: str, signs: Signs, expected: list[str], operator: Witness
) -> Iterator[Check]:
    signs.take_silences()
    theatre.processes()[part].kill()
    killed = time.time()
    time.sleep(FIRST_DELAY_S)
    theatre.restart(part)
    answer = operator.ask(*_QUESTIONS.get(part, _CUE))
    last = theatre.wait_for(
        lambda: signs.lacking(expected, killed) + ["an answer to a call"] * (not answer.done()),
        f"after {part} was killed",
    )
    back, silences = time.time() - killed, signs.take_silences()
    pause, paused = max((silences[sign], sign) for sign in expected if part not in NEEDS[sign])
    if back > BACK_WITHIN_S or pause > LONGEST_PAUSE_S:
        cpu = cpu_seconds(theatre.processes()[part])
        warn(f"{part} took {cpu:.1f} s of CPU; last back: {last}; longest pause: {paused}")
    yield at_most(f"kills: {part} is back after, s", back, BACK_WITHIN_S)
    yield at_most(f"kills: longest pause of the rest without {part}, s", pause, LONGEST_PAUSE_S)


def _segments_of(process: psutil.Process) -> list[Path]:
    """Fast DDS holds a lock file open beside each."""
    locks = (
        re.fullmatch(r"(/dev/shm/fast\w+_[0-9a-f]{16})_el", f.path) for f in process.open_files()
    )
    return [Path(lock[1]) for lock in locks if lock]


def _check_takes(folder: Path, due: int) -> Iterator[Check]:
    spans = []
    for path in folder.iterdir():
        with Take(path) as take:
            times = [entry.time_ns / NANOSECONDS for entry in take.read([take.bodies_topic()])]
            if not take.warnings:
                spans.append((times[0], times[-1]))
    yield at_least("kills: takes that open without a warning", len(spans), due)
    gaps = (later[0] - earlier[1] for earlier, later in itertools.pairwise(sorted(spans)))
    yield at_most("kills: motion that is in neither take, s", sum(gaps), BACK_WITHIN_S)
