"""Publishing the scores, arenas and props that stood at a replay's position."""

import copy
import time
from typing import Any

from rclpy.node import Node
from rclpy.publisher import Publisher

from mocap_core.frames import NANOSECONDS
from mocap_core.ros import messages, qos, topics
from mocap_msgs.msg import Props, Score
from mocap_stage.props.settings import NOBODY
from mocap_stage.takes.ros import surroundings
from mocap_stage.takes.ros.facts import Facts, Key
from mocap_stage.takes.run import Run

_LOOK_S = 0.5
"""How often to look whether a props node has come or gone."""
_PROPS: Key = topics.PROPS, ""


class Standing:
    def __init__(self, node: Node, facts: Facts) -> None:
        self._node, self._facts = node, facts
        self.props_are_live = False
        """Whether a props node runs here. That fact is then its own."""
        self._look_due_s = 0.0
        self._writers: dict[Key, Publisher] = {}
        self._since_ns: dict[Key, int] = {}
        self._props_shown: Props | None = None

    def begin(self) -> None:
        self._look_for_props()
        self._since_ns.clear()

    def update(self, run: Run) -> None:
        self._update_props(run)
        for key, since_ns, recorded in self._facts.of_games(run.position_ns):
            if self._since_ns.get(key) == since_ns:
                continue
            self._since_ns[key], fact = since_ns, copy.deepcopy(recorded)
            if isinstance(fact, Score):
                passed_s = max(run.position_ns - since_ns, 0) / NANOSECONDS
                fact.seconds_left = max(fact.seconds_left - passed_s, 0.0)
                fact.header.stamp = messages.to_time(run.stamp(run.position_ns))
            self._publish(key, fact)

    def close(self) -> None:
        for writer in self._writers.values():
            self._node.destroy_publisher(writer)

    def _publish(self, key: Key, fact: Any) -> None:
        if key not in self._writers:
            self._writers[key] = self._node.create_publisher(type(fact), key[0], qos.FACT_WRITER)
        self._writers[key].publish(fact)

    def _look_for_props(self) -> None:
        self.props_are_live = surroundings.props_are_live(self._node)
        self._look_due_s = time.monotonic() + _LOOK_S

    def _update_props(self, run: Run) -> None:
        if not (fact := self._facts.props(run.position_ns)):
            return
        if time.monotonic() >= self._look_due_s:
            self._look_for_props()
        if self.props_are_live:
            if writer := self._writers.pop(_PROPS, None):
                self._node.destroy_publisher(writer)
            self._props_shown = None
        elif fact is not self._props_shown:
            self._props_shown, shown = fact, copy.deepcopy(fact)
            for prop in shown.props:  # Nothing would answer a grab
                prop.holder, prop.held_by = "", NOBODY
            self._publish(_PROPS, shown)
