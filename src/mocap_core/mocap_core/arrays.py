"""Array types, and vector helpers that work over any leading axes."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]

TINY = 1e-12
FEW = 400
"""Up to this many numbers, NumPy's calls cost more than their arithmetic, so fewer calls win."""

X = np.array([1.0, 0.0, 0.0])
Y = np.array([0.0, 1.0, 0.0])
Z = np.array([0.0, 0.0, 1.0])

_YZX, _ZXY = np.array([[1, 2, 0], [2, 0, 1]])


def dot(a: Floats, b: Floats) -> Floats:
    """Dot product over the last axis, which is kept with length 1 so that it broadcasts."""
    product: Floats = np.einsum("...i,...i->...", a, b)[..., None]
    return product


def length(v: Floats) -> Floats:
    """Length over the last axis, which is kept with length 1."""
    return np.sqrt(dot(v, v))


def unit(v: Floats) -> Floats:
    """`v` scaled to length 1. A zero vector stays zero."""
    scaled: Floats = v / np.maximum(length(v), TINY)
    return scaled


def cross(a: Floats, b: Floats) -> Floats:
    """Cross product of (..., 3) arrays, without `np.cross`'s overhead on small ones."""
    if max(a.size, b.size) <= FEW:
        first, second = a.take(_YZX, -1) * b.take(_ZXY, -1), a.take(_ZXY, -1) * b.take(_YZX, -1)
        return np.asarray(first - second)
    ax, ay, az = a[..., 0], a[..., 1], a[..., 2]
    bx, by, bz = b[..., 0], b[..., 1], b[..., 2]
    return np.stack([ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx], axis=-1)
