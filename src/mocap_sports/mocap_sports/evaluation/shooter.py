"""How often a calibrated player scores, when the pace of one recorded shot varies by 5%."""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import replace

import numpy as np

from mocap_core.errors import MocapError
from mocap_core.motion import Motion
from mocap_core.placement import Placement
from mocap_sports import offline, vectors
from mocap_sports.basketball.settings import BasketballSettings
from mocap_sports.evaluation.figure import Figure
from mocap_sports.game import GameEvent
from mocap_sports.score import Scoreboard

VARIATION = 0.05
HARDER = 1.2
SESSIONS, SHOTS = 5, 20
"""Each session starts with its own calibration."""


def figures(shooters: Sequence[tuple[Motion, BasketballSettings]]) -> Iterator[Figure]:
    random, calls, hard = np.random.default_rng(0), [], []
    for recorded, settings in shooters:
        motion = at_the_line(recorded, settings)
        for _ in range(SESSIONS):
            board = Scoreboard()
            paces = random.normal(1, VARIATION, settings.calibrate + SHOTS)
            calls += [call(motion, pace, settings, board) for pace in paces][settings.calibrate :]
            hard.append(call(motion, HARDER, settings, deepcopy(board)))
    scored = sum(each is not None and each.kind == "basket" for each in calls)
    long = sum(each is not None and each.details.get("long", 0) > 0 for each in hard)
    yield Figure(f"Calibrated shots scored, of {len(calls)}, %", 100 * scored / len(calls), 40, 80)
    yield Figure(f"  20% harder ones that miss long, of {len(hard)}", long, low=len(hard))


def at_the_line(motion: Motion, settings: BasketballSettings) -> Motion:
    """Just its first shot, taken from the origin toward +x."""
    events = offline.play("basketball", [motion], replace(settings, assist=0))
    shot = next((event for event in events if event.kind == "shot"), None)
    if shot is None:
        raise MocapError(f"no shot was found in {motion.performer}")
    kept = np.flatnonzero(np.abs(motion.times - shot.time + 0.3) < 0.7)
    x, y, _ = shot.details["position"]
    poses = Placement((-x, -y, 0)).apply(motion.poses[kept])
    poses = Placement(yaw_degrees=-vectors.heading(shot.details["velocity"])).apply(poses)
    return Motion(motion.performer, motion.times[kept] - motion.times[kept[0]], poses)


def call(
    motion: Motion, pace: float, settings: BasketballSettings, board: Scoreboard
) -> GameEvent | None:
    """The basket or miss. None if the shot was not found."""
    paced = replace(motion, times=motion.times / pace)
    events = offline.play("basketball", [paced], settings, board=board)
    return next((event for event in events if event.kind in ("basket", "miss")), None)
