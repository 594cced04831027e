"""One ball, and who has it: from hand to hand, to the ring, and back."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from mocap_core import rig
from mocap_sports import vectors
from mocap_sports.basketball import aim, court
from mocap_sports.basketball.athlete import Athlete
from mocap_sports.basketball.ball import RETURN_S, GameBall
from mocap_sports.basketball.body import Arm, Body
from mocap_sports.basketball.detector import Detector
from mocap_sports.basketball.flight import Call
from mocap_sports.basketball.handling import Handling, Move
from mocap_sports.basketball.shooting import Shooting
from mocap_sports.game import STEP_S, GameEvent, rounded
from mocap_sports.physics import Ball
from mocap_sports.vectors import Vector

LINGER_S = 0.9
"""How long the ball bounces on after a call, a pass or a drop, before it comes back."""
CONTESTED_S = 3.0
"""The same, when there are others to go for it."""
OWN_CATCH_S = 0.5
"""Nobody catches a ball sooner than this after letting go of it."""
SAFE_S = 0.7
"""Nor is one stolen sooner than this after it was won."""
CATCH_REACH = 0.3
STEAL_REACH = 0.2
"""Metres from a palm to the ball's centre. Depth is hard to judge, so a catch is generous."""
STEAL_SPEED = 1.0
"""Metres a second: a hand has to go for the ball."""


class Possession:
    """`others` are the players who share this ball with its owner.

    When there are none, what the owner may do depends on how much of their own motion has passed,
    not on the game's clock, so neither a pause in their frames nor a late source changes an event.
    """

    def __init__(self, owner: Athlete, shooting: Shooting, detector: Detector) -> None:
        self._shooting, self._detector = shooting, detector
        self.owner = owner
        """Who has the ball, or last had it."""
        self.ball = GameBall()
        self._gone: GameEvent | None = None
        """The shot, pass or drop by which it left them."""
        self._call: Call | None = None
        self._seen_s = math.inf
        """Of the owner's own motion, since they won the ball or let it go."""

    @property
    def in_flight(self) -> bool:
        """Whether a shot is still to be watched."""
        return self.ball.state == "free" and self.ball.flight is not None

    @property
    def _just_dropped(self) -> bool:
        """A dribble may start with a drop, so the ball is still the player's for a moment."""
        return self._gone is not None and self._gone.kind == "drop" and self._seen_s < LINGER_S

    def step(self, others: Sequence[Athlete]) -> Iterator[GameEvent]:
        ball, owner = self.ball, self.owner
        if (call := ball.step(owner.past, owner.handling.side)) and self._gone and ball.flight:
            self._call = call
            yield self._shooting.judge(self._gone, ball.flight, call)
        if others and not (owner.present or self.in_flight):
            yield self._inbound(others[0])
        elif others and ball.state != "free":
            self._gone = self._call = None  # It came back before they joined
        elif ball.state == "free":
            scored, loose_s = self._scored, ball.age_s - self._call_s()
            if not others and loose_s > LINGER_S:
                ball.come_back()
            elif others and loose_s > (LINGER_S if scored else CONTESTED_S):
                yield self._inbound(self._next(others) if scored else self._nearest(others))

    def see(self, athlete: Athlete, others: Sequence[Athlete]) -> Iterator[GameEvent]:
        if athlete is self.owner:
            self._seen_s += math.inf if athlete.player.fresh else STEP_S
        if self.ball.state == "free" and (others or self.in_flight) and self._catches(athlete):
            yield from self._catch(athlete)
        elif athlete is not self.owner:
            if self._steals(athlete):
                yield self._win(athlete, "steal")
        elif not (self._gone and others) or self._just_dropped:
            yield from self._play(others)

    def _play(self, others: Sequence[Athlete]) -> Iterator[GameEvent]:
        """A lone player need not wait for the ball to arrive: they cannot see it as they shoot."""
        owner, gone = self.owner, self._gone.kind if self._gone else None
        waited_s = self._seen_s - self._call_s() if self._call or gone != "shot" else -1.0
        if waited_s < (OWN_CATCH_S if gone == "pass" else 0):
            return
        if release := self._detector(owner.past):
            body, events = self._shooting.shoot(owner, release)
            owner.handling = Handling(release.stroke.side)
            self._let_go(body, events[0])
            yield from events
        elif gone in (None, "drop") or waited_s > LINGER_S + RETURN_S:
            if move := owner.handling.update(owner.past):
                yield self._make(move, others)
            elif gone and owner.handling.grip:
                self._gone = self._call = None
                self.ball.come_back()

    def _make(self, move: Move, others: Sequence[Athlete]) -> GameEvent:
        owner, past = self.owner, self.owner.past
        position, hand = self.ball.position(past.now), rig.SIDES[owner.handling.side]
        if move.stroke is None:
            falling = Ball(court.BALL, np.array(position), np.array(past.travel()))
            return self._let_go(falling, owner.event("drop", hand=hand))
        if move.kind == "dribble":
            self._gone = self._call = None
            self.ball.dribble(past, move.stroke.push)
            return owner.event("dribble", hand=hand, speed=rounded(-move.stroke.push[2]))
        body = aim.passed(position, move.stroke.push, (_target(each.past.now) for each in others))
        speed = rounded(math.hypot(*body.velocity))
        return self._let_go(
            body, owner.event("pass", position=owner.in_world(position), speed=speed)
        )

    def _let_go(self, body: Ball, event: GameEvent) -> GameEvent:
        self.ball.let_go(body, shot=event.kind == "shot")
        self._gone, self._call, self._seen_s = event, None, 0.0
        return event

    def _call_s(self) -> float:
        """From the release to when the ball was there for the taking."""
        if self._call:
            return self._call.after_s
        return math.inf if self._gone and self._gone.kind == "shot" else 0.0

    def _catches(self, athlete: Athlete) -> bool:
        body, flight = athlete.past.now, self.ball.flight
        position = self.ball.position(body)
        if math.dist(position, body.hips) > 2 * body.size or self._scored:
            return False
        if athlete is self.owner and self.ball.age_s < OWN_CATCH_S:
            return False
        # A shot is nobody's until it is coming down, too low to score.
        if flight and not flight.call and not _falls_short(flight.ball):
            return False
        offered = [arm.hand for arm in body.arms if arm.tracked and _is_out(body, arm)]
        return any(math.dist(hand, position) < CATCH_REACH for hand in offered)

    @property
    def _scored(self) -> bool:
        return self._call is not None and self._call.scored

    def _catch(self, athlete: Athlete) -> Iterator[GameEvent]:
        flight, shot, position = self.ball.flight, self._gone, self.ball.position(athlete.past.now)
        if flight and shot and not flight.call:
            # The rest of its fall says what it touched.
            while not (call := flight.step()):
                pass
            yield self._shooting.judge(shot, flight, Call(False, self.ball.age_s, call.style))
        yield self._win(athlete, "rebound" if flight else "catch", position)

    def _steals(self, thief: Athlete) -> bool:
        """A ball that is held in both hands is safe."""
        if self._gone or self._seen_s < SAFE_S or self.owner.past.now.holding:
            return False
        body = thief.past.now
        if math.dist(body.hips, self.owner.past.now.hips) > 2.5:
            return False
        position = self.ball.position(self.owner.past.now)
        return any(
            arm.tracked
            and math.dist(arm.hand, position) < STEAL_REACH
            and math.hypot(*thief.past.push(side)) > STEAL_SPEED * body.size
            for side, arm in enumerate(body.arms)
        )

    def _win(self, winner: Athlete, kind: str, position: Vector | None = None) -> GameEvent:
        position = position or self.ball.position(self.owner.past.now)
        body, loser = winner.past.now, self.owner.player.name
        side = min((1, 0), key=lambda side: math.dist(body.arms[side].hand, position))
        self._hand_to(winner, side)
        self.ball.take(position, body, side)
        return winner.event(kind, hand=rig.SIDES[side], **{"from": loser})

    def _inbound(self, receiver: Athlete) -> GameEvent:
        if self.ball.state != "free":
            position = np.array(self.ball.position(self.owner.past.now))
            self.ball.let_go(Ball(court.BALL, position, np.zeros(3)))
        self._hand_to(receiver, receiver.handling.side)
        self.ball.come_back()
        return receiver.event("inbound")

    def _hand_to(self, athlete: Athlete, side: int) -> None:
        self.owner, athlete.handling = athlete, Handling(side)
        self._gone, self._call, self._seen_s = None, None, 0.0

    def _next(self, others: Sequence[Athlete]) -> Athlete:
        """In turn."""
        return min(
            others, key=lambda each: (each.player.key < self.owner.player.key, each.player.key)
        )

    def _nearest(self, others: Sequence[Athlete]) -> Athlete:
        position = self.ball.position(self.owner.past.now)
        present = [self.owner, *others] if self.owner.present else others
        return min(present, key=lambda each: math.dist(each.past.now.hips, position))


def _target(body: Body) -> Vector:
    """Where a player takes a pass: in front of the chest."""
    return vectors.add(body.joints[rig.index("chest")], body.facing, 0.3 * body.size)


def _is_out(body: Body, arm: Arm) -> bool:
    """A hand that hangs at the side catches nothing."""
    return body.holding or arm.height > -0.85 or body.hips[2] < 0.7 * body.size


def _falls_short(ball: Ball) -> bool:
    return bool(ball.velocity[2] < 0 and ball.position[2] < court.RING_HEIGHT - ball.type.radius)
