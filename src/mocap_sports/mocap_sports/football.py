"""Football: each player has a ball at their feet, and one goal to shoot at."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from mocap_core import quat, rig
from mocap_core.arrays import Floats, Z, unit
from mocap_core.poses import Poses
from mocap_core.settings import setting
from mocap_sports.arena import ArenaFrame
from mocap_sports.game import (
    STEP_NS,
    STEP_S,
    GameEvent,
    GameObject,
    GameType,
    Player,
    PlayerKey,
    command,
    rounded,
)
from mocap_sports.physics import Ball, BallType
from mocap_sports.score import Scoreboard
from mocap_sports.settings import GameSettings
from mocap_sports.surfaces import Box, Floor
from mocap_sports.swing import Peak, Swing
from mocap_sports.vectors import Vector

# Sizes are the laws'. The pitch's frame starts in the middle of the goal line, the net toward +x.
BALL = BallType(radius=0.11, mass=0.43, drag=0.25)
POST_Y, BAR_Z, BEAM, NET_X = 3.66, 2.44, 0.12, 2.0


def _box(name: str, restitution: float, low: Vector, high: Vector) -> Box:
    return Box(name=name, low=low, high=high, restitution=restitution, friction=0.5)


GRASS = Floor(name="grass", restitution=0.6, friction=0.6)
GOAL = (
    _box("frame", 0.7, (0, -POST_Y - BEAM, 0), (BEAM, -POST_Y, BAR_Z)),
    _box("frame", 0.7, (0, POST_Y, 0), (BEAM, POST_Y + BEAM, BAR_Z)),
    _box("frame", 0.7, (0, -POST_Y - BEAM, BAR_Z), (BEAM, POST_Y + BEAM, BAR_Z + BEAM)),
    _box("net", 0.05, (NET_X, -POST_Y, 0), (NET_X, POST_Y, BAR_Z)),
)

TOUCH = 1.5
"""The least effort, in metres a second, that moves the ball."""
POWER, LOFT = 1.5, 0.4
"""Estimates: the ball's speed over the ankle's, and the slope that the instep adds."""
HIGHEST_FOOT = 0.6
LEAD, LEASH_S = 0.55, 0.2
"""A dribbled ball is drawn to this many metres ahead of the hips, in about this long."""
AWAY_NS = 360 * STEP_NS


@dataclass(frozen=True, kw_only=True)
class FootballSettings(GameSettings):
    position: tuple[float, float, float] = setting(
        (11.0, 0.0, 0.0), "the middle of the goal line, metres; the default makes 0 a penalty spot"
    )
    # CMU's walkers and runners reach 3.2 to 4.2, and its kickers 8.7 to 9.4.
    kick_speed: float = setting(
        5.5, "the foot's speed past the hips that makes a kick, metres a second", low=2, high=15
    )


@dataclass(eq=False)
class _Striker:
    player: Player
    ball: Ball
    feet: dict[str, Swing]
    rotation: Floats
    turned: Floats
    """Since the ball was last drawn."""
    kick: GameEvent | None = None
    """Set until the ball comes back."""
    away_ns: int = 0
    called: bool = False


class Football:
    def __init__(self, settings: FootballSettings, score: Scoreboard) -> None:
        self._settings, self._score = settings, score
        self._pitch = ArenaFrame(settings.position, settings.yaw)
        self._strikers: dict[PlayerKey, _Striker] = {}

    def see(self, player: Player) -> Iterator[GameEvent]:
        if player.key not in self._strikers:
            feet: dict[str, Swing] = {side: Swing(f"{side}_foot", TOUCH) for side in rig.SIDES}
            ball = Ball(BALL, self._ahead_of(player), np.zeros(3))
            self._strikers[player.key] = _Striker(player, ball, feet, quat.IDENTITY, np.zeros(3))
        striker = self._strikers[player.key]
        striker.player = player
        self._score.join(player.name)
        if player.fresh and not striker.kick:
            self.fetch(player)
        for foot, swing in striker.feet.items():
            peak = swing.update(player)
            if peak and not striker.kick and self._pitch.points_in(peak.position)[2] < HIGHEST_FOOT:
                yield self._strike(striker, foot, peak)

    def step(self) -> Iterator[GameEvent]:
        for _, striker in sorted(self._strikers.items()):
            ball, was_x = striker.ball, striker.ball.position[0]
            ball.advance(STEP_S, (GRASS, *GOAL) if striker.kick else (GRASS,))
            striker.turned = striker.turned + ball.spin * STEP_S
            if striker.kick:
                yield from self._referee(striker, striker.kick, was_x)
            else:
                pull = (self._ahead_of(striker.player) - ball.position) / LEASH_S - ball.velocity
                ball.velocity = ball.velocity + pull * (1, 1, 0) * (2 * STEP_S / LEASH_S)

    def leave(self, key: PlayerKey) -> None:
        self._score.leave(self._strikers.pop(key).player.name)

    def objects(self, newest: Mapping[PlayerKey, Poses]) -> Iterator[GameObject]:
        for key, striker in self._strikers.items():
            position = self._pitch.points_out(striker.ball.position)
            velocity = self._pitch.vectors_out(striker.ball.velocity)
            turn = quat.from_rotvec(self._pitch.vectors_out(striker.turned))
            striker.rotation = turn = unit(quat.multiply(turn, striker.rotation))
            striker.turned = np.zeros(3)
            yield GameObject("/".join(key), "football", 2 * BALL.radius, position, turn, velocity)

    @command
    def fetch(self, player: Player) -> str:
        striker = self._strikers[player.key]
        striker.ball, striker.kick = Ball(BALL, self._ahead_of(player), np.zeros(3)), None
        return f"{player.name} has the ball"

    def _ahead_of(self, player: Player) -> Floats:
        heading = float(quat.yaw(player.pose.rotation("hips")))
        ahead = (LEAD * math.cos(heading), LEAD * math.sin(heading), 0)
        x, y, _ = self._pitch.points_in(player.pose.position("hips") + ahead)
        return np.array([x, y, BALL.radius])

    def _strike(self, striker: _Striker, foot: str, peak: Peak) -> GameEvent:
        name, ball = striker.player.name, striker.ball
        velocity = self._pitch.vectors_in(peak.velocity)
        if peak.effort < self._settings.kick_speed:
            ball.velocity = velocity * (1, 1, 0)
            return GameEvent(peak.stamp_ns, "dribble", name, {"foot": foot})
        speed = np.linalg.norm(velocity)
        ball.velocity, ball.spin = unit(velocity + Z * LOFT * speed) * POWER * speed, np.zeros(3)
        details = {
            "attempt": self._score.add(name, attempts=1).attempts,
            "foot": foot,
            "speed": rounded(POWER * speed),
            "position": rounded(self._pitch.points_out(ball.position)),
            "velocity": rounded(self._pitch.vectors_out(ball.velocity)),
        }
        striker.kick = GameEvent(peak.stamp_ns, "kick", name, details)
        striker.away_ns, striker.called = 0, False
        return striker.kick

    def _referee(self, striker: _Striker, kick: GameEvent, was_x: float) -> Iterator[GameEvent]:
        striker.away_ns += STEP_NS
        x, y, z = striker.ball.position
        # The whole of the ball must cross the whole of the line.
        scored = was_x <= BEAM + BALL.radius < x and abs(y) < POST_Y and z < BAR_Z
        if scored and not striker.called:
            striker.called = True
            total = self._score.add(kick.performer, points=1).points
            details = {"attempt": kick.details["attempt"], "total": total}
            yield GameEvent(kick.stamp_ns + striker.away_ns, "goal", kick.performer, details)
        if striker.away_ns >= AWAY_NS:
            self.fetch(striker.player)


FOOTBALL = GameType(FootballSettings, Football)
