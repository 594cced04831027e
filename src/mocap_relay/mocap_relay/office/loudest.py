"""Choosing the few voices of the audience that are passed on."""

from dataclasses import dataclass

SMOOTHING = 0.15
"""Of the way to each packet's level: a cough takes nobody's turn, and a pause loses none."""
SILENT_AFTER_S = 0.3
LEAST_TURN_S = 0.5
MARGIN_DB = 4.0


@dataclass(slots=True)
class _Voice:
    level: float
    """Decibels below full scale."""
    heard: float


class Loudest:
    def __init__(self, most: int) -> None:
        self._most = most
        self._voices: dict[str, _Voice] = {}
        self._turns: dict[str, float] = {}
        """When each of the chosen began."""

    def passes(self, name: str, level: int, now: float) -> bool:
        voice, recent = self._voices.get(name), now - SILENT_AFTER_S
        if voice is None or voice.heard < recent:
            voice = self._voices[name] = _Voice(level, now)
        voice.level += SMOOTHING * (level - voice.level)
        voice.heard = now
        if name in self._turns:
            return True
        if len(self._turns) >= self._most:
            weakest = max(self._turns, key=lambda other: self._faintness(other, now))
            if self._faintness(weakest, now) <= voice.level + MARGIN_DB:
                return False
            louder = (v.level < voice.level and v.heard > recent for v in self._voices.values())
            if sum(louder) >= self._most:
                return False
            del self._turns[weakest]
        self._turns[name] = now
        return True

    def forget_silent(self, now: float) -> None:
        self._voices = {n: v for n, v in self._voices.items() if v.heard > now - SILENT_AFTER_S}
        self._turns = {name: at for name, at in self._turns.items() if name in self._voices}

    def _faintness(self, name: str, now: float) -> float:
        voice = self._voices[name]
        if voice.heard < now - SILENT_AFTER_S:
            return float("inf")
        return voice.level if now > self._turns[name] + LEAST_TURN_S else 0.0
