"""A result beside its target."""

import math
from typing import NamedTuple


class Figure(NamedTuple):
    name: str
    value: float
    low: float = -math.inf
    high: float = math.inf
    """Without either, it is only reported."""
    notes: tuple[str, ...] = ()
    """The clips that went wrong."""
