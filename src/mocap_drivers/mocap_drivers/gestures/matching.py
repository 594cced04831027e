"""Dynamic time warping of a stream of shapes against many examples at once.

Each key of an example is matched to one shape, from 1 to `LONGEST_STEP` ticks after the shape of
the key before. So every match sums the same number of terms, and needs no start to be found first.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mocap_core.arrays import Floats
from mocap_drivers.gestures import shapes
from mocap_drivers.gestures.examples import STRIDE

LONGEST_STEP = 8
"""With keys 3 ticks apart, any part may go from 3/8 to 3 times its example's speed."""
MOVING = 1 / 3
"""A limb belongs to a gesture if it moves this much of what the busiest does."""
LIMITS = (0.7, 0.8)
"""The least and the most that a match may be off, in spreads. Keeping still is off by at least 1,
and within 0.7, a match accounts for half the example's variance. Among HDM05's actors bd, bk and
dg, one exercise is first taken for another between the two."""
MARGIN = 1.25
"""On the distance between a gesture's own examples."""


class Gesture(NamedTuple):
    name: str
    examples: Sequence[Floats]
    limbs: Floats
    """(limbs,) 1 for those that count, and else 0."""
    limit: float

    @property
    def limb_names(self) -> list[str]:
        return [name for name, used in zip(shapes.LIMBS, self.limbs, strict=True) if used]


def learn(name: str, examples: Sequence[Floats]) -> Gesture:
    """Which limbs count, and how near a match must be, follow from the examples alone."""
    variances = np.mean([each.var(axis=0) for each in examples], axis=0)
    movement = np.sqrt(variances.reshape(len(shapes.LIMBS), -1).sum(axis=1))
    gesture = Gesture(name, examples, (movement >= MOVING * movement.max()) * 1.0, LIMITS[0])
    if len(examples) == 1:
        return gesture
    matcher = Matcher([gesture])
    between = np.array([matcher.distances_of(example) for example in examples])
    np.fill_diagonal(between, np.inf)
    usual = float(np.median(between.min(axis=1)))
    return gesture._replace(limit=min(max(MARGIN * usual, LIMITS[0]), LIMITS[1]))


class Matcher:
    """All the examples' keys, end to end. A distance is the root mean square, in spreads."""

    def __init__(self, gestures: Sequence[Gesture]) -> None:
        self.owners = np.array([n for n, each in enumerate(gestures) for _ in each.examples])
        """For each example, its gesture."""
        keys, weights = [], []
        for gesture in gestures:
            counted = np.repeat(gesture.limbs, shapes.SIZE // len(shapes.LIMBS))
            for example in gesture.examples:
                scatter = max(len(example) * float(example.var(axis=0) @ counted), 1e-6)
                keys.append(example)
                weights.append(np.tile(counted / scatter, (len(example), 1)))
        lengths = np.array([len(each) for each in keys])
        self._lasts = np.cumsum(lengths) - 1
        self._firsts = self._lasts + 1 - lengths
        self.key_owners = np.repeat(self.owners, lengths)
        self._progress = np.concatenate([np.arange(1, count + 1) / count for count in lengths])
        key, weight = np.concatenate(keys), np.concatenate(weights)
        # w (s - k)^2 = w s^2 - 2 w k s + w k^2, which makes all the costs one matrix product.
        self._factors = np.hstack([weight, -2 * weight * key]).T.astype(np.float32)
        self._constants = (weight * key * key).sum(axis=1).astype(np.float32)

    def costs(self, shape: Floats) -> Floats:
        """(..., `shapes.SIZE`) to (..., keys)."""
        terms = np.concatenate([shape * shape, shape], axis=-1, dtype=np.float32)
        costs: Floats = terms @ self._factors + self._constants
        return costs

    def new_paths(self) -> Floats:
        """(`LONGEST_STEP`, keys): for recent ticks, the least cost of a match up to each key."""
        return np.full((LONGEST_STEP, len(self._constants)), np.inf, np.float32)

    def advance(self, paths: Floats, tick: int, costs: Floats) -> Floats:
        """Returns the squared distance to each example, of the best match that ends now."""
        before, now = paths.min(axis=0), paths[tick % LONGEST_STEP]
        now[1:] = before[:-1]
        now[self._firsts] = 0
        now += costs
        ending: Floats = now[self._lasts]
        return ending

    def prospects(self, paths: Floats) -> Floats:
        """For each example, the squared distance that a match over half way is heading for."""
        under_way = (self._progress > 0.5) & (self._progress < 1)
        projected = np.where(under_way, paths.min(axis=0) / self._progress, np.inf)
        return np.minimum.reduceat(projected, self._firsts)

    def distances_of(self, example: Floats) -> Floats:
        """To each of ours, from the best stretch of another example, played at its own speed."""
        ticks = np.arange(-LONGEST_STEP * STRIDE, (len(example) + LONGEST_STEP) * STRIDE) / STRIDE
        played = np.stack([np.interp(ticks, range(len(example)), each) for each in example.T], -1)
        paths = self.new_paths()
        squares = [self.advance(paths, *each) for each in enumerate(self.costs(played))]
        distances: Floats = np.sqrt(np.maximum(np.min(squares, axis=0), 0))
        return distances
