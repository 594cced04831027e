"""The `sports` node: one game, on the bodies of `skeletons`."""

import math

import numpy as np
from geometry_msgs.msg import Point
from rclpy.node import Node

from mocap_core.errors import MocapError
from mocap_core.frames import BodyFrame, ObjectFrame, Stamper
from mocap_core.ros import qos, state, topics
from mocap_core.ros.events import EventPublisher
from mocap_core.ros.messages import WORLD_FRAME
from mocap_core.ros.node import declare_settings, run_node
from mocap_msgs.msg import Arena, Score
from mocap_sports import catalog, score
from mocap_sports.game import GameEvent
from mocap_sports.match import Match
from mocap_sports.settings import GameSettings, NodeSettings
from mocap_sports.typed_events import TWINS

OBJECTS_HZ = 60


class SportsNode(Node):
    def __init__(self) -> None:
        super().__init__("sports")
        own = declare_settings(self, NodeSettings)
        kind = catalog.find(own.game)
        settings = declare_settings(self, kind.settings)
        self._game, self._state_file = own.game, own.state_file
        self._board = score.Scoreboard()
        if self._state_file:
            self._board = score.Scoreboard(score.load(self._state_file, self._game))
            # A path that cannot be written is refused now, not at the first basket.
            score.save(self._state_file, self._game, self._board.tallies)
        self._match = Match(kind.create(settings, self._board), settings.players)

        self._events = EventPublisher(self)
        self._twins = TWINS[self._game](self) if self._game in TWINS else None
        self._stamper = Stamper(self._game)
        self._publish_objects = state.object_publisher(self, topics.OBJECTS)
        self._scores = self.create_publisher(Score, topics.SCORE, qos.FACT_WRITER)
        self._arenas = self.create_publisher(Arena, topics.ARENA, qos.FACT_WRITER)
        self._arenas.publish(_arena(self._game, settings))
        self._publish_score()
        state.subscribe_skeletons(self, topics.SKELETONS, self._on_frames)
        self.create_timer(1 / OBJECTS_HZ, self._on_timer)

    def _on_frames(self, frames: list[BodyFrame]) -> None:
        now_ns = self.get_clock().now().nanoseconds
        self._report([event for frame in frames for event in self._match.feed(frame, now_ns)])

    def _on_timer(self) -> None:
        self._report(self._match.wait(self.get_clock().now().nanoseconds))
        if objects := self._match.objects():
            ids, kinds, *arrays = zip(*objects, strict=True)
            origin = self._stamper.next(self._match.stamp_ns)
            self._publish_objects(ObjectFrame(origin, ids, kinds, *map(np.array, arrays)))

    def _report(self, events: list[GameEvent]) -> None:
        # Saved first, so that no spectator hears of a basket that a restart would take back.
        if self._board.tallies != self._published:
            self._save_score()
            self._publish_score()
        for event in events:
            twin = self._events.publish(event.kind, event.stamp_ns, event.performer, event.details)
            if self._twins:
                self._twins(event, twin)

    def _save_score(self) -> None:
        try:
            if self._state_file:
                score.save(self._state_file, self._game, self._board.tallies)
        except MocapError as error:
            Node.get_logger(self).warning(str(error), throttle_duration_sec=state.WARNING_PERIOD_S)

    def _publish_score(self) -> None:
        self._published = tallies = dict(self._board.tallies)
        message = Score(
            game=self._game,
            players=list(tallies),
            points=[tally.points for tally in tallies.values()],
            attempts=[tally.attempts for tally in tallies.values()],
        )
        message.header.stamp = self.get_clock().now().to_msg()
        message.header.frame_id = WORLD_FRAME
        self._scores.publish(message)


def _arena(game: str, settings: GameSettings) -> Arena:
    x, y, z = settings.position
    return Arena(game=game, position=Point(x=x, y=y, z=z), yaw=math.radians(settings.yaw))


def main() -> None:
    run_node(SportsNode)
