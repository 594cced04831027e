"""From a release to a ball in the air and its `shot` event, and from the call to the score."""

import math

import numpy as np

from mocap_core import rig
from mocap_core.frames import NANOSECONDS
from mocap_sports.arena import ArenaFrame
from mocap_sports.basketball import aim, calibration, coaching, court
from mocap_sports.basketball.aim import Throw
from mocap_sports.basketball.athlete import Athlete
from mocap_sports.basketball.flight import Call, Flight
from mocap_sports.basketball.settings import BasketballSettings
from mocap_sports.basketball.shot_rule import Release
from mocap_sports.game import GameEvent, rounded
from mocap_sports.physics import Ball
from mocap_sports.score import Scoreboard

FREE_THROWS = 5
"""For a calibration that is asked for in a show that has none."""
_MEMORY = "calibrations"


def finish_calibrating(score: Scoreboard) -> None:
    """From the free throws so far, when there will be no more. One alone is too few."""
    book = calibration.Book.from_saved(score.recall(_MEMORY))
    for name, throws in book.free_throws.items():
        if len(throws) > 1:
            book.calibrations[name] = calibration.fit(throws)
    book.free_throws.clear()
    score.remember(_MEMORY, book.saved())


class Shooting:
    def __init__(self, settings: BasketballSettings, score: Scoreboard, frame: ArenaFrame) -> None:
        self._settings, self._score, self._court = settings, score, frame
        self._book = calibration.Book.from_saved(score.recall(_MEMORY))
        self._needed = max(settings.calibrate or FREE_THROWS, 2)

    def calibrate(self, name: str) -> int:
        """Starts afresh, and returns the number of free throws that it takes."""
        self._book.free_throws[name] = []
        self._score.remember(_MEMORY, self._book.saved())
        return self._needed

    def shoot(self, athlete: Athlete, release: Release) -> tuple[Ball, list[GameEvent]]:
        """The first event is the `shot`."""
        name, past, side = athlete.player.name, athlete.past, release.stroke.side
        own = throw = aim.throw_of(past, release, self._settings.gain)
        calibrated = name in self._book.calibrations and release.style != "layup"
        if calibrated:
            throw = self._book.calibrations[name].apply(own)
        ball = aim.launch(throw, self._settings.assist)
        landing = coaching.descent(ball)
        figures = coaching.of_flight(ball, landing) | coaching.of_body(past, side)
        figures["distance"] = math.hypot(*ball.position[:2])
        # Without feet, a player stands where their hips are.
        stance = past.takeoff.feet if past.now.feet else []
        shot = athlete.event(
            "shot",
            attempt=self._score.add(name, attempts=1).attempts,
            hand=rig.SIDES[side],
            style=release.style,
            value=court.points_from(np.array(stance or [past.now.hips])),
            position=athlete.in_world(throw.position),
            velocity=rounded(self._court.vectors_out(ball.velocity)),
            spin=rounded(self._court.vectors_out(ball.spin)),
            landing=athlete.in_world(landing.position.tolist()),
            **{key: rounded(figure) for key, figure in figures.items()},
            assist=self._settings.assist,
            calibrated=calibrated,
        )
        counts = release.style != "layup" and calibration.is_free_throw(own)
        return ball, [shot, *(self._learn(athlete, own) if counts else ())]

    def judge(self, shot: GameEvent, flight: Flight, call: Call) -> GameEvent:
        name, value = shot.performer, shot.details["value"]
        details = {"attempt": shot.details["attempt"], "style": call.style}
        if call.scored:
            details |= {"points": value, "total": self._score.add(name, points=value).points}
        elif flight.error:
            details |= {"long": rounded(flight.error[0]), "left": rounded(flight.error[1])}
        stamp_ns = shot.stamp_ns + round(call.after_s * NANOSECONDS)
        return GameEvent(stamp_ns, "basket" if call.scored else "miss", name, details)

    def _learn(self, athlete: Athlete, throw: Throw) -> list[GameEvent]:
        name, book = athlete.player.name, self._book
        if self._settings.calibrate and name not in book.calibrations:
            book.free_throws.setdefault(name, [])
        if name not in book.free_throws:
            return []
        book.free_throws[name].append(throw)
        found = None
        if len(book.free_throws[name]) >= self._needed:
            found = book.calibrations[name] = calibration.fit(book.free_throws.pop(name))
        self._score.remember(_MEMORY, book.saved())
        if found is None:
            return []
        figures = found._replace(gain=found.gain * self._settings.gain)._asdict()
        return [athlete.event("calibrated", **{k: rounded(v) for k, v in figures.items()})]
