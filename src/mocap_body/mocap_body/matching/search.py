"""The nearest of many keys, found among the few blocks of them that could hold it."""

import numpy as np

from mocap_core.arrays import Floats, Ints

BLOCK = 64
PROBES = 12
"""Blocks opened for each query."""


def blocks_of(keys: Floats) -> Ints:
    """(blocks, BLOCK) indices of similar keys, by halving along each group's longest axis."""
    groups, blocks = [np.arange(len(keys))], []
    while groups:
        group = groups.pop()
        if len(group) <= BLOCK:
            blocks.append(np.resize(group, BLOCK))
            continue
        centred = keys[group] - keys[group].mean(axis=0, dtype=float)
        axis = np.linalg.eigh(centred.T @ centred)[1][:, -1]
        # Neither the axis's sign nor the order of mirrored twins may depend on the processor.
        along = (centred @ axis * np.sign(axis @ np.arange(len(axis)))).round(6)
        half = -(-len(group) // BLOCK) // 2 * BLOCK
        groups += np.split(group[np.argsort(along, kind="stable")], [half])
    return np.array(blocks)


class Index:
    def __init__(self, keys: Floats, blocks: Ints) -> None:
        self._blocks = blocks
        self._keys = _extended(keys[blocks])
        self._centres = _extended(keys[blocks].mean(axis=1)).T.copy()

    def nearest(self, queries: Floats) -> Ints:
        """For each of (n, size) queries, the index of a key that is nearest, or nearly so."""
        queries = np.column_stack([queries, np.ones(len(queries))]).astype(np.float32)
        probes = min(PROBES, len(self._blocks))
        opened = np.argpartition(queries @ self._centres, probes - 1, axis=1)[:, :probes]
        # One query at a time, so that its blocks stay in the processor's cache.
        best = [
            (self._keys[blocks].reshape(-1, len(query)) @ query).argmin()
            for query, blocks in zip(queries, opened, strict=True)
        ]
        probe, place = np.divmod(np.array(best, int), BLOCK)
        found: Ints = self._blocks[opened[np.arange(len(queries)), probe], place]
        return found


def _extended(keys: Floats) -> Floats:
    """Rows whose product with (query, 1) is the squared distance, less the query's own square."""
    squares = (keys**2).sum(axis=-1, keepdims=True)
    return np.concatenate([-2 * keys, squares], axis=-1, dtype=np.float32)
