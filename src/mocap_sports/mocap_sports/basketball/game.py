"""The loop: each player has a ball, shoots it, and gets it back."""

import math
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from mocap_core import quat, rig
from mocap_core.arrays import Floats, Z
from mocap_core.frames import NANOSECONDS
from mocap_core.poses import Poses
from mocap_sports.basketball import aim, carry, coaching, court
from mocap_sports.basketball.detector import Detector, Release, RuleDetector
from mocap_sports.basketball.flight import Call, Flight
from mocap_sports.basketball.settings import BasketballSettings
from mocap_sports.game import STEP_S, GameEvent, GameObject, Player, PlayerKey
from mocap_sports.score import Scoreboard

LINGER_S = 0.9
"""How long the ball bounces on after the call, before it comes back."""
RETURN_S = 0.6
RETURN_ARC = 0.5
"""Metres."""
GROUNDED = 0.08
"""A foot with a joint lower than this, in metres, is on the floor."""

_FEET = [rig.index(f"{side}_{joint}") for side in rig.SIDES for joint in ("foot", "toes")]


@dataclass(eq=False)
class _Shot:
    event: GameEvent
    flight: Flight
    spin: Floats
    """At release, in the world frame."""
    seen_s: float = 0.0
    """How much of the shooter's own motion has passed since."""

    @property
    def returned(self) -> float:
        """How far the ball is on its way back, from 0 to 1."""
        call = self.flight.call
        late_s = self.flight.age_s - call.after_s - LINGER_S if call else 0.0
        return min(max(late_s / RETURN_S, 0.0), 1.0)


@dataclass(eq=False)
class _Shooter:
    player: Player
    detector: Detector
    takeoff: Poses
    """The last pose with a foot on the floor, which decides between two points and three."""
    hand: rig.Side = "right"
    """Which one keeps the ball when the hands are apart."""
    velocity: Floats | None = None
    """Of that hand."""
    shot: _Shot | None = None
    """The last one."""
    present: bool = True
    past: deque[Poses] = field(default_factory=lambda: deque(maxlen=120))


class Basketball:
    def __init__(
        self,
        settings: BasketballSettings,
        score: Scoreboard,
        detector: Callable[[], Detector] = RuleDetector,
    ) -> None:
        self._settings = settings
        self._score = score
        self._new_detector = detector
        self._court = court.Court(settings.position, settings.yaw)
        self._shooters: dict[PlayerKey, _Shooter] = {}

    def step(self) -> Iterator[GameEvent]:
        for key, shooter in sorted(self._shooters.items()):
            shot = shooter.shot
            if not shooter.present and (shot is None or shot.returned > 0):
                del self._shooters[key]
            elif shot and shot.returned < 1 and (call := shot.flight.step()):
                yield self._judge(shot, call)

    def see(self, player: Player) -> Iterator[GameEvent]:
        shooter = self._follow(player)
        release = shooter.detector.update(player.pose)
        if release and _may_shoot(shooter):
            yield self._shoot(shooter, release)

    def leave(self, key: PlayerKey) -> None:
        shooter = self._shooters[key]
        shooter.present = False
        self._score.leave(shooter.player.name)

    def objects(self, newest: Mapping[PlayerKey, Poses]) -> Iterator[GameObject]:
        for key, shooter in self._shooters.items():
            if shooter.present or shooter.shot:
                place = self._place_ball(shooter, newest.get(key, shooter.player.pose))
                yield GameObject("/".join(key), "basketball", 2 * court.BALL.radius, *place)

    def _follow(self, player: Player) -> _Shooter:
        shooter, pose = self._shooters.get(player.key), player.pose
        if shooter is None:
            shooter = self._shooters[player.key] = _Shooter(player, self._new_detector(), pose)
        elif player.fresh:
            shooter.detector, shooter.takeoff, shooter.velocity = self._new_detector(), pose, None
        else:
            moved = carry.wrists_of(pose) - carry.wrists_of(shooter.player.pose)
            faster = rig.SIDES[(moved**2).sum(axis=1).argmax()]
            # Only between both hands can the ball change sides without a jump.
            if faster != shooter.hand and carry.two_handed(pose) == 1:
                shooter.hand = faster
            shooter.velocity = moved[rig.SIDES.index(shooter.hand)] / STEP_S
        if player.name != shooter.player.name:
            self._score.leave(shooter.player.name)
        self._score.join(player.name)
        if pose.positions[_FEET, 2].min() < self._settings.position[2] + GROUNDED:
            shooter.takeoff = pose
        if shooter.shot:
            shooter.shot.seen_s += math.inf if player.fresh else STEP_S
        shooter.past.append(pose)
        shooter.player, shooter.present = player, True
        return shooter

    def _shoot(self, shooter: _Shooter, release: Release) -> GameEvent:
        player, settings = shooter.player, self._settings
        shooter.hand = release.hand
        position = carry.carried(player.pose, release.hand)
        ball = aim.launch(
            self._court.points_in(position),
            self._court.vectors_in(release.push),
            settings.gain,
            settings.assist,
        )
        velocity, spin = self._court.vectors_out(ball.velocity), self._court.vectors_out(ball.spin)
        side, landing = rig.SIDES.index(release.hand), coaching.descent(ball)
        dip = [pose.positions.tolist() for pose in shooter.past]
        figures = coaching.of_flight(ball, landing) | {
            "knee_angle": coaching.knee_angle(dip, side),
            "elbow_angle": coaching.elbow_angle(dip[-1], side),
        }
        details = {
            "attempt": self._score.add(player.name, attempts=1).attempts,
            "hand": release.hand,
            "position": _rounded(position),
            "velocity": _rounded(velocity),
            "spin": _rounded(spin),
            "style": "set" if shooter.takeoff is player.pose else "jump",
            **{name: _rounded(figure) for name, figure in figures.items()},
            "landing": _rounded(self._court.points_out(landing.position)),
            "distance": _rounded(np.hypot(*ball.position[:2])),
            "value": court.points_from(self._court.points_in(_stance(shooter))),
            "assist": settings.assist,
        }
        event = GameEvent(player.stamp_ns, "shot", player.name, details)
        shooter.shot = _Shot(event, Flight(ball), spin)
        return event

    def _judge(self, shot: _Shot, call: Call) -> GameEvent:
        name, worth = shot.event.performer, shot.event.details["value"]
        details = {"attempt": shot.event.details["attempt"], "style": call.style}
        if call.scored:
            details |= {"points": worth, "total": self._score.add(name, points=worth).points}
        elif error := shot.flight.error:
            details |= {"long": _rounded(error[0]), "left": _rounded(error[1])}
        stamp_ns = shot.event.stamp_ns + round(call.after_s * NANOSECONDS)
        return GameEvent(stamp_ns, "basket" if call.scored else "miss", name, details)

    def _place_ball(self, shooter: _Shooter, pose: Poses) -> tuple[Floats, Floats, Floats]:
        """Its position, rotation and velocity in the world."""
        shot = shooter.shot
        if shot is None or shot.returned == 1:
            velocity = np.zeros(3) if shooter.velocity is None else shooter.velocity
            return carry.carried(pose, shooter.hand), pose.rotation("upper_chest"), velocity
        ball = shot.flight.ball
        position = self._court.points_out(ball.position)
        velocity = self._court.vectors_out(ball.velocity)
        rotation = quat.from_rotvec(shot.spin * shot.flight.age_s)
        if back := shot.returned:
            # Eased, so that the ball leaves its bounce and reaches the hands without a jolt.
            share, rate = back * back * (3 - 2 * back), 6 * back * (1 - back) / RETURN_S
            way = carry.carried(pose, shooter.hand) - position
            lob = Z * 4 * RETURN_ARC
            position = position + (way + lob * (1 - share)) * share
            velocity = velocity * (1 - share) + (way + lob * (1 - 2 * share)) * rate
            rotation = quat.slerp(rotation, pose.rotation("upper_chest"), share)
        return position, rotation, velocity


def _may_shoot(shooter: _Shooter) -> bool:
    """Once the last shot is called. A pause in the player's frames must not make that sooner."""
    shot = shooter.shot
    return shot is None or (shot.flight.call is not None and shot.seen_s > shot.flight.call.after_s)


def _stance(shooter: _Shooter) -> Floats:
    """(n, 3) where the player stood. Without feet, it is where their hips are."""
    if shooter.player.pose.confidences[_FEET].min() > rig.LOST:
        return shooter.takeoff.positions[_FEET]
    return shooter.player.pose.position("hips")[None]


def _rounded(values: Any) -> Any:
    """As plain floats, to a thousandth."""
    return (np.asarray(values, float).round(3) + 0.0).tolist()
