"""A take's events, and the typed messages that share their ids, as they are replayed."""

from collections.abc import Callable
from functools import partial
from typing import Any

from rclpy.node import Node
from rclpy.publisher import Publisher

from mocap_core.frames import NANOSECONDS, new_epoch
from mocap_core.ros import messages
from mocap_msgs.msg import Event, EventId
from mocap_stage.takes.ros.facts import Facts, decode
from mocap_stage.takes.run import Run
from mocap_stage.takes.schedule import Item

_STAGES_OWN = ("join", "leave", "rename")
"""The stage raises these again for the replayed bodies."""
_REMEMBERED_IDS = 4096

_Id = tuple[str, int, int]


class Events:
    """They get the replayer's own ids, or a gateway would drop a second pass as repeats."""

    def __init__(self, node: Node, facts: Facts, twins_wait: bool) -> None:
        """With `twins_wait`, a typed message is held until its event has been given an id."""
        self._origin, self._facts = node.get_fully_qualified_name(), facts
        self._twins_wait = twins_wait
        self._epoch, self._sequence = new_epoch(), 0
        self._ids: dict[_Id, EventId] = {}
        self._early_twins: dict[_Id, Callable[[], None]] = {}

    def begin(self) -> None:
        self._ids.clear()
        self._early_twins.clear()

    def send(self, publisher: Publisher, item: Item, run: Run) -> None:
        event, unseen = decode(item.data, Event), self._facts.unseen(item.time_ns)
        if event.kind not in _STAGES_OWN and event.performer not in unseen:
            self.raise_again(publisher, event, item, run)

    def raise_again(self, publisher: Publisher, event: Event, item: Item, run: Run) -> None:
        self._sequence += 1
        recorded = _id(event.id)
        event.id = EventId(origin=self._origin, epoch=self._epoch, sequence=self._sequence)
        _remember(self._ids, recorded, event.id)
        publisher.publish(_restamped(event, item, run))
        if send_twin := self._early_twins.pop(recorded, None):
            send_twin()

    def send_twin(self, publisher: Publisher, item: Item, run: Run) -> None:
        twin = decode(item.data, publisher.msg_type)
        if self._twins_wait and _id(twin.id) not in self._ids:
            send = partial(self.send_twin, publisher, item, run)
            _remember(self._early_twins, _id(twin.id), send)
            return
        for field in ("id", "shot"):
            if recorded := getattr(twin, field, None):
                setattr(twin, field, self._ids.get(_id(recorded), recorded))
        publisher.publish(_restamped(twin, item, run))


def _restamped(event: Any, item: Item, run: Run) -> Any:
    happened_ns = messages.from_time(event.header.stamp)
    on_the_takes_clock = abs(item.time_ns - happened_ns) < 2 * NANOSECONDS
    stamp_ns = run.stamp(happened_ns if on_the_takes_clock else item.time_ns)
    event.header.stamp = messages.to_time(stamp_ns)
    return event


def _id(id: EventId) -> _Id:
    return id.origin, id.epoch, id.sequence


def _remember(memory: dict[_Id, Any], key: _Id, value: object) -> None:
    memory[key] = value
    if len(memory) > _REMEMBERED_IDS:
        del memory[next(iter(memory))]
