"""Drives a game from frames: on their stamps, at a fixed rate, whatever the sources do."""

import math
from collections.abc import Callable, Collection, Iterable

from mocap_core import rig
from mocap_core.frames import NANOSECONDS, BodyFrame, Continuity, Step, is_audience
from mocap_sports.game import STEP_NS, Game, GameEvent, GameObject, Player, PlayerKey
from mocap_sports.track import SILENCE_NS, Track

REORDER_NS = NANOSECONDS // 10
"""How far the game lets one source run ahead while it waits for another."""
GAP_NS = NANOSECONDS // 2
"""Nothing can be said of what a player did between two frames further apart than this."""


class Match:
    """Stamps decide what happens. `now_ns`, the time of arrival, decides only who is live.

    The game's clock follows the live players' stamps, and runs on by itself when there are none.
    A player who is behind it by more than the reorder window loses nothing: the game sees their
    poses as they come, and only their order among the other players' is out.
    """

    def __init__(self, game: Game, players: Collection[str] = ()) -> None:
        self._game = game
        self._names = frozenset(players)
        self._tracks: dict[PlayerKey, Track] = {}
        self._continuity = Continuity()
        self._planned: list[tuple[int, Callable[[], Iterable[GameEvent]]]] = []
        self.stamp_ns = 0
        """The game's clock."""
        self._now_ns = 0
        self._coast_from_ns: int | None = None
        """The time of arrival from which the clock has to run by itself."""

    def feed(self, frame: BodyFrame, now_ns: int) -> list[GameEvent]:
        """Takes a frame, and plays as far as every live player's frames allow."""
        if frame.rig != rig.NAME or (is_audience(frame.origin.source) and not self._names):
            return []
        self._set_now(now_ns)
        events, heard = [], False
        for body, (body_id, name) in enumerate(zip(frame.ids, frame.names, strict=True)):
            if self._names and name not in self._names:
                continue
            key = (frame.origin.source, body_id)
            step = self._continuity.step(key, frame.origin)
            if step is not Step.STALE:
                events += self._record(key, name, frame, body, step)
                self._tracks[key].hear(now_ns)
                heard = True
        if heard:
            events += self._follow()
        return events

    def wait(self, now_ns: int) -> list[GameEvent]:
        """Call this often: it sees players off, and keeps balls flying when all frames stop."""
        self._set_now(now_ns)
        events = []
        if self._coast_from_ns is not None and (due_ns := now_ns - self._coast_from_ns) > 0:
            events += self._see(self._take(math.inf))
            events += self._play_until(self.stamp_ns + min(due_ns, GAP_NS))
            self._coast_from_ns = now_ns - due_ns % STEP_NS
        for key, track in list(self._tracks.items()):
            if now_ns > track.leaves_ns:
                events += self._see(track.waiting)
                del self._tracks[key]
                self._continuity.forget(key)
                self._game.leave(key)
        return events

    @property
    def players(self) -> list[Player]:
        """Those who are here, as the game last saw them."""
        return [track.seen for _, track in sorted(self._tracks.items()) if track.seen]

    @property
    def coasting(self) -> bool:
        """Whether frames have stopped, so that only `wait` moves the game on."""
        return self._coast_from_ns is not None and self._now_ns >= self._coast_from_ns

    def at(self, stamp_ns: int, action: Callable[[], Iterable[GameEvent]]) -> None:
        """Has `action` done after the first step that reaches the stamp, at any frame rate."""
        self._planned.append((stamp_ns, action))
        self._planned.sort(key=lambda planned: planned[0])

    def objects(self) -> list[GameObject]:
        return list(self._game.objects({key: track.pose for key, track in self._tracks.items()}))

    def _record(
        self, key: PlayerKey, name: str, frame: BodyFrame, body: int, step: Step
    ) -> list[GameEvent]:
        stamp_ns, pose = frame.origin.stamp_ns, frame.poses[body]
        track = self._tracks.get(key)
        if track is None:
            self._tracks[key] = Track(key, name, stamp_ns, pose)
        elif step is Step.NEXT and stamp_ns - track.stamp_ns <= GAP_NS:
            track.extend(name, stamp_ns, pose)
        else:
            # What waits from before a rewind would otherwise block the queue.
            overtaken = track.take(math.inf) if stamp_ns < track.stamp_ns else []
            track.restart(name, stamp_ns, pose)
            return self._see(overtaken)
        return []

    def _set_now(self, now_ns: int) -> None:
        if now_ns < self._now_ns:  # Simulated time has been rewound
            for track in self._tracks.values():
                track.hear(now_ns)
            if self._coast_from_ns is not None:
                self._coast_from_ns = now_ns + SILENCE_NS
        self._now_ns = now_ns

    def _follow(self) -> list[GameEvent]:
        live = [track for track in self._tracks.values() if self._now_ns <= track.live_until_ns]
        self._coast_from_ns = max(track.live_until_ns for track in live)
        stamps = [track.stamp_ns for track in live]
        newest_ns = max(stamps)
        if not self.stamp_ns <= newest_ns <= self.stamp_ns + GAP_NS + REORDER_NS:
            # After a rewind, a pause or a seek, the clock is set without any time passing.
            self.stamp_ns = newest_ns
        late = self._see(self._take(self.stamp_ns))
        return late + self._play_until(max(min(stamps), newest_ns - REORDER_NS))

    def _play_until(self, stamp_ns: int) -> list[GameEvent]:
        events: list[GameEvent] = []
        while self.stamp_ns + STEP_NS <= stamp_ns:
            self.stamp_ns += STEP_NS
            events += self._game.step()
            events += self._see(self._take(self.stamp_ns))
            while self._planned and self._planned[0][0] <= self.stamp_ns:
                events += self._planned.pop(0)[1]()
        return events

    def _take(self, until_ns: float) -> list[Player]:
        players = [player for track in self._tracks.values() for player in track.take(until_ns)]
        return sorted(players, key=lambda player: (player.stamp_ns, player.key))

    def _see(self, players: Iterable[Player]) -> list[GameEvent]:
        return [event for player in players for event in self._game.see(player)]
