"""Stamps from any clock, on ours."""

MAX_LATENCY_S = 2.0
"""A stamp older than this is not on our clock: it comes from a bag, or from simulated time."""
MAX_JITTER_S = 0.03
"""How far a stamp from another clock may fall behind its arrival before it is carried along."""


class Timeline:
    """Moves one source's stamps onto the clock of their arrival, if they are not on it already.

    Stamps that run fast or slow, as in a replay at another speed, end up paced by their arrival.
    """

    def __init__(self, lead_s: float = 0.0) -> None:
        """`lead_s` is how far ahead of its arrival a stamp may be, and still be on our clock."""
        self._lead_s = lead_s
        self.offset: float | None = None
        """What the last stamp was moved by; None if it was on our clock."""

    def map(self, stamp: float, now: float) -> float:
        # Half the limit to come back, or a source at the limit would jump to and fro.
        latency_s = MAX_LATENCY_S if self.offset is None else MAX_LATENCY_S / 2
        if now - latency_s <= stamp <= now + self._lead_s:
            self.offset = None
            return stamp
        newest = now - stamp
        wanted = newest if self.offset is None else self.offset
        self.offset = min(max(wanted, newest - MAX_JITTER_S), newest)
        return stamp + self.offset
