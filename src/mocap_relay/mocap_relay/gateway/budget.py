"""Fitting a cohort's state into a number of bytes a second."""

REVIEW_S = 0.25
BURST_S = 0.5
RECORD_BYTES = 100
"""Allowed for each slot on offer: between a keyframe with its bones and one without."""
# Aiming a little low leaves room for lively movement without reaching the hard stop.
AIM = 0.9
LEAST_SHARE = 1e-4
MOST_FALL, MOST_RISE = 0.3, 1.2


class Budget:
    """Steers `share`, by which every rate is multiplied, and stops sending while in debt."""

    def __init__(self, bytes_per_second: float, now: float) -> None:
        self.share = 1.0
        self._rate = bytes_per_second
        self._credit = BURST_S * bytes_per_second
        self._credited = now
        self._sending_s = 0.0
        self._spent = 0

    def allows(self, now: float) -> bool:
        elapsed, self._credited = now - self._credited, now
        self._credit = min(self._credit + elapsed * self._rate, BURST_S * self._rate)
        if self._credit < 0:
            return False
        # Time in debt does not count: it says nothing about what the present rates cost.
        self._sending_s += elapsed
        if self._sending_s >= REVIEW_S or self._spent > self._rate:
            self._review()
        return True

    def spend(self, size: int) -> None:
        self._spent += size
        self._credit -= size

    @property
    def affordable(self) -> int:
        """How many slots may be sent now."""
        return max(int(self._credit // RECORD_BYTES), 1)

    def _review(self) -> None:
        room = AIM * self._rate * self._sending_s / max(self._spent, 1)
        # Half of the correction at a time, since a quarter of a second is a noisy sample.
        change = min(max(room**0.5, MOST_FALL), MOST_RISE)
        self.share = min(max(self.share * change, LEAST_SHARE), 1.0)
        self._sending_s, self._spent = 0.0, 0
