"""Basketball: each player practises with a ball of their own, or all play with one."""

from collections.abc import Iterator, Mapping

import numpy as np

from mocap_core.poses import Poses
from mocap_sports.arena import ArenaFrame
from mocap_sports.basketball import court, network
from mocap_sports.basketball.athlete import Athlete
from mocap_sports.basketball.body import body_of
from mocap_sports.basketball.detector import Detector
from mocap_sports.basketball.possession import Possession
from mocap_sports.basketball.settings import BasketballSettings
from mocap_sports.basketball.shooting import Shooting
from mocap_sports.game import GameEvent, GameObject, Player, PlayerKey, command
from mocap_sports.score import Scoreboard

SHARED_BALL = "ball"
"""Its id. A player's own ball has their source and id."""


class Basketball:
    def __init__(self, settings: BasketballSettings, score: Scoreboard) -> None:
        self._settings, self._score = settings, score
        self._shared = settings.ball == "shared"
        self._court = ArenaFrame(settings.position, settings.yaw)
        model = None if settings.detector == "rule" else network.load(settings.model)
        self._detector = Detector(model, rule=settings.detector != "network")
        self._shooting = Shooting(settings, score, self._court)
        self._athletes: dict[PlayerKey, Athlete] = {}
        self._balls: dict[str, Possession] = {}

    def step(self) -> Iterator[GameEvent]:
        for id, possession in sorted(self._balls.items()):
            others = self._others(possession.owner)
            if possession.owner.present or possession.in_flight or others:
                yield from possession.step(others)
            else:
                del self._balls[id]
        for key in [key for key, athlete in self._athletes.items() if not athlete.present]:
            ball = self._balls.get(self._ball_id(key))
            if ball is None or ball.owner is not self._athletes[key]:
                del self._athletes[key]

    def see(self, player: Player) -> Iterator[GameEvent]:
        athlete = self._athletes.get(player.key)
        if athlete is None:
            athlete = self._athletes[player.key] = Athlete(player, self._court)
        else:
            if player.name != athlete.player.name:
                self._score.leave(athlete.player.name)
            athlete.follow(player)
        self._score.join(player.name)
        id = self._ball_id(player.key)
        if id not in self._balls:
            self._balls[id] = Possession(athlete, self._shooting, self._detector)
        possession = self._balls[id]
        yield from possession.see(athlete, self._others(possession.owner))
        if athlete.wants_recentring:
            others = (each for each in self._athletes.values() if each is not athlete)
            yield athlete.recentre(self._settings.spot, others)

    def leave(self, key: PlayerKey) -> None:
        athlete = self._athletes[key]
        athlete.present = False
        self._score.leave(athlete.player.name)

    def objects(self, newest: Mapping[PlayerKey, Poses]) -> Iterator[GameObject]:
        for id, possession in self._balls.items():
            owner, ball = possession.owner, possession.ball
            if not (owner.present or possession.in_flight or self._shared):
                continue
            pose = newest.get(owner.player.key) if ball.state != "free" else None
            body = owner.past.now if pose is None else body_of(pose, self._court)
            position = self._court.points_out(np.array(ball.position(body)))
            velocity = self._court.vectors_out(np.array(ball.velocity(owner.past)))
            size = 2 * court.BALL.radius
            yield GameObject(id, "basketball", size, position, ball.rotation(), velocity)

    @command
    def calibrate(self, player: Player) -> str:
        return f"{player.name}: take {self._shooting.calibrate(player.name)} free throws"

    @command
    def recentre(self, player: Player) -> str:
        self._athletes[player.key].wants_recentring = True
        return f"{player.name} goes to the spot"

    def _ball_id(self, key: PlayerKey) -> str:
        return SHARED_BALL if self._shared else "/".join(key)

    def _others(self, owner: Athlete) -> list[Athlete]:
        """Those who play with this player's ball."""
        if not self._shared:
            return []
        athletes = (self._athletes[key] for key in sorted(self._athletes))
        return [each for each in athletes if each.present and each is not owner]
