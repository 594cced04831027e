"""A take's voices and chat, as they are replayed."""

import json

from rclpy.node import Node
from rclpy.publisher import Publisher

from mocap_core import skeletons_cdr
from mocap_core.frames import REPLAYED
from mocap_core.ros import messages, qos, topics
from mocap_msgs.msg import Company, Event, Voice
from mocap_stage.takes.ros.facts import Facts, decode
from mocap_stage.takes.run import LATE_NS, Run
from mocap_stage.takes.schedule import Item

_OPEN_CHANNELS = ("", "stage", "audience")


class Speech:
    """Chat takes the name of its writer's replayed body. The relay does that for a voice."""

    def __init__(self, node: Node, facts: Facts) -> None:
        self._node, self._facts = node, facts
        self._names: dict[str, str] = {}
        self._company = node.create_subscription(
            Company, topics.COMPANY, self._on_company, qos.FACT_READER
        )
        self._spoken_ns = self._skip_until_ns = -1

    def begin(self, run: Run) -> None:
        """A run may send a little past the position at which it is paused, and no word twice."""
        resumed = 0 <= self._spoken_ns - run.position_ns <= LATE_NS
        self._spoken_ns = self._skip_until_ns = self._spoken_ns if resumed else -1

    def send_voice(self, publisher: Publisher, item: Item, run: Run) -> None:
        if not (item.frame and run.in_real_time) or item.time_ns <= self._skip_until_ns:
            return
        self._spoken_ns = max(self._spoken_ns, item.time_ns)
        start = skeletons_cdr.encode_origin(
            messages.WORLD_FRAME, run.origin(item, item.frame.origin)
        )
        voice = decode(start + item.data[item.frame.rest :], Voice)
        unseen = self._facts.unseen(item.time_ns) | self._facts.unseen(item.frame.received_ns)
        if voice.speaker not in unseen and voice.channel in _OPEN_CHANNELS:
            publisher.publish(voice)

    def line(self, item: Item) -> Event | None:
        """A line of chat or a reaction, unless it was not for everyone."""
        event: Event = decode(item.data, Event)
        if event.performer in self._facts.unseen(item.time_ns) or not _is_open(event.details):
            return None
        event.performer = self._names.get(event.performer, event.performer)
        return event

    def close(self) -> None:
        self._node.destroy_subscription(self._company)

    def _on_company(self, company: Company) -> None:
        self._names = {
            each.given_name: each.name
            for each in company.performers
            if each.source.startswith(REPLAYED) and each.state != "lost"
        }


def _is_open(details: str) -> bool:
    try:
        return json.loads(details or "{}").get("channel", "") in _OPEN_CHANNELS
    except (ValueError, AttributeError, RecursionError):
        return False
