"""`mocap bench body`: the CPU time of the solver's whole step, on real motion."""

import argparse
import sys
import time
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from mocap_body.settings import BodySettings
from mocap_body.solver import METHODS, BodySolver
from mocap_bringup.arguments import add_settings, number, read_settings
from mocap_bringup.bench import reporting
from mocap_bringup.bench.checks import Check, at_most
from mocap_bringup.bench.crowd import RATE, Crowd, default_clips
from mocap_core import rig, settings
from mocap_core.arrays import Floats
from mocap_core.errors import MocapError
from mocap_core.frames import NANOSECONDS, BodyFrame, Origin

HALF_TICK_MS = 500 / RATE
FULL_MESSAGE = 25
WARM_UP = 20
"""Frames that are not timed."""
SIX_POINTS = (*rig.THREE_POINTS, "hips", "left_foot", "right_foot")
_FILES = ("model", "database")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    reporting.add_common_arguments(parser)
    parser.add_argument(
        "--frames", type=number(int, 10), default=240, metavar="N", help="timed for each figure"
    )
    parser.add_argument(
        "--only", action="store_true", help="measure only the judged method, from three points"
    )
    others = [key for key in settings.fields(BodySettings) if key not in ("method", *_FILES)]
    add_settings(parser, BodySettings, skip=others)


def run(arguments: argparse.Namespace) -> int:
    judged = read_settings(arguments, BodySettings)
    BodySolver(judged)  # A missing model is named before the clips are read
    crowd = Crowd(arguments.clips or default_clips())
    checks = _checks(crowd, judged, arguments.frames, arguments.only)
    return reporting.report(checks, arguments.json)


def _checks(crowd: Crowd, judged: BodySettings, frames: int, only: bool) -> Iterator[Check]:
    for method in dict.fromkeys([judged.method, *(() if only else METHODS)]):
        chosen = replace(judged, method=method)
        try:
            one, hundred, thousand = (_step_ms(crowd, chosen, n, frames) for n in (1, 100, 1000))
        except MocapError as error:
            print(f"Left out {method}: {error}", file=sys.stderr)
            continue
        yield Check(f"{method}: a step for 1 player, ms", float(one.mean()))
        usual, many = float(hundred.mean()), float(thousand.mean())
        for check in (
            at_most(f"{method}: a step for 100 players, ms", usual, round(HALF_TICK_MS, 2)),
            at_most(f"{method}: 1,000 players against 100", many / usual, 10),
        ):
            yield check if method == judged.method else Check(check.name, check.value)
        yield Check(f"{method}: a step for 1,000 players, ms", many)
        yield Check(
            f"{method}: 100 players, 99th percentile, ms", float(np.percentile(hundred, 99))
        )
    if only:
        return
    apart = _step_ms(crowd, judged, 100, frames, together=1)
    yield Check(f"{judged.method}: 100 players, each their own source, ms", float(apart.mean()))
    belted = _step_ms(crowd, judged, 100, frames, joints=SIX_POINTS)
    yield Check(
        f"{judged.method}: 100 players with waist and foot trackers, ms", float(belted.mean())
    )


def _step_ms(
    crowd: Crowd,
    chosen: BodySettings,
    players: int,
    frames: int,
    together: int = FULL_MESSAGE,
    joints: tuple[str, ...] = rig.THREE_POINTS,
) -> Floats:
    """Each frame's cost, summed over all threads. A source has `together` players."""
    solver, ids, first = BodySolver(chosen), tuple(map(str, range(players))), crowd.at(0, players)
    heights = np.array([first[n].standing_head_height() for n in range(players)])
    sources = {str(start): slice(start, start + together) for start in range(0, players, together)}
    costs = []
    for n in range(WARM_UP + frames):
        points, stamp_ns = crowd.at(n / RATE, players).only(joints), n * NANOSECONDS // RATE
        given = [
            BodyFrame(Origin(source, 0, n, stamp_ns), ids[own], ids[own], points[own], heights[own])
            for source, own in sources.items()
        ]
        before = time.process_time()
        solver.solve(given)
        costs.append(1000 * (time.process_time() - before))
    return np.array(costs[WARM_UP:])
