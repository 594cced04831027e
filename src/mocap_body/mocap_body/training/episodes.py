"""A few seconds of a recording, as someone else might have moved and a real headset seen it."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from mocap_body.training.library import RATE, Clip, Library
from mocap_core import kinematics, quat, rig
from mocap_core.arrays import Bools, Floats, Y, Z, unit

LINEAGE = kinematics.forward(
    np.zeros((rig.COUNT, 3)), quat.identity(rig.COUNT), np.eye(rig.COUNT)[..., None] * Z
)[..., 2].T.astype(np.float32)
"""(22, 22): row j marks the bones that lead from the hips to joint j."""

_TRACKERS = [rig.index(joint) for joint in rig.THREE_POINTS]
_HEAD, _CHEST = rig.index("head"), rig.index("upper_chest")
_TRUNK = slice(1, _HEAD + 1)
_ARMS = slice(rig.index("left_shoulder"), rig.index("left_upper_leg"))


class Episode(NamedTuple):
    """Each array's first axis is frames."""

    first: Bools
    dt: Floats
    stamped_dt: Floats
    """What the stamps say, which can be a little off."""
    tracker_positions: Floats
    tracker_rotations: Floats
    tracked: Bools
    positions: Floats
    rotations: Floats
    planted: Bools


def draw(library: Library, random: Generator) -> Episode:
    clip = library.clips[random.choice(len(library.clips), p=library.shares)]
    dt, frames = _timing(len(clip.bones), random)
    times = np.cumsum(dt)
    bones, rotations = _between(clip.bones, frames), unit(_between(clip.rotations, frames))
    if random.random() < 0.15:
        _borrow_arms(bones, rotations, times, library, random)
    positions = _rebuilt(bones, clip, random)
    if random.random() < 0.35:
        rotations[:, _HEAD] = _looking_around(rotations[:, _HEAD], times, random)

    where, turned = positions[:, _TRACKERS], rotations[:, _TRACKERS]
    if random.random() < 0.1:
        where = where + _without_sway(where[:, 0], times)[:, None]
    where, turned = _worn(where, turned, random)
    late = random.uniform(-0.15, 0.15, len(dt) + 1) * dt.min() * (random.random() < 0.2)
    first, planted = np.arange(len(dt)) == 0, clip.planted[frames.round().astype(int)]
    tracked = _drop_outs(times, random)
    return Episode(
        first, dt, dt + np.diff(late), where, turned, tracked, positions, rotations, planted
    )


def _timing(length: int, random: Generator) -> tuple[Floats, Floats]:
    """The seconds between samples, and the clip's fractional frame at each."""
    # Low rates show the most movement for the same work.
    rate = random.choice([30, 45, 60, 90, 120], p=[0.45, 0.17, 0.26, 0.06, 0.06])
    count = int(random.uniform(2, 9) * rate)
    dt = np.full(count, 1 / rate)
    if random.random() < 0.3:
        dt *= random.uniform(0.7, 1.3, count) + (random.random(count) < 0.03)
    frames = np.cumsum(dt) * RATE * np.exp(random.uniform(-0.22, 0.22))
    # A window may hang over either end, or the ends of clips would be seen less than the middles.
    overhang = min(frames[-1], length) / 2
    start = random.uniform(-overhang, max(length - frames[-1], 0) + overhang)
    frames += max(start, 0) - frames[0]
    frames = frames[frames < length - 1] if frames[3] < length - 1 else frames[:4] - frames[0]
    # Played backward, a walk is much like a backward walk.
    return dt[: len(frames)], length - 1 - frames if random.random() < 0.08 else frames


def _between(values: Floats, frames: Floats) -> Floats:
    before = np.minimum(frames.astype(int), len(values) - 2)
    fraction = (frames - before).astype(np.float32)[:, None, None]
    between: Floats = values[before] * (1 - fraction) + values[before + 1] * fraction
    return between


def _borrow_arms(
    bones: Floats, rotations: Floats, times: Floats, library: Library, random: Generator
) -> None:
    """Players' hands are busy, so the legs must not depend on an arm's swing."""
    donor = library.clips[random.choice(len(library.clips), p=library.shares)]
    last = len(donor.bones) - 1
    there_and_back = random.uniform(0, last) + times * RATE * random.uniform(0, 1)
    frames = np.abs(there_and_back % (2 * last) - last)
    turns = unit(_between(donor.rotations, frames))
    onto = quat.multiply(rotations[:, _CHEST], quat.inverse(turns[:, _CHEST]))[:, None]
    rotations[:, _ARMS] = quat.multiply(onto, turns[:, _ARMS])
    bones[:, _ARMS] = quat.rotate(onto, _between(donor.bones[:, _ARMS], frames))


def _rebuilt(bones: Floats, clip: Clip, random: Generator) -> Floats:
    """Joint positions with other proportions, and a height and a floor that are a little off."""
    # The legs and the hips' path keep their size, so that planted feet stay planted.
    sizes = np.ones(rig.COUNT)
    sizes[_TRUNK] = np.exp(random.normal(0, 0.07) + random.normal(0, 0.08, _HEAD))
    sizes[_ARMS] = np.tile(np.exp(random.normal(0, 0.05) + random.normal(0, 0.05, 4)), 2)
    taller = (sizes[_TRUNK] - 1) @ clip.offsets[_TRUNK, 2]
    sizes *= np.exp(random.normal(0, 0.012)) / (1 + taller / rig.REST_HEAD_HEIGHT)
    chains = LINEAGE.copy()
    chains[:, 0] = 1
    positions: Floats = (chains * sizes).astype(np.float32) @ bones
    positions[..., 2] += random.normal(0, 0.007)
    return positions


def _looking_around(head: Floats, times: Floats, random: Generator) -> Floats:
    """Someone in a headset turns their head far more than a captured actor does."""
    waves = np.sin(times[:, None, None] * random.uniform(0.3, 3, (2, 3)) + random.uniform(0, 7, 3))
    yaw, pitch = (waves.mean(axis=-1) * random.uniform(0, [1.5, 0.7])).T
    return quat.multiply(quat.about(Z, yaw), quat.multiply(head, quat.about(Y, pitch)))


def _without_sway(head: Floats, times: Floats) -> Floats:
    """The shift that irons a walk's bob and sway out of the head's path, as a thumbstick would."""
    lags = np.linspace(-0.5, 0.5, 11)[:, None]
    lags = lags * np.minimum(2 * np.minimum(times - times[0], times[-1] - times), 1)
    mean = np.stack([np.interp(times + lags, times, axis).mean(axis=0) for axis in head.T], axis=-1)
    shift: Floats = 0.05 * np.tanh((mean - head) / 0.05)
    return shift


def _worn(positions: Floats, rotations: Floats, random: Generator) -> tuple[Floats, Floats]:
    """Trackers that sit askew on the head and in the hands, and tremble."""
    askew = random.normal(0, [[0.05, 0.17, 0.05], [0.2, 0.25, 0.2], [0.2, 0.25, 0.2]])
    shift = random.normal(0, [[0.012], [0.02], [0.02]], (3, 3)) * (random.random() < 0.4)
    tremor = random.normal(size=(2, *positions.shape)) * random.random() ** 2
    return (
        positions + quat.rotate(rotations, shift) + 0.0015 * tremor[0],
        quat.multiply(
            rotations, quat.from_rotvec(askew * random.uniform(0.3, 1.3) + 0.006 * tremor[1])
        ),
    )


def _drop_outs(times: Floats, random: Generator) -> Bools:
    tracked = np.ones((len(times), 3), bool)
    kind = random.random()
    if kind < 0.1:
        tracked[:, 1:] = False
    elif kind < 0.14:
        tracked[:, random.integers(1, 3)] = False
    elif kind < 0.3:
        for hands in ([1], [2], [1, 2]):
            start, seconds = random.uniform(-1, times[-1]), random.exponential(0.8)
            tracked[np.ix_((times > start) & (times < start + seconds), hands)] = False
    return tracked
