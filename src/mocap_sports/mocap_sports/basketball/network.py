"""The network that says whether a player has the ball: one hidden layer, over half a second."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from mocap_core.arrays import Bools, Floats
from mocap_core.errors import MocapError
from mocap_core.text_files import read_text, replacing
from mocap_sports import vectors
from mocap_sports.basketball.body import Body, Past

VERSION = 1
"""Of the file, and of the inputs that its weights expect."""
SHIPPED = Path(__file__).with_name("possession.json")

LAGS = (0, 4, 8, 24, 60)
"""The steps ago at which it sees the body. The nearest are one frame apart at 30 Hz."""
_PER_ARM, _SHARED, _HEIGHT = 10, 3, 2
INPUTS = len(LAGS) * (2 * _PER_ARM + _SHARED)
_KIND = "mocap possession network"


def features(body: Body) -> list[float]:
    """The left arm, the right arm, and what they share. None depends on place, heading or size."""
    facing, size, (left, right) = body.facing, body.size, body.arms
    values = []
    for arm, other, out in ((left, right, 1), (right, left, -1)):
        x, y, z = arm.palm
        values += [arm.forward, arm.outward, arm.height, arm.extension]
        from_hips = vectors.between(body.hips, arm.wrist, 1 / size)
        values += [arm.wrist[2] / size, vectors.dot(from_hips, facing)]
        values += [x * facing[0] + y * facing[1], (y * facing[0] - x * facing[1]) * out, z]
        values.append(vectors.dot(arm.palm, vectors.unit(vectors.between(arm.wrist, other.wrist))))
    return [*values, body.gap / size, body.hips[2] / size, float(body.holding)]


def mirrored(rows: Floats) -> Floats:
    """The features (..., n) of the same movement made with the other hand."""
    left, right, shared = np.split(rows, [_PER_ARM, 2 * _PER_ARM], axis=-1)
    return np.concatenate([right, left, shared], axis=-1)


def hand_raised(rows: Floats) -> Bools:
    """Whether the features (..., n) have a wrist above its shoulder."""
    return np.maximum(rows[..., _HEIGHT], rows[..., _PER_ARM + _HEIGHT]) > 0


def inputs(lagged: Floats) -> Floats:
    """From features (..., lags, n): the pose, its velocity, its acceleration and two trends."""
    now, last, before, recent, old = np.moveaxis(lagged, -2, 0)
    parts = [now, now - last, now - 2 * last + before, now - recent, recent - old]
    return np.concatenate(parts, axis=-1)


@dataclass(frozen=True, eq=False)
class Network:
    hidden: Floats
    """(INPUTS + 1, units). The last row is the bias."""
    output: Floats
    """(units + 1,)"""

    def predict(self, rows: Floats) -> Floats:
        """The chance (...) that the player has the ball, from inputs (..., INPUTS)."""
        units = np.maximum(rows @ self.hidden[:-1] + self.hidden[-1], 0)
        chance: Floats = (1 + np.tanh((units @ self.output[:-1] + self.output[-1]) / 2)) / 2
        return chance

    def has_ball(self, past: Past, ago: int = 0) -> float:
        return float(self.predict(inputs(np.array([features(past[ago + lag]) for lag in LAGS]))))

    def save(self, path: Path, credits: tuple[str, ...] = ()) -> None:
        content = {"kind": _KIND, "version": VERSION, "credits": credits}
        weights = {"hidden": self.hidden.round(5).tolist(), "output": self.output.round(5).tolist()}
        with replacing(path) as file:
            file.write(json.dumps(content | weights, separators=(",", ":")).encode() + b"\n")


def load(path: Path | None = None) -> Network:
    """The shipped one, unless a path is given."""
    return _read(path) if path else _shipped()


@cache
def _shipped() -> Network:
    return _read(SHIPPED)


def _read(path: Path) -> Network:
    try:
        content = json.loads(read_text(path))
        if content["kind"] == _KIND and content["version"] != VERSION:
            raise MocapError(
                f"{path} has version {content['version']!r}, and this reads {VERSION}; "
                "make it again with mocap train shots"
            )
        hidden, output = np.array(content["hidden"], float), np.array(content["output"], float)
        fits = hidden.shape == (INPUTS + 1, len(output) - 1) and output.ndim == 1
        if fits and np.isfinite(hidden.sum() + output.sum()):
            return Network(hidden, output)
    except (ValueError, TypeError, KeyError, OverflowError, RecursionError):
        pass
    raise MocapError(f"{path} is not a model from mocap train shots")
