"""Thinning a stream of frames to a rate."""

from typing import Any

from mocap_relay.codec.compiling import helper


@helper
def is_due(state: Any, stamp: int, period: float) -> bool:
    """Whether a frame captured at `stamp` fits a rate of one in each `period`, all in ticks."""
    # After the rate is raised, do not sit out the old period.
    state["due"] = min(state["due"], stamp + 1.5 * period)
    return bool(stamp >= state["due"] - 0.45 * period)


@helper
def count(state: Any, stamp: int, period: float) -> None:
    """Counts a frame against the rate.

    Two periods of credit build up, so a source at exactly the rate loses nothing to jitter.
    """
    state["due"] = max(state["due"], stamp - 2 * period) + period
