"""Bringing boxers from their own rooms into the ring."""

import cmath
import math

from mocap_core import quat
from mocap_core.poses import Poses
from mocap_sports.boxing.settings import BoxingSettings
from mocap_sports.game import RECENTRE, GameEvent, Player, rounded

HALF_RING = 2.45
"""Of a 16-foot ring, inside the ropes."""
CLOSEST = 0.35
"""Two heads nearer than this, in metres, are in different rooms."""
ASKEW = math.radians(10)
FACING = math.cos(math.radians(60))


def request(player: Player, corner: int, settings: BoxingSettings) -> GameEvent:
    """Asks the stage to put the head over a spawn point, looking at the other.

    The stage places the hips and turns the shoulders, which a boxer keeps at an angle.
    """
    pose, facing = player.pose, _facing(corner, settings)
    turn = _direction(facing - _gaze(pose))
    head, hips, left, right = (
        complex(*pose.position(joint)[:2])
        for joint in ("head", "hips", "left_upper_arm", "right_upper_arm")
    )
    spot = complex(*settings.position[:2]) - settings.distance / 2 * _direction(facing)
    place = spot + (hips - head) * turn
    details = {
        "source": player.key[0],
        "id": player.key[1],
        "position": rounded([place.real, place.imag, 0]),
        "yaw": rounded(math.degrees(cmath.phase((right - left) * 1j * turn))),
    }
    return GameEvent(player.stamp_ns, RECENTRE, player.name, details)


def is_askew(pose: Poses, corner: int, settings: BoxingSettings) -> bool:
    """After a move, as when the shoulders turned between the request and the stage's act."""
    return abs(cmath.phase(_direction(_gaze(pose) - _facing(corner, settings)))) > ASKEW


def squared_up(a: Poses, b: Poses, settings: BoxingSettings) -> bool:
    """Whether they already face each other in the ring, as when the show file places them."""
    heads = [complex(*(pose.position("head") - settings.position)[:2]) for pose in (a, b)]
    way = heads[1] - heads[0]
    if max(map(abs, heads)) > HALF_RING or abs(way) < CLOSEST:
        return False
    return all(
        (line / _direction(_gaze(pose))).real > FACING * abs(way)
        for pose, line in ((a, way), (b, -way))
    )


def _facing(corner: int, settings: BoxingSettings) -> float:
    return math.radians(settings.yaw) + math.pi * corner


def _gaze(pose: Poses) -> float:
    return float(quat.yaw(pose.rotation("head")))


def _direction(yaw: float) -> complex:
    return cmath.rect(1, yaw)
