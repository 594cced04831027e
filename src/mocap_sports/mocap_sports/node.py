"""The `sports` node: one game, on the bodies of `skeletons`."""

import math
from functools import partial

import numpy as np
from geometry_msgs.msg import Point
from rclpy.node import Node

from mocap_core.errors import MocapError
from mocap_core.frames import NANOSECONDS, BodyFrame, ObjectFrame, Stamper
from mocap_core.ros import qos, services, state, topics
from mocap_core.ros.diagnostics import Status, report_each_second
from mocap_core.ros.events import EventPublisher
from mocap_core.ros.messages import WORLD_FRAME
from mocap_core.ros.node import declare_settings, run_node
from mocap_msgs.msg import Arena, Event, Score
from mocap_msgs.srv import ForPerformer
from mocap_sports import catalog
from mocap_sports.desk import Desk
from mocap_sports.game import RECENTRE, GameEvent
from mocap_sports.match import Match
from mocap_sports.score import Scoreboard
from mocap_sports.settings import GameSettings, NodeSettings
from mocap_sports.typed_events import TWINS

DRAW_NS = NANOSECONDS // 60
WATCH_NS = NANOSECONDS // 8
"""Frames drive the game. A timer's call costs more than a frame does, so it only checks this
often that they still come, and takes over when they stop."""


class SportsNode(Node):
    def __init__(self) -> None:
        super().__init__("sports")
        own = declare_settings(self, NodeSettings)
        kind = catalog.find(own.game)
        settings = declare_settings(self, kind.settings)
        self._game, self._state_file = own.game, own.state_file
        self._board = Scoreboard()
        if self._state_file:
            self._board = Scoreboard.load(self._state_file, self._game)
            # A path that cannot be written is refused now, not at the first basket.
            self._board.save(self._state_file, self._game)
        game = kind.create(settings, self._board)
        self._match = Match(game, settings.players)
        self._desk = Desk(game, self._match, self._board)

        self._events = EventPublisher(self)
        self._recentres = self.create_publisher(Event, topics.RECENTRES, qos.EVENTS)
        self._twins = TWINS[self._game](self) if self._game in TWINS else None
        self._stamper = Stamper(self._game)
        self._publish_objects = state.object_publisher(self, topics.OBJECTS)
        self._drawn_ns = 0
        self._scores = self.create_publisher(Score, topics.SCORE, qos.FACT_WRITER)
        self._arenas = self.create_publisher(Arena, topics.ARENA, qos.FACT_WRITER)
        self._arenas.publish(_arena(self._game, settings))
        self._publish_score()
        for name in self._desk.commands:
            serve = partial(services.answer, partial(self._on_command, name))
            self.create_service(ForPerformer, f"~/{name}", serve)
        state.subscribe_skeletons(self, topics.SKELETONS, self._on_frames)
        self._timer = self.create_timer(WATCH_NS / NANOSECONDS, self._on_timer)
        self._trouble = ""
        report_each_second(self, self._status)

    def _status(self) -> Status:
        values = {"scorers": len(self._board.tallies)}
        return not self._trouble, self._trouble or f"playing {self._game}", values

    def _on_frames(self, frames: list[BodyFrame]) -> None:
        now_ns = self.get_clock().now().nanoseconds
        self._report([event for frame in frames for event in self._match.feed(frame, now_ns)])
        # A little early will do, or a 60 Hz source that wavers would be drawn at 30 Hz.
        if not 0 <= now_ns - self._drawn_ns < 0.75 * DRAW_NS:
            self._drawn_ns = now_ns
            self._draw()

    def _on_timer(self) -> None:
        self._report(self._match.wait(self.get_clock().now().nanoseconds))
        drawing = self._match.coasting and self._draw()
        self._timer.timer_period_ns = DRAW_NS if drawing else WATCH_NS

    def _on_command(self, name: str, request: ForPerformer.Request) -> str:
        event = self._desk.do(name, request.performer)
        self._report([event])
        return str(event.details["message"])

    def _draw(self) -> bool:
        if objects := self._match.objects():
            ids, kinds, *arrays = zip(*objects, strict=True)
            origin = self._stamper.next(self._match.stamp_ns)
            self._publish_objects(ObjectFrame(origin, ids, kinds, *map(np.array, arrays)))
        return bool(objects)

    def _report(self, events: list[GameEvent]) -> None:
        # Saved first, so that no spectator hears of a basket that a restart would take back.
        if self._board.snapshot() != self._published:
            self._save_score()
            self._publish_score()
        for event in events:
            twin = self._events.publish(event.kind, event.stamp_ns, event.performer, event.details)
            if event.kind == RECENTRE:
                self._recentres.publish(twin)
            if self._twins:
                self._twins(event, twin)

    def _save_score(self) -> None:
        try:
            if self._state_file:
                self._board.save(self._state_file, self._game)
            self._trouble = ""
        except MocapError as error:
            self._trouble = str(error)
            Node.get_logger(self).warning(str(error), throttle_duration_sec=state.WARNING_PERIOD_S)

    def _publish_score(self) -> None:
        self._published = self._board.snapshot()
        tallies, phase = self._board.tallies, self._board.phase
        message = Score(
            game=self._game,
            players=list(tallies),
            points=[tally.points for tally in tallies.values()],
            attempts=[tally.attempts for tally in tallies.values()],
            round=phase.round,
            phase=phase.name,
            seconds_left=float(phase.seconds_left),
        )
        message.header.stamp = self.get_clock().now().to_msg()
        message.header.frame_id = WORLD_FRAME
        self._scores.publish(message)


def _arena(game: str, settings: GameSettings) -> Arena:
    x, y, z = settings.position
    return Arena(game=game, position=Point(x=x, y=y, z=z), yaw=math.radians(settings.yaw))


def main() -> None:
    run_node(SportsNode)
