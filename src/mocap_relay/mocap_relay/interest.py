"""What a spectator asks to be sent."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

from mocap_core import rig
from mocap_core.errors import unknown
from mocap_relay.protocol import Malformed, field

Triple = tuple[float, float, float]

LEAST_BUDGET = 500


@dataclass(frozen=True)
class View:
    position: Triple
    direction: Triple


@dataclass(frozen=True, kw_only=True)
class Interest:
    """Spectators with equal interests share the same bytes. See docs/protocol.md for each field."""

    rate: float | None = None
    performers: frozenset[str] | None = None
    joints: frozenset[str] | None = None
    view: View | None = None
    budget: float | None = None
    tolerance: float = 0.0
    details: bool = False

    @property
    def mask(self) -> int:
        """A bit for each chosen joint, and for each joint that one hangs from."""
        mask = 1
        for joint in map(rig.index, rig.JOINTS if self.joints is None else self.joints):
            while joint > 0:
                mask |= 1 << joint
                joint = rig.PARENTS[joint]
        return mask

    def to_message(self) -> dict[str, Any]:
        message = {"type": "interest", **vars(self), "view": self.view and vars(self.view)}
        return {k: sorted(v) if isinstance(v, set | frozenset) else v for k, v in message.items()}

    @classmethod
    def from_message(cls, message: dict[str, Any]) -> Interest:
        joints = _names(message, "joints")
        for joint in (joints or frozenset()) - set(rig.JOINTS):
            raise Malformed(unknown("joint", joint[:40], rig.JOINTS))
        view = field(message, "view", dict, None)
        return cls(
            rate=_number(message, "rate", 0.1, 1000),
            performers=_names(message, "performers"),
            joints=joints,
            view=None if view is None else _rounded_view(view),
            budget=_number(message, "budget", LEAST_BUDGET, 1e12),
            tolerance=_number(message, "tolerance", 0, 1) or 0.0,
            details=message.get("details") is True,
        )


def _number(message: dict[str, Any], key: str, low: float, high: float) -> float | None:
    value = field(message, key, (int, float), None)
    if value is not None and not low <= value <= high:
        raise Malformed(f"{key!r} must be from {low:g} to {high:g}")
    return None if value is None else float(value)


def _names(message: dict[str, Any], key: str) -> frozenset[str] | None:
    names = field(message, key, list, None)
    if names is not None and not all(isinstance(name, str) for name in names):
        raise Malformed(f"{key!r} must be a list of names")
    return None if names is None else frozenset(names)


def _rounded_view(view: dict[str, Any]) -> View:
    """Rounds to 0.5 m and about 6 degrees, so that neighbours share bytes."""
    position, direction = _triple(view, "position"), _triple(view, "direction")
    length = math.hypot(*direction)
    if length < 1e-9:
        raise Malformed("the view's 'direction' is zero")
    x, y, z = (round(2 * value) / 2 for value in position)
    dx, dy, dz = (round(value / length, 1) for value in direction)
    return View((x, y, z), (dx, dy, dz))


def _triple(view: dict[str, Any], key: str) -> list[float]:
    values: list[float] = field(view, key, list, [])
    if len(values) != 3 or not all(isinstance(v, int | float) and abs(v) < 1e9 for v in values):
        raise Malformed(f"the view's {key!r} must be three numbers")
    return values
