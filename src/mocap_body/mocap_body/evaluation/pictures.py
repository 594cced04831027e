"""A plot of each method's errors, and a strip of its frames beside the recording's."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from mocap_body.evaluation.scores import LOWER, errors, recorded
from mocap_core import quat, rig, text_files
from mocap_core.arrays import Floats, Z
from mocap_core.motion import Motion

STRIP_FRAMES = 12
STRIP_STEP_S = 0.1
VIEW_DEGREES = 60
"""The strip's camera stands this far round from the body's front, toward its right."""

_SIDE_COLOURS = {"left": "#0072b2", "right": "#d55e00"}
_BONE_COLOURS = [_SIDE_COLOURS.get(joint.split("_")[0], "#333333") for joint in rig.JOINTS[1:]]
_SPACING = 1.15


def plot(path: Path, truths: Sequence[Motion], methods: Mapping[str, Sequence[Motion]]) -> None:
    """The mean error of each joint, and how the legs' errors are spread over the frames."""
    figure = Figure(figsize=(12, 6.5), layout="constrained")
    by_joint, spread = figure.subplots(1, 2)
    known = np.concatenate([recorded(truth) for truth in truths])
    thickness = 0.8 / len(methods)
    for number, (name, bodies) in enumerate(methods.items()):
        error = 100 * known * np.concatenate(list(map(errors, truths, bodies)))
        rows = np.arange(rig.COUNT) - 0.4 + (number + 0.5) * thickness
        by_joint.barh(rows, error.sum(0) / np.maximum(known.sum(0), 1), thickness, label=name)
        legs = np.sort(error[known[:, LOWER].all(axis=1)][:, LOWER].mean(axis=1))
        spread.plot(legs, np.linspace(0, 100, len(legs)), label=name)
    by_joint.set_yticks(range(rig.COUNT), [joint.replace("_", " ") for joint in rig.JOINTS])
    by_joint.set(title="Each joint", xlabel="Mean error, cm", ylim=(rig.COUNT - 0.5, -0.5))
    by_joint.legend()
    spread.set(title="Hips and legs", xlabel="Error, cm", ylabel="Frames with less, %")
    spread.set(xlim=(0, 40), ylim=(0, 100))
    spread.grid(alpha=0.3)
    _save(figure, path)


def strip(path: Path, truth: Motion, methods: Mapping[str, Motion]) -> None:
    """The stretch in which the feet move most: the recording, then a row for each method."""
    times = _liveliest(truth) + STRIP_STEP_S * np.arange(STRIP_FRAMES)
    true = truth.at(times)
    facing = quat.yaw(true.rotation("hips")[STRIP_FRAMES // 2])
    to_camera = quat.about(Z, np.radians(VIEW_DEGREES) - facing)
    under_head = true.position("head")[:, None] * [1, 1, 0]
    rows = {"recorded": truth, **methods}

    def draw(axes: Any, motion: Motion, colours: Any) -> None:
        seen = quat.rotate(to_camera, motion.at(times).positions - under_head)[..., 1:]
        seen[..., 0] += _SPACING * np.arange(STRIP_FRAMES)[:, None]
        bones = np.stack([seen[:, rig.PARENTS[1:]], seen[:, 1:]], axis=2).reshape(-1, 2, 2)
        axes.add_collection(LineCollection(list(bones), colors=colours, capstyle="round", lw=2))
        axes.plot(*seen[:, rig.index("head")].T, "o", color=colours[0], markersize=8)

    figure = Figure(figsize=(15, 2.4 * len(rows) + 0.6), layout="constrained")
    figure.suptitle(f"{truth.performer} (left is blue)", parse_math=False)
    top = float(true.positions[..., 2].max()) + 0.25
    grid = figure.subplots(len(rows), sharex=True, squeeze=False)[:, 0]
    for axes, (name, motion) in zip(grid, rows.items(), strict=True):
        axes.axhline(0, color="#999999", lw=1)
        if motion is not truth:
            draw(axes, truth, ["#dddddd"])
        draw(axes, motion, _BONE_COLOURS)
        axes.set(ylabel=name, aspect="equal", yticks=[], ylim=(-0.1, top))
        axes.set_xlim(-0.8, _SPACING * STRIP_FRAMES - 0.3)
        axes.set_xticks(_SPACING * np.arange(STRIP_FRAMES), [f"{time:.1f} s" for time in times])
    _save(figure, path)


def _liveliest(motion: Motion) -> float:
    legs: Floats = (motion.poses.positions - motion.poses.positions[:, :1])[:, LOWER]
    moved = np.cumsum(np.abs(np.diff(legs, axis=0, prepend=legs[:1])).sum(axis=(1, 2)))
    ahead = np.interp(
        motion.times + STRIP_STEP_S * (STRIP_FRAMES - 1), motion.times, moved, right=0
    )
    return float(motion.times[np.argmax(ahead - moved)])


def _save(figure: Figure, path: Path) -> None:
    with text_files.replacing(path) as file:
        figure.savefig(file, format="png", dpi=100)
