"""Fitting a cohort's state into a number of bytes a second."""

REVIEW_S = 0.25
BURST_S = 0.5
MAX_DEBT_S = 1.0
# Aiming a little low leaves room for lively movement without reaching the hard stop.
AIM = 0.9
LEAST_SHARE = 1e-4


class Budget:
    """Steers `share`, by which every rate is multiplied, and stops sending while in debt."""

    def __init__(self, bytes_per_second: float, now: float) -> None:
        self.share = 1.0
        self._rate = bytes_per_second
        self._credit = BURST_S * bytes_per_second
        self._credited = self._reviewed = now
        self._spent = 0
        self._was_in_debt = False

    def allows(self, now: float) -> bool:
        earned = (now - self._credited) * self._rate
        self._credit, self._credited = min(self._credit + earned, BURST_S * self._rate), now
        if now - self._reviewed >= REVIEW_S:
            self._review(now)
        self._was_in_debt |= self._credit < 0
        return self._credit >= 0

    def spend(self, size: int) -> None:
        self._spent += size
        # Capped, so that a crowd's first keyframes do not black the stage out for long.
        self._credit = max(self._credit - size, -MAX_DEBT_S * self._rate)

    def _review(self, now: float) -> None:
        room = AIM * self._rate * (now - self._reviewed) / max(self._spent, 1)
        # Half of the correction at a time, since a quarter of a second is a noisy sample.
        change = min(max(room**0.5, 0.5), 0.6 if self._was_in_debt else 1.15)
        self.share = min(max(self.share * change, LEAST_SHARE), 1.0)
        self._reviewed, self._spent, self._was_in_debt = now, 0, False
