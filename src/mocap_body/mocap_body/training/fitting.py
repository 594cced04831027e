"""The training loop."""

from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

import jax
import numpy as np
import optax
from numpy.random import Generator

from mocap_body.learned import network
from mocap_body.learned.model import Model
from mocap_body.learned.network import Weights
from mocap_body.training import losses
from mocap_body.training.batches import STREAMS, batches
from mocap_body.training.library import Library
from mocap_core import rig

LEARNING_RATE = 0.014
WEIGHT_DECAY = 0.03
DROP_OUT = 0.08
REPORT_EVERY = 500


class Progress(NamedTuple):
    step: int
    terms: dict[str, float]
    """The mean of each of `losses.PRICES` since the last report."""
    model: Model


def fit(library: Library, steps: int, seed: int = 0) -> Iterator[Progress]:
    """Trains from nothing, and reports now and then. The last report holds the finished model."""
    random = np.random.default_rng(seed)
    stream = batches(library, random)
    inputs = np.concatenate([batch.inputs for batch in islice(stream, 20)])
    # The floor keeps an input that hardly varies in these recordings from being magnified.
    fixed = {
        "input_mean": inputs.mean(axis=(0, 1)),
        "input_spread": np.maximum(inputs.std(axis=(0, 1)), 0.05),
    }
    weights = _untrained(random)
    optimiser = _optimiser(steps)
    memory, carry = optimiser.init(weights), losses.Carry.empty()

    def loss(weights: Weights, *arguments: Any) -> Any:
        return losses.loss({**weights, **fixed}, library.offsets, *arguments)

    @partial(jax.jit, donate_argnums=(0, 1, 2))
    def learn(weights: Weights, memory: Any, carry: losses.Carry, *given: Any) -> Any:
        gradients, (carry, terms) = jax.grad(loss, has_aux=True)(weights, carry, *given)
        updates, memory = optimiser.update(gradients, memory, weights)
        return optax.apply_updates(weights, updates), memory, carry, terms

    recent = []
    for step, batch in enumerate(islice(stream, steps), start=1):
        kept = random.random((STREAMS, network.HIDDEN + network.ENCODED)) > DROP_OUT
        mask = kept.astype(np.float32) / (1 - DROP_OUT)
        weights, memory, carry, terms = learn(weights, memory, carry, batch, mask, step / steps)
        recent.append(jax.device_get(terms))
        if step % REPORT_EVERY == 0 or step == steps:
            means = {name: float(np.mean([each[name] for each in recent])) for name in terms}
            about = f"step {step} of {steps}, seed {seed}, on {library.about}"
            arrays = {name: np.array(array) for name, array in {**weights, **fixed}.items()}
            yield Progress(step, means, Model(arrays, library.offsets, about))
            recent = []


def _untrained(random: Generator) -> Weights:
    weights = {}
    for name, shape in network.LAYERS.items():
        weights[name] = random.normal(0, shape[0] ** -0.5, shape)
        weights[f"{name}_bias"] = np.zeros(shape[1])
    # Memories from a frame to a second long, and a body that starts in a T-pose.
    weights["drive_bias"][network.HIDDEN : 2 * network.HIDDEN] = np.linspace(-4, 0, network.HIDDEN)
    weights["output"] *= 0.1
    weights["output_bias"][: network.AXES] = np.repeat([1, 0, 0, 0, 1, 0], rig.COUNT)
    return {name: jax.numpy.asarray(array, np.float32) for name, array in weights.items()}


def _optimiser(steps: int) -> Any:
    warm_up = min(100, steps // 2)
    rate = optax.join_schedules(
        [
            optax.linear_schedule(0, LEARNING_RATE, warm_up),
            optax.linear_schedule(LEARNING_RATE, 0, steps - warm_up),
        ],
        [warm_up],
    )
    return optax.chain(
        optax.clip_by_global_norm(1.0), optax.contrib.muon(rate, weight_decay=WEIGHT_DECAY)
    )
