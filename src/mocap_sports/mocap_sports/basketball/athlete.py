"""One player on the court, and the gesture that puts them back on their spot."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from mocap_sports import vectors
from mocap_sports.arena import ArenaFrame
from mocap_sports.basketball import gestures
from mocap_sports.basketball.body import Past, body_of
from mocap_sports.basketball.handling import Handling
from mocap_sports.game import RECENTRE, STEP_S, GameEvent, Player, rounded
from mocap_sports.vectors import Vector

RECENTRE_AFTER_S = 1.0
"""For which the forearms stay crossed above the head."""
ELBOW_ROOM = 1.0
"""Metres between two players who are put on the same spot."""


class Athlete:
    def __init__(self, player: Player, court: ArenaFrame) -> None:
        self._court = court
        self.player = player
        self.past = Past(body_of(player.pose, court))
        self.handling = Handling()
        self.present = True
        self.wants_recentring = False
        self._crossed_s = 0.0

    def follow(self, player: Player) -> None:
        self.player, self.present = player, True
        body = body_of(player.pose, self._court)
        self.past = Past.after(None if player.fresh else self.past, body)
        if player.fresh:
            self.handling = Handling(self.handling.side)
        # Once for each crossing, though being moved breaks the motion in the middle of it.
        before = self._crossed_s
        self._crossed_s = before + STEP_S if gestures.crossed(body) else 0.0
        self.wants_recentring |= before < RECENTRE_AFTER_S <= self._crossed_s

    def event(self, kind: str, **details: Any) -> GameEvent:
        return GameEvent(self.player.stamp_ns, kind, self.player.name, details)

    def in_world(self, point: Vector) -> list[float]:
        """A point of the court, for an event's details."""
        listed: list[float] = rounded(self._court.points_out(np.array(point)))
        return listed

    def recentre(self, spot: tuple[float, float], others: Iterable["Athlete"]) -> GameEvent:
        """Says where the player belongs. Only the stage moves bodies."""
        self.wants_recentring = False
        taken = [other.past.now.hips[:2] for other in others]
        x, y = spot
        while any(math.dist((x, y), place) < 0.6 * ELBOW_ROOM for place in taken):
            y += ELBOW_ROOM
        yaw = vectors.heading(self._court.vectors_out(np.array([-x, -y, 0.0])).tolist())
        source, id = self.player.key
        position = self.in_world((x, y, 0.0))
        return self.event(RECENTRE, source=source, id=id, position=position, yaw=rounded(yaw))
