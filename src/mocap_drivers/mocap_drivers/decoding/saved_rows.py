"""How sensors are mounted, as plain values to save: a few numbers and a rotation for each."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from mocap_core.arrays import Floats, length, unit
from mocap_core.errors import MocapError

VERSION = 1
_LARGEST = 10
"""The numbers are radians, or metres within a body."""


def pack(rows: Mapping[str, tuple[Floats | float, Floats]]) -> dict[str, Any]:
    return {
        "version": VERSION,
        "sensors": {name: np.hstack(row).tolist() for name, row in rows.items()},
    }


def unpack(saved: Any, count: int) -> dict[str, tuple[Floats, Floats]]:
    """Each sensor's `count` numbers and its rotation. None holds no sensors."""
    if saved is None:
        return {}
    try:
        if saved["version"] > VERSION:
            raise MocapError("the sensors were calibrated by a newer version; calibrate again")
        rows = {name: np.array(row, float) for name, row in saved["sensors"].items()}
        if all(_is_sound(row, count) for row in rows.values()):
            return {name: (row[:count], unit(row[count:])) for name, row in rows.items()}
    except (AttributeError, LookupError, OverflowError, TypeError, ValueError):
        pass
    raise MocapError("the sensors' saved calibration is damaged; calibrate again")


def _is_sound(row: Floats, count: int) -> bool:
    if row.shape != (count + 4,) or not np.abs(row).max() < _LARGEST:
        return False
    return bool(abs(length(row[count:])[0] - 1) < 0.01)
