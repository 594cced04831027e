"""A shooting motion as a few curves, set against a reference's in time and in words."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mocap_core import rig
from mocap_core.arrays import Floats, dot, length, unit
from mocap_core.placement import Placement
from mocap_core.poses import Poses
from mocap_sports.coach.session import Shot

RATE = 60
RELEASE = 84
TIMES = (np.arange(RELEASE + 25) - RELEASE) / RATE
"""Seconds from the reference's release, which is at the index `RELEASE`."""
STRETCH = 4.0
"""The cost of a step out of tempo: that of a wrist which is 2 cm out of place."""
NOTICEABLE_S = 0.08


class Measure(NamedTuple):
    title: str
    unit: str
    noticeable: float
    """About what a coach could see. It puts degrees and centimetres on one scale."""
    subject: str
    more: str
    less: str


MEASURES = (
    Measure("Knee", "°", 7, "the knee is", "straighter", "more bent"),
    Measure("Elbow", "°", 10, "the elbow is", "straighter", "more bent"),
    Measure("Trunk's lean", "°", 5, "the trunk leans", "further forward", "further back"),
    Measure("Wrist above shoulder", " cm", 6, "the shooting hand is", "higher", "lower"),
    Measure("Elbow out to the side", " cm", 4, "the elbow is", "further out", "further in"),
    Measure("Between the wrists", " cm", 8, "the hands are", "further apart", "closer together"),
)
_ELBOW, _WRIST = 1, 3


class Form(NamedTuple):
    """A shot at each of `TIMES`, after alignment."""

    times: Floats
    """Its own seconds from its own release."""
    poses: Poses
    """Of a right-hander of average size who shoots toward +x, with the hips over the origin."""
    curves: Floats
    """(times, measures). NaN where a joint is lost."""


def form_of(shot: Shot, times: Floats = TIMES) -> Form:
    x, y, _ = shot.details["velocity"]
    turned = Placement(yaw_degrees=-math.degrees(math.atan2(y, x)))
    poses = turned.apply(shot.motion.at(shot.time + times))
    positions = poses.positions - poses.position("hips")[:, None] * (1, 1, 0)
    # By the arm at the release: the legs may be lost, and so may the arm at any other time.
    arm = [rig.index(f"{shot.details['hand']}_{joint}") for joint in ("lower_arm", "hand")]
    bones = shot.motion.at(shot.time).offsets()[arm]
    positions *= length(rig.REST_OFFSETS[arm]).sum() / length(bones).sum()
    positions[poses.confidences == rig.LOST] = np.nan
    if shot.details["hand"] == "left":
        positions = positions[:, [rig.index(_other(joint)) for joint in rig.JOINTS]] * (1, -1, 1)
    poses = Poses(positions, poses.rotations, poses.confidences)
    return Form(times, poses, _curves(poses))


def aligned(shot: Shot, reference: Form) -> Form:
    """Warps the time before the release, so that the two arms rise and straighten together."""
    back = -np.arange(2 * RELEASE + 1) / RATE
    frames = warp(_arm(reference.curves[RELEASE::-1]), _arm(form_of(shot, back).curves))
    # The path moves in whole frames, which would put steps into the curves.
    padded = np.pad(frames.astype(float), 3, mode="reflect", reflect_type="odd")
    before = -np.convolve(padded, np.ones(7) / 7, "valid") / RATE
    return form_of(shot, np.concatenate([before[::-1], TIMES[RELEASE + 1 :]]))


def warp(reference: Floats, own: Floats) -> Floats:
    """Dynamic time warping from a common start: a row of `own` for each of `reference`'s.

    `own` runs at up to twice the speed, and may end anywhere.
    """
    cost = np.where(np.arange(len(own)) == 0, 0.0, np.inf)
    steps = []
    for value in reference[1:]:
        padded = np.pad(cost, (2, 0), constant_values=np.inf)
        ways = np.stack([padded[2:] + STRETCH, padded[1:-1], padded[:-2] + STRETCH])
        steps.append(ways.argmin(axis=0))
        cost = ways.min(axis=0) + ((own - value) ** 2).sum(axis=1)
    path = [int(cost.argmin())]
    for step in reversed(steps):
        path.append(path[-1] - int(step[path[-1]]))
    return np.array(path[::-1], float)


def lift_of(reference: Form) -> int:
    """The index at which the ball starts upward."""
    wrist = _arm(reference.curves[RELEASE::-1])[:, 0]
    return RELEASE - max(int(np.argmax(wrist <= 0.9 * wrist.min())), 6)


def differences(forms: Sequence[Form], reference: Form) -> list[tuple[float, str]]:
    """How the mean of `forms` differs, largest first, in multiples of what can be noticed."""
    lift = lift_of(reference)
    phases = {
        "Before the lift": slice(max(lift - 10, 0), lift + 1),
        "On the way up": slice(lift + 1, RELEASE - 2),
        "At the release": slice(RELEASE - 2, RELEASE + 3),
        "In the follow-through": slice(RELEASE + 6, RELEASE + 16),
    }
    gaps = np.ma.masked_invalid([form.curves - reference.curves for form in forms])
    means = np.array([gaps[:, part].mean(axis=(0, 1)).filled(0) for part in phases.values()])
    found = []
    for measure, by_phase in zip(MEASURES, means.T, strict=True):
        gap, phase = max(zip(by_phase.tolist(), phases, strict=True), key=lambda g: abs(g[0]))
        way = measure.more if gap > 0 else measure.less
        words = f"{phase}, {measure.subject} {abs(gap):.0f}{measure.unit} {way}."
        found.append((abs(gap) / measure.noticeable, words))
    slower = float(TIMES[lift] - np.mean([form.times[lift] for form in forms]))
    words = f"The lift takes {abs(slower):.2f} s {'longer' if slower > 0 else 'less'}."
    found.append((abs(slower) / NOTICEABLE_S, words))
    return sorted((each for each in found if each[0] >= 1), reverse=True)


def _curves(poses: Poses) -> Floats:
    hip, knee, ankle, shoulder, elbow, wrist = (
        poses.position(f"right_{joint}")
        for joint in ("upper_leg", "lower_leg", "foot", "upper_arm", "lower_arm", "hand")
    )
    trunk = poses.position("neck") - poses.position("hips")
    curves = (
        _angle(hip - knee, ankle - knee),
        _angle(shoulder - elbow, wrist - elbow),
        np.degrees(np.arctan2(trunk[:, :1], trunk[:, 2:])),
        100 * dot(wrist - shoulder, unit(trunk)),  # Along the trunk, so that a lean counts once
        100 * ((shoulder + wrist) / 2 - elbow)[:, 1:2],
        100 * length(wrist - poses.position("left_hand")),
    )
    return np.concatenate(curves, axis=1)


def _angle(a: Floats, b: Floats) -> Floats:
    degrees: Floats = np.degrees(np.arccos(dot(unit(a), unit(b)).clip(-1, 1)))
    return degrees


def _arm(backward: Floats) -> Floats:
    """From curves that run back from the release: the arm's way to it, in about centimetres."""
    arm: Floats = np.nan_to_num((backward - backward[0])[:, [_WRIST, _ELBOW]] * (1, 0.4))
    return arm


def _other(joint: str) -> str:
    side, _, part = joint.partition("_")
    return {"left": f"right_{part}", "right": f"left_{part}"}.get(side, joint)
