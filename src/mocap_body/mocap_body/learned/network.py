"""The network's arithmetic, written once: `xp` is NumPy in a show and jax.numpy in training.

Two dense layers feed a gated recurrent layer, and one more reads out. The recurrent layer forgets
by the second rather than by the frame, so one set of weights serves every frame rate.
"""

from collections.abc import Mapping
from typing import Any, TypeAlias

from mocap_body.learned import senses
from mocap_core import rig

Array: TypeAlias = Any
Weights: TypeAlias = Mapping[str, Array]

ENCODED, HIDDEN, DECODED = 160, 192, 256
AXES = 6 * rig.COUNT
"""The first outputs are each joint's x and y axes; the last two, whether each foot is planted."""
OUTPUTS = AXES + 2
LAYERS = {
    "first": (senses.COUNT, ENCODED),
    "second": (ENCODED, ENCODED),
    "drive": (ENCODED, 3 * HIDDEN),
    "recall": (HIDDEN, 3 * HIDDEN),
    "decode": (HIDDEN + ENCODED, DECODED),
    "output": (DECODED, OUTPUTS),
}
SHAPES = {
    "input_mean": (senses.COUNT,),
    "input_spread": (senses.COUNT,),
    **LAYERS,
    **{f"{name}_bias": shape[1:] for name, shape in LAYERS.items()},
}

FASTEST_FORGETTING = 60.0  # Per second
OUTPUT_LAG_S = 0.035
"""Outputs are smoothed in training too, so the network learns to lead by this much."""
FIRST_STEP_S = 0.25
"""A newcomer's first frame counts as this long, which fills the empty memory."""
_WILDEST_INPUT = 8.0  # Standard deviations


def encode(xp: Any, weights: Weights, inputs: Array) -> Array:
    usual = (inputs - weights["input_mean"]) / weights["input_spread"]
    first = _swish(xp, dense(weights, "first", xp.clip(usual, -_WILDEST_INPUT, _WILDEST_INPUT)))
    return first + _swish(xp, dense(weights, "second", first))


def remember(xp: Any, hidden: Array, drive: Array, recall: Array, dt: Array) -> Array:
    """The next `hidden`, given the outputs of the layers "drive" and "recall". `dt` is (..., 1)."""
    gates = _sigmoid(xp, drive[..., : 2 * HIDDEN] + recall[..., : 2 * HIDDEN])
    news = xp.tanh(drive[..., 2 * HIDDEN :] + gates[..., :HIDDEN] * recall[..., 2 * HIDDEN :])
    return news + (hidden - news) * xp.exp(-FASTEST_FORGETTING * dt * gates[..., HIDDEN:])


def decode(xp: Any, weights: Weights, hidden: Array, encoded: Array) -> Array:
    both = xp.concatenate([hidden, encoded], axis=-1)
    return dense(weights, "output", _swish(xp, dense(weights, "decode", both)))


def smooth(xp: Any, before: Array, outputs: Array, dt: Array) -> Array:
    return outputs + (before - outputs) * xp.exp(-dt / OUTPUT_LAG_S)


def axes(xp: Any, outputs: Array, heading: Array) -> tuple[Array, Array, Array]:
    """Each joint's x, y and z axes in the world, made square, from `outputs` (OUTPUTS, ...).

    Each is (3, 22, ...): with the long axes last, NumPy and XLA both run several times faster.
    """
    cos, sin = xp.cos(heading), xp.sin(heading)
    x, y = (
        xp.stack([cos * v[0] - sin * v[1], sin * v[0] + cos * v[1], v[2]])
        for v in outputs[:AXES].reshape(2, 3, rig.COUNT, *heading.shape)
    )
    y = y / size(xp, y)
    x = x - y * dot(x, y)
    x = x / size(xp, x)
    return x, y, xp.stack([x[n - 2] * y[n - 1] - x[n - 1] * y[n - 2] for n in range(3)])


def contacts(xp: Any, logits: Array) -> Array:
    """From 0 to 1, and reaching both, so that a planted foot does not creep."""
    return xp.clip(1.1 * _sigmoid(xp, logits) - 0.05, 0, 1)


def dense(weights: Weights, layer: str, inputs: Array) -> Array:
    return inputs @ weights[layer] + weights[f"{layer}_bias"]


def dot(a: Array, b: Array) -> Array:
    """Over the first axis. It is spelled out, since XLA fuses a sum but not a reduction."""
    return sum(a[n] * b[n] for n in range(len(a)))


def size(xp: Any, v: Array) -> Array:
    """Length over the first axis, with a gradient at zero too."""
    return xp.sqrt(dot(v, v) + 1e-6)


def _sigmoid(xp: Any, x: Array) -> Array:
    return 0.5 + 0.5 * xp.tanh(0.5 * x)


def _swish(xp: Any, x: Array) -> Array:
    return x * _sigmoid(xp, x)
