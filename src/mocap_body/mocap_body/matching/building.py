"""Makes the database from recordings. It needs scikit-learn, which nothing in a show imports."""

import numpy as np
from numpy.random import Generator
from sklearn.neural_network import MLPRegressor

from mocap_body.curves import ramp
from mocap_body.geometry import flat
from mocap_body.learned import senses
from mocap_body.matching import features, search
from mocap_body.matching.database import HIDDEN, LEAD_IN, LEAD_OUT, RATE, Database
from mocap_body.training import episodes, library
from mocap_body.training.library import Clip, Library
from mocap_core import kinematics, quat, rig
from mocap_core.arrays import Bools, Floats, Ints, Z

PASSES = 8
_AT_ONCE = 250
_SOLES = [*rig.pair("foot"), *rig.pair("toes")]
# How much the network's errors count. Speeds and far points are larger, and less certain.
_CARE = np.ones((features.COUNT, 1))
_CARE[features.PATH] = [[3.0], [1.5], [0.7]]
_CARE[features.HEADINGS], _CARE[features.FACING], _CARE[features.CHEST] = 0.7, 2, 1.5
_CARE[features.FEET], _CARE[features.NEXT_FEET], _CARE[features.HIPS] = 5, 4, 6
_CARE[features.KNEES] = 3
_CARE[features.FOOT_SPEEDS] = _CARE[features.HEAD_SPEED] = 0.7


def build(recordings: Library, examples: int, seed: int = 0) -> Database:
    """The network learns from this many episodes, of a few seconds each."""
    parts = [_frames(clip, recordings.offsets) for clip in recordings.clips]
    poses, vectors, left, entry = (np.concatenate(each) for each in zip(*parts, strict=True))
    entries = np.flatnonzero(entry)
    blocks = entries[search.blocks_of(features.keys(vectors[entries]))]
    layers = _fit(recordings, examples, np.random.default_rng(seed))
    return Database(
        recordings.offsets, poses, vectors, left.astype(np.int32), blocks.astype(np.int32), *layers
    )


def _frames(clip: Clip, offsets: Floats) -> tuple[Floats, Floats, Ints, Bools]:
    """A clip on the database's body: poses, vectors, frames left, and whether each is an entry."""
    step = library.RATE // RATE
    rotations, bones = clip.rotations[::step].astype(float), clip.bones[::step]
    positions = kinematics.forward(bones[:, 0], rotations, offsets)
    own = kinematics.forward(bones[:, 0], rotations, clip.offsets)
    # Other bones would leave the soles above or below where the performer had them.
    positions[..., 2] += (_sole(own, clip.offsets) - _sole(positions, offsets))[:, None]

    # Few rigs measure the toes well. Near the ground, they lie flat on it.
    flat_on_ground = quat.about(Z, quat.yaw(rotations[:, _SOLES[:2]]))
    down = ramp(positions[:, _SOLES[2:], 2], 0.12, 0.06)
    rotations[:, _SOLES[2:]] = quat.slerp(rotations[:, _SOLES[2:]], flat_on_ground, down)

    vectors = features.describe(np.arange(len(bones)) / RATE, positions, rotations)
    yaw = np.unwrap(np.angle(flat(vectors[:, features.FACING])))
    rotations = quat.multiply(quat.about(Z, -yaw)[:, None], rotations)
    contacts = clip.planted[::step, 2:] | clip.planted[::step, :2]
    vectors = features.turned(vectors, -yaw)
    head = vectors[:, features.HEAD, 2], vectors[:, features.HEAD_SPEED, :2]
    poses = np.column_stack([rotations.reshape(len(yaw), -1), contacts, *head])
    left = np.arange(len(yaw))[::-1]
    entry = (left >= LEAD_OUT) & (left[::-1] >= LEAD_IN)
    return poses.astype(np.float16), vectors.astype(np.float16), left, entry


def _sole(positions: Floats, offsets: Floats) -> Floats:
    """The height of the lowest joint of the feet, with each ankle as far down as its toes."""
    drops = np.concatenate([offsets[rig.pair("toes"), 2], [0, 0]])
    lowest: Floats = (positions[:, _SOLES, 2] + drops).min(axis=1)
    return lowest


def _fit(recordings: Library, count: int, random: Generator) -> list[Floats]:
    """The network's layers, with the scaling of its inputs and outputs folded in."""
    sizes = np.diff([*range(0, count, _AT_ONCE), count])
    drawn = (_examples(recordings, size, random) for size in sizes)
    # In single precision, each processor's rounding would grow into a network of its own.
    inputs, outputs = (np.concatenate(each, dtype=float) for each in zip(*drawn, strict=True))
    mean, spread = inputs.mean(axis=0), np.maximum(inputs.std(axis=0), 0.05)
    usual, care = outputs.mean(axis=0), _CARE.repeat(3)
    inputs -= mean  # In place, since these take a gigabyte
    inputs /= spread
    outputs -= usual
    outputs *= care

    layers = None
    for rate, passes in ((2e-3, PASSES - PASSES // 4), (3e-4, PASSES // 4)):
        network = MLPRegressor(
            hidden_layer_sizes=(HIDDEN, HIDDEN),
            alpha=0.01,
            batch_size=min(256, len(inputs)),
            learning_rate_init=rate,
            random_state=np.random.RandomState(random.integers(2**31)),
        )
        if layers:  # scikit-learn's Adam has no schedule, so a slower one takes over
            network.partial_fit(inputs[:256], outputs[:256])
            network.coefs_, network.intercepts_ = layers
        for _ in range(passes):
            network.partial_fit(inputs, outputs)
        layers = network.coefs_, network.intercepts_

    first, second, last = map(np.vstack, zip(network.coefs_, network.intercepts_, strict=True))
    first[:-1] /= spread[:, None]
    first[-1] -= mean @ first[:-1]
    last /= care
    last[-1] += usual
    return [layer.astype(np.float32) for layer in (first, second, last)]


def _examples(recordings: Library, count: int, random: Generator) -> tuple[Floats, Floats]:
    """What the network would be told in some episodes, and what it should answer."""
    drawn = [episodes.draw(recordings, random) for _ in range(count)]
    lengths = np.array([len(episode.dt) for episode in drawn])
    starts = np.cumsum(lengths) - lengths
    truth = np.concatenate(
        [features.describe(np.cumsum(each.dt), each.positions, each.rotations) for each in drawn]
    )
    positions, rotations, tracked, dt = (
        np.concatenate([getattr(episode, field) for episode in drawn])
        for field in ("tracker_positions", "tracker_rotations", "tracked", "stamped_dt")
    )
    state, inputs, outputs = np.zeros(count, senses.MEMORY), [], []
    for frame in range(lengths.max()):
        now = starts + np.minimum(frame, lengths - 1)
        told = senses.sense(
            state, positions[now], rotations[now], tracked[now], np.ones(count), dt[now]
        )
        kept = (frame < lengths) & (random.random(count) < (1 if frame < 2 else 0.4))
        inputs.append(told[kept])
        outputs.append(features.turned(truth[now[kept]], -state["heading"][kept]))
    return np.concatenate(inputs), np.concatenate(outputs, dtype=np.float32).reshape(
        -1, 3 * features.COUNT
    )
