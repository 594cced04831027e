"""What a player does with a ball that they have. It depends on their own motion alone."""

import math
from typing import Literal, NamedTuple

from mocap_sports.basketball import gestures
from mocap_sports.basketball.body import CHEST, Past
from mocap_sports.basketball.shot_rule import Stroke
from mocap_sports.game import STEP_S

DROP_AFTER_S = 0.3
"""For which nothing is under the ball. A dribble starts with parted hands too."""
DRIBBLE_EVERY_S = (0.25, 1.4)
"""Real dribbles come every 0.6 to 0.9 s."""


class Move(NamedTuple):
    kind: Literal["dribble", "pass", "drop"]
    stroke: Stroke | None = None


class Handling:
    def __init__(self, side: int = 1) -> None:
        self.side = side
        """The hand that has the ball when they are apart."""
        self.grip: Literal["hold", "carry", "dribble"] | None = None
        """None until the player takes the ball. It waits at their hand, and cannot be dropped."""
        self._unsupported_s = 0.0
        self._since_dribble_s = math.inf

    def update(self, past: Past) -> Move | None:
        self._since_dribble_s += STEP_S
        if self._since_dribble_s > DRIBBLE_EVERY_S[0] and (
            stroke := gestures.dribble(past, self._since_dribble_s)
        ):
            self.side, self.grip = stroke.side, "dribble"
            self._since_dribble_s = self._unsupported_s = 0.0
            return Move("dribble", stroke)
        if self.grip == "hold" and (stroke := gestures.chest_pass(past)):
            self.grip = None
            return Move("pass", stroke)
        self._unsupported_s = 0.0 if self._supports(past) else self._unsupported_s + STEP_S
        if self._unsupported_s > DROP_AFTER_S:
            self.grip = None
            return Move("drop")
        return None

    def _supports(self, past: Past) -> bool:
        arms = past.now.arms
        if self._since_dribble_s < DRIBBLE_EVERY_S[0]:
            return True
        if past.since_hold_s == 0:
            self.grip = "hold"
            return True
        if self.grip == "hold" and not self._unsupported_s:
            # As the hands part, the ball stays with one that is under it, or else well above.
            claims = [arm.height + 2 * arm.upturned for arm in arms]
            if claims[1 - self.side] > claims[self.side] + 0.15:
                self.side = 1 - self.side
        elif self.grip == "dribble":
            # In a crossover, the other hand comes up to meet the ball.
            own, other = (past.push(side)[2] for side in (self.side, 1 - self.side))
            if other > max(own, 0) + 0.4 and arms[1 - self.side].height > arms[self.side].height:
                self.side = 1 - self.side
        elif self.grip is None and arms[1 - self.side].upturned:
            self.side = self.side if arms[self.side].upturned else 1 - self.side
        if arms[self.side].upturned:
            self.grip = "carry"
            return True
        # A hand that the tracker has lost has not let go.
        return (
            self.grip is None
            or not past.now.tracked
            or arms[self.side].height > CHEST
            or self._since_dribble_s < DRIBBLE_EVERY_S[1]
        )
