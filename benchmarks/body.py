"""Prints the tables of docs/body.md: errors on the given recordings, and the cost of a step."""

import sys
import time
from pathlib import Path

import numpy as np

from mocap_body.solver import BodySolver, infer
from mocap_core import rig
from mocap_core.frames import NANOSECONDS, BodyFrame, Origin
from mocap_core.motion import Motion
from mocap_core.motion_files import read_motions

LOWER = [0, *range(rig.index("left_upper_leg"), rig.COUNT)]
HANDS = [rig.index("left_hand"), rig.index("right_hand")]
RATE = 60


def errors(truth: Motion, inferred: Motion) -> list[float]:
    distance = 100 * np.linalg.norm(inferred.poses.positions - truth.poses.positions, axis=-1)
    real_jerk, jerk = (
        np.linalg.norm(np.diff(motion.poses.positions, 3, axis=0), axis=-1).mean()
        for motion in (truth, inferred)
    )
    means = [float(part.mean()) for part in (distance, distance[:, LOWER], distance[:, HANDS])]
    return [*means, float(jerk / real_jerk)]


def step_ms(motion: Motion, players: int) -> float:
    """Median CPU time of a frame, with every player at a different point of the recording."""
    solver, ids, costs = BodySolver(), tuple(map(str, range(players))), []
    starts = np.linspace(0, max(motion.duration - 2, 0), players)
    heights = np.full(players, motion.head_height)
    for n in range(2 * RATE):
        points = motion.at(starts + n / RATE).only(rig.THREE_POINTS)
        frame = BodyFrame(Origin("", 0, n, n * NANOSECONDS // RATE), ids, ids, points, heights)
        before = time.thread_time()
        solver.solve([frame])
        costs.append(time.thread_time() - before)
    return 1000 * float(np.median(costs))


def main(paths: list[str]) -> None:
    motions = [read_motions(Path(path))[0] for path in paths]
    print("| Clip | All joints, cm | Hips and legs, cm | Hands, cm | Jerk ratio |")
    for path, truth, inferred in zip(paths, motions, infer(motions), strict=True):
        print("|", Path(path).name, *(f"| {each:.1f}" for each in errors(truth, inferred)), "|")
    print("\n| Players | Step, ms |")
    for players in (1, 10, 100, 1000):
        print(f"| {players} | {step_ms(motions[0], players):.1f} |")


if __name__ == "__main__":
    if not sys.argv[1:]:
        sys.exit("usage: python benchmarks/body.py RECORDING...")
    main(sys.argv[1:])
