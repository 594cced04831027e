"""The rest rotations of a live avatar: guessed at first sight, or measured in a calibration."""

import contextlib
from typing import Any

import numpy as np

from mocap_core import avatar, rig
from mocap_core.arrays import Floats, length
from mocap_core.errors import MocapError
from mocap_drivers.stances import STANCES


class Rest:
    """Follows one performer, who may change into another avatar at any time."""

    def __init__(self) -> None:
        self._guess: Floats | None = None

    def of(self, bones: avatar.Bones, calibrated: Floats | None) -> Floats:
        if calibrated is not None and avatar.fits(calibrated, bones):
            return calibrated
        if self._guess is None or not avatar.fits(self._guess, bones):
            self._guess = avatar.guess_rest(bones)
        return self._guess


def measure(name: str, bones: avatar.Bones, pose: str) -> Floats:
    try:
        return avatar.measure_rest(bones, STANCES[pose])
    except MocapError as error:
        raise MocapError(f"{name} is not in the {pose.upper()} pose: {error}") from None


def from_saved(saved: Any, shape: tuple[int, ...] = (rig.COUNT,)) -> Floats | None:
    """Quaternions (*shape, 4) from their nested lists, or None from None."""
    if saved is None:
        return None
    with contextlib.suppress(TypeError, ValueError, OverflowError):
        found = np.array(saved, float)
        if found.shape == (*shape, 4) and (np.abs(length(found) - 1) < 1e-3).all():
            return found
    raise MocapError("the saved rest rotations are damaged")
