"""Fitting a cohort's state into a number of bytes a second.

The rate is worked out from the size of the crowd and of a record. Steering it by what was spent
would be simpler, but swings: at low rates a change shows only seconds later.
"""

BURST_S = 0.5
# Aiming a little low leaves room for lively movement without running out of credit.
AIM = 0.9
USUAL_RECORD_BYTES = 40.0
LARGE_RECORD_BYTES = 100.0
"""A keyframe alone in its message. One with bones is larger, but comes only once."""
SIZE_HALF_LIFE_S = 0.5


class Budget:
    def __init__(self, bytes_per_second: float, now: float) -> None:
        self._rate = bytes_per_second
        self._credit = BURST_S * bytes_per_second
        self._credited = now
        self._record_bytes = USUAL_RECORD_BYTES

    @property
    def records_per_second(self) -> float:
        return AIM * self._rate / self._record_bytes

    def affordable(self, now: float) -> int:
        """How many records may be sent now: none while in debt."""
        earned, self._credited = (now - self._credited) * self._rate, now
        self._credit = min(self._credit + earned, BURST_S * self._rate)
        return 0 if self._credit < 0 else max(int(self._credit / LARGE_RECORD_BYTES), 1)

    def spend(self, size: int, records: int) -> None:
        self._credit -= size
        kept = 0.5 ** (records / self.records_per_second / SIZE_HALF_LIFE_S)
        each = min(size / records, LARGE_RECORD_BYTES)
        self._record_bytes = each + (self._record_bytes - each) * kept
