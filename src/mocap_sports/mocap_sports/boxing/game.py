"""Two boxers, their rounds, and the punches that count."""

import math
from collections.abc import Iterable, Iterator, Mapping

from mocap_core import rig
from mocap_core.errors import MocapError
from mocap_core.frames import NANOSECONDS
from mocap_core.poses import Poses
from mocap_sports.boxing import spawn
from mocap_sports.boxing.bout import OVER, REST, ROUND, Bout
from mocap_sports.boxing.punches import Figure, Fist, Landing, Past
from mocap_sports.boxing.settings import BoxingSettings
from mocap_sports.game import GameEvent, GameObject, GameType, Player, PlayerKey, command, rounded
from mocap_sports.score import WAITING, Phase, Scoreboard
from mocap_sports.swing import Swing

ONE_PUNCH_NS = NANOSECONDS // 4
"""A hand's fastest instant and its landing belong to one punch if they are this close."""
SETTLE_NS = NANOSECONDS // 2
"""The stage moves a boxer within this long of being asked. That jump is no punch."""
RETRIES = 2


class _Boxer:
    def __init__(self, player: Player, speed: float) -> None:
        self.player = player
        self.fists = {side: Fist(side, speed) for side in rig.SIDES}
        self.swings = {side: Swing(f"{side}_hand", speed) for side in rig.SIDES}
        self.thrown_ns = dict.fromkeys(rig.SIDES, -math.inf)
        self.past = Past()
        self.wants_spawning = False
        self.retries = 0
        self.moved_ns = -math.inf

    def see(self, player: Player) -> None:
        if player.fresh:
            self.past.figures.clear()
        self.past.figures.append(Figure.of(player.pose))
        self.player, self.past.stamp_ns = player, player.stamp_ns


class Boxing:
    """The first two to come are the boxers. The clock runs on the first one's poses."""

    def __init__(self, settings: BoxingSettings, score: Scoreboard) -> None:
        self._settings, self._score = settings, score
        self._boxers: dict[PlayerKey, _Boxer] = {}
        self._bout: Bout | None = None
        self._pause()

    def step(self) -> Iterable[GameEvent]:
        return ()

    def see(self, player: Player) -> Iterator[GameEvent]:
        if player.key not in self._boxers:
            if len(self._boxers) == 2 or player.pose.confidence("head") == rig.LOST:
                return
            self._boxers[player.key] = _Boxer(player, self._settings.punch_speed)
            self._score.join(player.name)
        boxer = self._boxers[player.key]
        if player.name != boxer.player.name:
            self._score.rename(boxer.player.name, player.name)
        boxer.see(player)
        if len(self._boxers) == 2:
            if self._bout is None:
                yield from self._begin(player.stamp_ns)
            elif player.key == min(self._boxers):
                yield from self._keep_time(self._bout, player.stamp_ns)
        yield from self._place(boxer)
        yield from self._punches(boxer)

    def leave(self, key: PlayerKey) -> None:
        if boxer := self._boxers.pop(key, None):
            self._score.leave(boxer.player.name)
            self._pause()

    def objects(self, newest: Mapping[PlayerKey, Poses]) -> Iterable[GameObject]:
        return ()

    @command
    def recentre(self, player: Player) -> str:
        if player.key not in self._boxers:
            raise MocapError(f"{player.name} is not in the ring")
        self._boxers[player.key].wants_spawning = True
        return f"{player.name} goes to a spawn point"

    @command
    def reset(self, player: Player) -> str:
        if player.key not in self._boxers:
            return ""
        self._bout, self._score.phase = None, Phase(0, WAITING)
        self._score.remember("bout", None)
        return "the bout starts again"

    def _pause(self) -> None:
        self._bout = None
        if self._score.phase.name != OVER:
            self._score.phase = self._score.phase._replace(name=WAITING, seconds_left=0)

    def _begin(self, stamp_ns: int) -> Iterator[GameEvent]:
        """The same two go on where they stopped, as after a dropout or the node's restart."""
        resumed = None
        match self._score.recall("bout") if self._score.phase.round else None:
            case [names, int(number), str(name), int(seconds)] if names == self._names():
                resumed = Phase(number, name, seconds) if name in (ROUND, REST, OVER) else None
        self._bout = Bout(self._settings, resumed)
        if not resumed:
            self._clear()
        self._spawn()
        yield self._bell(self._bout, stamp_ns)

    def _keep_time(self, bout: Bout, stamp_ns: int) -> Iterator[GameEvent]:
        if not bout.tick():
            self._show(bout)
            return
        if bout.name == ROUND:
            if bout.round == 1:
                self._clear()
            self._spawn()
        yield self._bell(bout, stamp_ns)
        if bout.name == OVER:
            points = {name: self._score.add(name).points for name in self._names()}
            loser, winner = sorted(points, key=points.__getitem__)
            details = {"points": points[winner], "against": points[loser]}
            drawn = points[winner] == points[loser]
            yield GameEvent(stamp_ns, "decision", "" if drawn else winner, details)

    def _bell(self, bout: Bout, stamp_ns: int) -> GameEvent:
        self._show(bout)
        return GameEvent(stamp_ns, "bell", "", {"round": bout.round, "phase": bout.name})

    def _show(self, bout: Bout) -> None:
        if self._score.phase != (phase := bout.phase):
            self._score.phase = phase
            self._score.remember("bout", [self._names(), *phase])

    def _names(self) -> list[str]:
        return sorted(boxer.player.name for boxer in self._boxers.values())

    def _clear(self) -> None:
        self._score.tallies.clear()
        for _, boxer in sorted(self._boxers.items()):
            self._score.join(boxer.player.name)

    def _spawn(self) -> None:
        first, second = (boxer for _, boxer in sorted(self._boxers.items()))
        if not spawn.squared_up(first.player.pose, second.player.pose, self._settings):
            first.wants_spawning = second.wants_spawning = True

    def _place(self, boxer: _Boxer) -> Iterator[GameEvent]:
        player, corner = boxer.player, sorted(self._boxers).index(boxer.player.key)
        if boxer.wants_spawning:
            boxer.wants_spawning, boxer.retries = False, RETRIES
        elif not boxer.retries or abs(player.stamp_ns - boxer.moved_ns) < SETTLE_NS:
            return
        elif spawn.is_askew(player.pose, corner, self._settings):
            boxer.retries -= 1
        else:
            boxer.retries = 0
            return
        boxer.moved_ns = player.stamp_ns
        yield spawn.request(player, corner, self._settings)

    def _punches(self, boxer: _Boxer) -> Iterator[GameEvent]:
        player = boxer.player
        settling = any(
            each.wants_spawning or abs(player.stamp_ns - each.moved_ns) < SETTLE_NS
            for each in self._boxers.values()
        )
        for side, swing in boxer.swings.items():
            if peak := swing.update(player._replace(fresh=True) if settling else player):
                yield from self._throw(boxer, side, peak.stamp_ns, math.hypot(*peak.velocity))
        if settling or not self._fighting:
            return
        (other,) = (each for each in self._boxers.values() if each is not boxer)
        target = other.past.as_seen(player.stamp_ns, self._settings.latency_of(player.name))
        for side, fist in boxer.fists.items():
            if target and (landing := fist.land(boxer.past, *target)):
                yield from self._throw(boxer, side, player.stamp_ns, landing.speed)
                yield self._judge(player, other.player.name, side, landing)

    @property
    def _fighting(self) -> bool:
        return self._bout is not None and self._bout.name == ROUND

    def _throw(
        self, boxer: _Boxer, side: rig.Side, stamp_ns: int, speed: float
    ) -> Iterator[GameEvent]:
        if abs(stamp_ns - boxer.thrown_ns[side]) > ONE_PUNCH_NS:
            boxer.thrown_ns[side], name = stamp_ns, boxer.player.name
            if self._fighting:
                self._score.add(name, attempts=1)
            yield GameEvent(stamp_ns, "punch", name, {"hand": side, "speed": rounded(speed)})

    def _judge(self, player: Player, opponent: str, side: rig.Side, landing: Landing) -> GameEvent:
        details = {
            "opponent": opponent,
            "hand": side,
            "position": rounded(landing.position),
            "speed": rounded(landing.speed),
            "total": self._score.add(player.name, points=int(not landing.blocked)).points,
        }
        kind = "block" if landing.blocked else "hit"
        return GameEvent(player.stamp_ns, kind, player.name, details)


BOXING = GameType(BoxingSettings, Boxing)
