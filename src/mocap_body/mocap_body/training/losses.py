"""Runs the network over a batch, and scores the body as it will be once its feet are locked.

Vectors here have shape (3, joints, frames, streams), as `network.axes` gives them.
"""

from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax

from mocap_body.evaluation.contacts import FEET
from mocap_body.finish.feet import ANKLE_HEIGHT, TOE_HEIGHT
from mocap_body.finish.hinges import ENDS, MIDDLES, ROOTS
from mocap_body.finish.locking import CATCH_UP_S
from mocap_body.learned import network
from mocap_body.learned.network import Array, Weights, dot
from mocap_body.limbs import LEGS
from mocap_body.training.batches import STREAMS, Batch
from mocap_body.training.episodes import LINEAGE
from mocap_core import rig
from mocap_core.arrays import Floats

# Metres of mean joint error that one unit of each other term is worth.
PRICES = {
    "position": 1.0,
    "rough_feet": 0.05,
    "rotation": 0.07,
    "velocity": 0.04,
    "acceleration": 0.001,
    "sliding": 0.14,
    "skating": 0.07,
    "overreach": 0.3,
    "contact": 0.012,
}

_ANKLES, _TOES = np.array(FEET[:2]), np.array(FEET[2:])
_WRISTS, _HIPS = ENDS[:2], ROOTS[2:]
_FROM_HEAD = LINEAGE - LINEAGE[rig.index("head")]
_MOVED = np.zeros((rig.COUNT, 6), np.float32)
"""Which joints go with each elbow, knee and foot. Wrists stay rough, or would show no error."""
_MOVED[MIDDLES, range(4)] = _MOVED[[_ANKLES, _TOES], [4, 5]] = 1

_size = partial(network.size, jnp)


class Carry(NamedTuple):
    """What one batch hands to the next."""

    hidden: Array
    outputs: Array
    toes: Array
    """(2, 2, streams) where the locked toes are on the floor."""
    rough_toes: Array

    @classmethod
    def empty(cls) -> "Carry":
        shapes = (STREAMS, network.HIDDEN), (STREAMS, network.OUTPUTS), *[(2, 2, STREAMS)] * 2
        return cls(*(jnp.zeros(shape) for shape in shapes))


def loss(
    weights: Weights, offsets: Floats, carry: Carry, batch: Batch, kept: Array, done: Array
) -> tuple[Array, tuple[Carry, dict[str, Array]]]:
    """`kept` (streams, HIDDEN + ENCODED) is the drop-out mask, and `done` the share of steps."""
    hidden, outputs = _run(weights, carry, batch, kept)
    columns = jnp.moveaxis(outputs, -1, 0)
    x, y, z = network.axes(jnp, columns, batch.heading)
    parents = np.maximum(rig.PARENTS, 0)
    bones = sum(
        axis[:, parents] * offsets[:, n, None, None].astype(np.float32)
        for n, axis in enumerate((x, y, z))
    )
    head = jnp.moveaxis(batch.head, -1, 0)[:, None]
    rough = head + jnp.einsum("jk,cktb->cjtb", _FROM_HEAD, bones)
    logits = columns[network.AXES :]
    shift, toes = _lock(rough, network.contacts(jnp, logits), carry, batch)
    truth = batch.positions.transpose(3, 2, 0, 1)
    to_trackers = (truth - rough)[:, _WRISTS] * jnp.moveaxis(batch.hands_tracked, -1, 0)
    bent = _bend(rough, jnp.concatenate([to_trackers, shift], axis=1), offsets)
    body = rough + jnp.einsum("jk,cktb->cjtb", _MOVED, jnp.concatenate([bent, shift], axis=1))

    planted = jnp.moveaxis(batch.planted, -1, 0)
    true_x, true_y = _axes_of(batch.rotations.transpose(3, 2, 0, 1))
    leg = np.linalg.norm(offsets[LEGS.joints[0, 1:]], axis=-1).sum()
    terms = {
        "position": _size(body - truth).mean(),
        "rough_feet": _size((rough - truth)[:, np.array(FEET)]).mean(),
        "rotation": _size(jnp.concatenate([x - true_x, y - true_y])).mean(),
        "overreach": jax.nn.relu(_size(body[:, _ANKLES] - body[:, _HIPS]) - 0.995 * leg).mean(),
        "contact": optax.sigmoid_binary_cross_entropy(logits, planted[2:]).mean(),
        **_movement(body, truth, planted, batch),
    }
    # Until it knows when to step, the network's cheapest way not to slide is never to lift a foot.
    eased = dict.fromkeys(("sliding", "skating"), jnp.minimum(done / 0.25, 1))
    total = sum(PRICES[name] * eased.get(name, 1) * term for name, term in terms.items())
    return total, (Carry(hidden, outputs[-1], toes, rough[:2, _TOES, -1]), terms)


def _run(weights: Weights, carry: Carry, batch: Batch, kept: Array) -> tuple[Array, Array]:
    """The last hidden state, and every frame's smoothed outputs."""
    going_on, dt = 1 - batch.first[..., None], batch.network_dt[..., None]

    def remember(hidden: Array, frame: Any) -> tuple[Array, Array]:
        drive, going_on, dt = frame
        hidden = hidden * going_on
        hidden = network.remember(jnp, hidden, drive, network.dense(weights, "recall", hidden), dt)
        return hidden, hidden

    def smooth(before: Array, frame: Any) -> tuple[Array, Array]:
        outputs, going_on, dt = frame
        outputs = network.smooth(jnp, before * going_on, outputs, dt)
        return outputs, outputs

    encoded = network.encode(jnp, weights, batch.inputs) * kept[:, network.HIDDEN :]
    drive = network.dense(weights, "drive", encoded)
    last, hidden = jax.lax.scan(remember, carry.hidden, (drive, going_on, dt))
    outputs = network.decode(jnp, weights, hidden * kept[:, : network.HIDDEN], encoded)
    return last, jax.lax.scan(smooth, carry.outputs, (outputs, going_on, dt))[1]


def _axes_of(rotations: Array) -> tuple[Array, Array]:
    x, y, z, w = rotations
    return (
        jnp.stack([1 - 2 * (y * y + z * z), 2 * (x * y + z * w), 2 * (x * z - y * w)]),
        jnp.stack([2 * (x * y - z * w), 1 - 2 * (x * x + z * z), 2 * (y * z + x * w)]),
    )


def _lock(rough: Array, contact: Array, carry: Carry, batch: Batch) -> tuple[Array, Array]:
    """How far `finish` will move each foot, and where it leaves the toes."""

    def hold(before: Any, frame: Any) -> tuple[Any, Array]:
        (toes, rough_before), (rough_now, contact, first, dt) = before, frame
        free = rough_now + (toes - rough_before) * jnp.exp(-dt / CATCH_UP_S)
        toes = jnp.where(first > 0, rough_now, free + (toes - free) * contact)
        return (toes, rough_now), toes - rough_now

    frames = jnp.moveaxis(rough[:2, _TOES], 2, 0), jnp.moveaxis(contact, 1, 0)
    (toes, _), along = jax.lax.scan(
        hold, (carry.toes, carry.rough_toes), (*frames, batch.first, batch.network_dt)
    )
    clearance = jnp.minimum(rough[2, _TOES] - TOE_HEIGHT, rough[2, _ANKLES] - ANKLE_HEIGHT)
    up = jax.nn.relu(clearance) * (1 - contact) - clearance
    return jnp.concatenate([jnp.moveaxis(along, 0, 2), up[None]]), toes


def _bend(rough: Array, shift: Array, offsets: Floats) -> Array:
    """How far IK will move the elbows and knees, if the wrists and ankles move by `shift`."""
    upper, lower = (
        np.linalg.norm(offsets[joints], axis=-1).astype(np.float32)[:, None, None]
        for joints in (MIDDLES, ENDS)
    )
    to_middle, to_end = rough[:, MIDDLES] - rough[:, ROOTS], rough[:, ENDS] - rough[:, ROOTS]
    pole = to_middle - to_end * dot(to_middle, to_end) / _size(to_end) ** 2
    reach = _size(to_end + shift)
    along = (to_end + shift) / reach
    pole = pole - along * dot(pole, along)
    reach = jnp.clip(reach, 0.1, upper + lower)
    ahead = (upper**2 - lower**2 + reach**2) / (2 * reach)
    # Both roots are blunted by 2 cm, since their gradients are infinite for a straight limb.
    aside = jnp.sqrt((jax.nn.relu(upper**2 - ahead**2) + 0.02**2) / (dot(pole, pole) + 0.02**2))
    return along * ahead + pole * aside - to_middle


def _movement(body: Array, truth: Array, planted: Array, batch: Batch) -> dict[str, Array]:
    dt, going_on = batch.dt[1:], 1 - batch.first[1:]
    velocity = jnp.diff(body, axis=2) / dt
    error = velocity - jnp.diff(truth, axis=2) / dt
    acceleration = jnp.diff(error, axis=2) / dt[1:]
    speed, planted = _size(velocity[:2, np.array(FEET)]), planted[:, 1:] * going_on
    return {
        "velocity": (_size(error) * going_on).mean(),
        "acceleration": (_size(acceleration) * going_on[1:] * going_on[:-1]).mean(),
        "sliding": (speed * planted).sum() / (planted.sum() + 1),
        # Where the trackers do not tell which foot is down, either is better than neither.
        "skating": (speed[2:].min(axis=0) * planted[2:].max(axis=0)).mean(),
    }
