"""The rest rotations of a live avatar: guessed at first sight, or measured in a calibration."""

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


def to_saved(rotations: dict[str, Floats]) -> dict[str, Any]:
    return {key: each.tolist() for key, each in rotations.items()}


def from_saved(saved: Any, shape: tuple[int, ...] = (rig.COUNT,)) -> dict[str, Floats]:
    """Quaternions (*shape, 4) by name, from what `to_saved` gave or from None."""
    try:
        found = {} if saved is None else {key: np.array(each, float) for key, each in saved.items()}
        for each in found.values():
            if each.shape != (*shape, 4) or not (np.abs(length(each) - 1) < 1e-3).all():
                raise ValueError
    except (AttributeError, TypeError, ValueError, OverflowError):
        raise MocapError("the saved rest rotations are damaged") from None
    return found
