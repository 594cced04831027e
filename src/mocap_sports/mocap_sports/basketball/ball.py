"""Where a ball is: in the hand, on a dribble, free, or on its way back. In the court's frame."""

import math
from typing import Literal, TypeAlias

import numpy as np

from mocap_core import quat
from mocap_core.arrays import Floats
from mocap_sports import vectors
from mocap_sports.basketball import carry, court
from mocap_sports.basketball.body import Body, Past
from mocap_sports.basketball.flight import Call, Flight
from mocap_sports.game import STEP_S
from mocap_sports.physics import Ball
from mocap_sports.vectors import UP, ZERO, Vector

State: TypeAlias = Literal["in hand", "dribbled", "free", "returning"]

RETURN_S = 0.6
RETURN_ARC = 0.1
"""Its height, as a share of the way."""
DRIBBLE_BOOST = 2.0
"""Metres a second that the fingers add to a dribble's push, which then comes back to the hand."""
STEERING = 7.0
"""Per second. A mime cannot feel where the ball is, so a dribble drifts to under their hand."""
_SETTLING = 0.5 ** (STEP_S / 0.04)
"""What a step leaves of the gap between a ball that was just taken and the hand."""


class GameBall:
    """It moves on the game's clock, and never jumps unless it is shot before it is back."""

    def __init__(self) -> None:
        self.state: State = "in hand"
        self.age_s = 0.0
        """In this state."""
        self.flight: Flight | None = None
        """If it is free after a shot."""
        self._side = 1
        self._body = Ball(court.BALL, np.zeros(3), np.zeros(3))
        self._offset = ZERO
        self._turned = quat.identity()
        self._spin: Floats = np.zeros(3)

    def let_go(self, body: Ball, shot: bool = False) -> None:
        self._become("free", body.spin)
        self._body, self.flight = body, Flight(body) if shot else None

    def dribble(self, past: Past, push: Vector) -> None:
        position = self.position(past.now)
        if self.state in ("free", "returning") and math.dist(position, past.now.hips) > 1.5:
            self.come_back()
            return
        self._become("dribbled")
        down = np.array([0, 0, push[2] - DRIBBLE_BOOST])
        self._body = Ball(court.BALL, np.array(position), down)

    def come_back(self) -> None:
        if self.state == "free":
            self._become("returning", self._spin)

    def take(self, position: Vector, holder: Body, side: int) -> None:
        """From `position`, where it is now, it settles into the hand."""
        self._become("in hand")
        self._side, self._offset = side, vectors.between(carry.carried(holder, side), position)

    def step(self, past: Past, side: int) -> Call | None:
        """`past` is that of whoever has the ball or last had it, and `side` their hand."""
        self.age_s += STEP_S
        if self.state == "in hand":
            if side != self._side:
                self.take(self.position(past.now), past.now, side)
            self._offset = vectors.add(ZERO, self._offset, _SETTLING)
            return None
        self._side = side
        if self.state == "dribbled":
            self._bounce(past)
        elif self.state == "returning" and self.age_s >= RETURN_S:
            self.take(self.position(past.now), past.now, side)
        elif self.flight:
            return self.flight.step()
        else:
            self._body.advance(STEP_S, court.SURFACES)
        return None

    def position(self, holder: Body) -> Vector:
        if self.state == "in hand":
            return vectors.add(carry.carried(holder, self._side), self._offset)
        position: Vector = self._body.position.tolist()
        if self.state != "returning":
            return position
        # Eased, so that the ball leaves its bounce and reaches the hands without a jolt.
        hand, time = carry.carried(holder, self._side), min(self.age_s / RETURN_S, 1)
        share = time * time * (3 - 2 * time)
        lob = 4 * share * (1 - share) * RETURN_ARC * math.dist(position, hand)
        return vectors.add(vectors.mix(position, hand, share), UP, lob)

    def velocity(self, past: Past) -> Vector:
        if self.state == "in hand":
            before, after = (past[ago].arms[self._side].wrist for ago in (1, 0))
            return vectors.between(before, after, 1 / STEP_S)
        velocity: Vector = self._body.velocity.tolist()
        if self.state != "returning":
            return velocity
        time, hand = min(self.age_s / RETURN_S, 1), past.now.arms[self._side].hand
        way = vectors.between(self._body.position.tolist(), hand, 6 * time * (1 - time) / RETURN_S)
        return vectors.add(way, velocity, 1 - time)

    def rotation(self) -> Floats:
        if self.state in ("in hand", "dribbled"):
            return self._turned
        return quat.multiply(quat.from_rotvec(self._spin * self.age_s), self._turned)

    def _become(self, state: State, spin: Floats | None = None) -> None:
        self._turned, self._spin = self.rotation(), np.zeros(3) if spin is None else spin
        self.state, self.age_s = state, 0.0
        self.flight = self.flight if state == "returning" else None

    def _bounce(self, past: Past) -> None:
        ball, hand = self._body, carry.carried(past.now, self._side)
        position, rising = ball.position.tolist(), float(ball.velocity[2])
        x, y, _ = vectors.add(past.travel(), vectors.between(position, hand), STEERING)
        ball.velocity = np.array([x, y, rising])
        ball.advance(STEP_S, (court.FLOOR,))
        if rising >= 0 and (ball.position[2] >= hand[2] or ball.velocity[2] <= 0):
            self.take(ball.position.tolist(), past.now, self._side)
