"""Rows of numbers, read fast when they are sound and explained when they are not."""

import math
from collections.abc import Sequence

import numpy as np

from mocap_core.arrays import Floats
from mocap_core.errors import BrokenFile, quoted

LARGEST = 1e12
"""No length, angle or time is larger, and squares of these do not overflow."""


def number(word: str, what: str, line: int | None) -> float:
    """A finite number, written with a decimal point or a decimal comma."""
    try:
        value = float(_plain(word))
    except ValueError:
        value = math.nan
    if not abs(value) < LARGEST:
        raise BrokenFile(f"expected a number for {what}, not {quoted(word)}", line)
    return value


def row(words: Sequence[str], columns: Sequence[str], line: int | None) -> Floats:
    """One number for each of the named columns."""
    try:
        values = np.array(words, float)
        if np.abs(values).max(initial=0) < LARGEST:
            return values
    except ValueError:
        pass
    return np.array([number(*pair, line) for pair in zip(words, columns, strict=True)])


def _plain(word: str) -> str:
    return word.replace(",", ".").replace("\N{MINUS SIGN}", "-")
