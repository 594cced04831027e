"""How far inferred bodies are from the recorded ones. docs/body.md defines each figure."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from mocap_body.evaluation.contacts import FEET, planted
from mocap_body.geometry import span
from mocap_body.limbs import ARMS
from mocap_core import rig
from mocap_core.arrays import Bools, Floats, length
from mocap_core.motion import Motion

Scores = dict[str, float | None]
"""A figure is None if the recordings hold nothing to measure it by."""

LOWER = np.isin(range(rig.COUNT), [0, *range(rig.index("left_upper_leg"), rig.COUNT)])
"""The hips, and each leg from its top to its toes."""
_HEAD, _HANDS = rig.index("head"), ARMS.joints[:, 2]


def score(truths: Sequence[Motion], bodies: Sequence[Motion]) -> Scores:
    """Every frame of every recording counts once."""
    pieces = defaultdict(list)
    for truth, body in zip(truths, bodies, strict=True):
        for name, values in _samples(truth, body):
            pieces[name].append(values.ravel())
    samples = {name: np.concatenate(each) for name, each in pieces.items()}

    def mean(name: str) -> float | None:
        return 100 * float(samples[name].mean()) if samples[name].size else None

    def worst(name: str) -> float | None:
        return 100 * float(samples[name].max()) if samples[name].size else None

    jerk, true_jerk = mean("jerk"), mean("true_jerk")
    return {
        "mpjpe_cm": mean("error"),
        "lower_cm": mean("lower"),
        "head_worst_cm": worst("head"),
        "hands_cm": mean("hands"),
        "hands_in_reach_worst_cm": worst("hands_in_reach"),
        "foot_slide_cm_s": mean("slide"),
        "recorded_slide_cm_s": mean("true_slide"),
        "below_floor_cm": worst("depth"),
        "jitter_ratio": jerk / true_jerk if jerk is not None and true_jerk else None,
    }


def errors(truth: Motion, body: Motion) -> Floats:
    """(frames, 22) metres between the two, in the world."""
    return length(body.poses.positions - truth.poses.positions)[..., 0]


def recorded(truth: Motion) -> Bools:
    """(frames, 22) the joints to judge by. An upper-body suit's legs are not among them."""
    confidences = truth.poses.confidences
    has_legs = (confidences[:, FEET[:2]] > rig.INFERRED).all(axis=1, keepdims=True)
    known: Bools = (confidences > rig.LOST) & (has_legs | ~LOWER)
    return known


def _samples(truth: Motion, body: Motion) -> Iterator[tuple[str, Floats]]:
    error, known, at = errors(truth, body), recorded(truth), body.poses.positions
    yield "error", error[known]
    yield "lower", error[known & LOWER]
    yield "head", error[known[:, _HEAD], _HEAD]
    yield "hands", error[:, _HANDS][known[:, _HANDS]]
    yield "hands_in_reach", error[:, _HANDS][known[:, _HANDS] & _in_reach(truth, body)]
    yield "depth", np.maximum(-at[:, FEET, 2], 0)

    down = planted(truth) & known[:, FEET]
    steady = known[3:] & known[2:-1] & known[1:-2] & known[:-3]
    for prefix, motion in (("", body), ("true_", truth)):
        velocity = _derivative(motion.poses.positions[:, FEET, :2], truth.times, 1)
        yield f"{prefix}slide", length(velocity)[down[1:] & down[:-1]]
        yield f"{prefix}jerk", length(_derivative(motion.poses.positions, truth.times, 3))[steady]


def _in_reach(truth: Motion, body: Motion) -> Bools:
    """(frames, 2) whether the inferred arm can span from its shoulder to the tracker."""
    arms = body.poses.positions[:, ARMS.joints]
    upper, lower = np.moveaxis(length(np.diff(arms, axis=2))[..., 0], -1, 0)
    distance = length(truth.poses.positions[:, _HANDS] - arms[:, :, 0])[..., 0]
    within: Bools = (distance <= upper + lower) & (distance >= span(upper, lower, ARMS.most_bend))
    return within


def _derivative(points: Floats, times: Floats, order: int) -> Floats:
    for _ in range(order):
        points = np.diff(points, axis=0) / np.diff(times)[:, None, None]
        times = (times[1:] + times[:-1]) / 2
    return points
