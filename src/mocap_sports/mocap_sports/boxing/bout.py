"""The timekeeper."""

from mocap_sports.boxing.settings import BoxingSettings
from mocap_sports.game import STEP_S
from mocap_sports.score import Phase

ROUND, REST, OVER = "round", "rest", "over"
_STEPS_A_SECOND = round(1 / STEP_S)


class Bout:
    def __init__(self, settings: BoxingSettings, resumed: Phase | None = None) -> None:
        self._settings = settings
        self.round, self.name, seconds = resumed or Phase(1, ROUND, settings.round_seconds)
        self._steps_left = seconds * _STEPS_A_SECOND

    @property
    def phase(self) -> Phase:
        return Phase(self.round, self.name, -(-self._steps_left // _STEPS_A_SECOND))

    def tick(self) -> bool:
        """Takes one step off the clock, and says whether the bell rings."""
        settings = self._settings
        self._steps_left = max(self._steps_left - 1, 0)
        if self._steps_left or (self.name == OVER and not settings.rematch):
            return False
        if self.name != ROUND:
            self.round = 1 if self.name == OVER else self.round + 1
            self.name, seconds = ROUND, settings.round_seconds
        elif self.round < settings.rounds:
            self.name, seconds = REST, settings.rest_seconds
        else:
            self.name, seconds = OVER, settings.rest_seconds if settings.rematch else 0
        self._steps_left = seconds * _STEPS_A_SECOND
        return True
