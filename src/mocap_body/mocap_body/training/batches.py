"""Endless streams of episodes side by side, cut into batches that follow on from one another."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from mocap_body.learned import network, senses
from mocap_body.learned.network import Array
from mocap_body.training import episodes
from mocap_body.training.episodes import Episode
from mocap_body.training.library import Library

STREAMS, FRAMES = 96, 32


class Batch(NamedTuple):
    """Arrays of shape (FRAMES, STREAMS, ...)."""

    inputs: Array
    first: Array
    dt: Array
    network_dt: Array
    heading: Array
    head: Array
    hands_tracked: Array
    positions: Array
    rotations: Array
    planted: Array


def batches(library: Library, random: Generator) -> Iterator[Batch]:
    streams = [_stream(library, random) for _ in range(STREAMS)]
    state, scale = np.zeros(STREAMS, senses.MEMORY), np.ones(STREAMS)
    while True:
        pieces = zip(*(next(stream) for stream in streams), strict=True)
        now = Episode(*(np.stack(piece, axis=1) for piece in pieces))
        dt = np.where(now.first, network.FIRST_STEP_S, now.stamped_dt)
        inputs, headings = [], []
        for frame in range(FRAMES):
            state[now.first[frame]] = 0
            seen = now.tracker_positions[frame], now.tracker_rotations[frame], now.tracked[frame]
            inputs.append(senses.sense(state, *seen, scale, dt[frame]))
            headings.append(state["heading"].copy())
        head = now.tracker_positions[:, :, 0]
        arrays = inputs, now.first, now.dt, dt, headings, head, now.tracked[..., 1:]
        truth = now.positions, now.rotations, now.planted
        yield Batch(*(np.asarray(array, np.float32) for array in (*arrays, *truth)))


def _stream(library: Library, random: Generator) -> Iterator[Episode]:
    rest: list[Array] = list(episodes.draw(library, random))
    while True:
        while len(rest[0]) < FRAMES:
            more = episodes.draw(library, random)
            rest = [np.concatenate(pair) for pair in zip(rest, more, strict=True)]
        yield Episode(*(array[:FRAMES] for array in rest))
        rest = [array[FRAMES:] for array in rest]
