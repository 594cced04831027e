"""A measurement beside its target."""

from typing import NamedTuple, SupportsFloat


class Check(NamedTuple):
    name: str
    value: float
    target: str | None = None
    """None for a figure that is only reported."""
    ok: bool = True

    def __str__(self) -> str:
        verdict = "" if self.target is None else "ok" if self.ok else "SHORT"
        return f"{self.name:<72}{self.value:>10.4g}  {self.target or '':<9}{verdict}".rstrip()


def at_most(name: str, value: SupportsFloat, limit: float) -> Check:
    return Check(name, float(value), f"<= {limit:g}", float(value) <= limit)


def at_least(name: str, value: SupportsFloat, limit: float) -> Check:
    return Check(name, float(value), f">= {limit:g}", float(value) >= limit)
