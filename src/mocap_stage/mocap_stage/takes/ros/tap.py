"""One recording: the subscriptions that feed a take, for as long as it lasts."""

import contextlib
import os
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.subscription import Subscription

from mocap_core.errors import MocapError
from mocap_core.ros import fast_lane, qos, topics
from mocap_core.ros.spinning import spinning
from mocap_stage.takes.ros import definitions, world
from mocap_stage.takes.spool import Spool

DISCOVERY_PERIOD_S = 0.25


class Tap:
    """It has a node of its own, so that a service of its owner's never holds up a frame."""

    def __init__(self, owner: Node, folder: Path, extra_topics: Sequence[str] = ()) -> None:
        namespace, resolve = owner.get_namespace(), owner.resolve_topic_name
        self._log = Node.get_logger(owner)
        own = {resolve(topic) for topic in (*world.STATE, *world.EVENTS, *world.FACTS)}
        self._extras: dict[str, Subscription | None] = {
            name: None for name in map(resolve, extra_topics) if name not in own
        }
        self.spool = Spool(folder, namespace.strip("/"), resolve(topics.SKELETONS))
        self._began_ns = time.time_ns()
        self._node = Node(
            f"_take_{os.getpid()}",
            namespace=namespace,
            context=owner.context,
            use_global_arguments=False,
            enable_rosout=False,
            start_parameter_services=False,
        )
        for topic, message_type in world.STATE.items():
            fast_lane.mark(self._subscribe(resolve(topic), message_type, qos.STATE))
        for topic, message_type in world.EVENTS.items():
            self._subscribe_events(resolve(topic), message_type)
        for topic, message_type in world.FACTS.items():
            self._subscribe(resolve(topic), message_type, qos.FACT_READER)
        if self._extras:
            self._node.create_timer(DISCOVERY_PERIOD_S, self._discover)
        self._spinning = contextlib.ExitStack()
        self._spinning.enter_context(spinning(self._node))

    @property
    def unheard(self) -> list[str]:
        """The extra topics that nobody has offered yet."""
        return [name for name, subscription in self._extras.items() if subscription is None]

    def close(self) -> int:
        """Returns the number of messages in the take."""
        try:
            self._spinning.close()
        finally:
            count = self.spool.close()
        return count

    def _subscribe(
        self, name: str, message_type: Any, profile: QoSProfile, type: str = ""
    ) -> Subscription:
        topic = definitions.describe(name, type or definitions.type_name(message_type), profile)

        def drain(first: bytes) -> None:
            for data in (first, *fast_lane.take_waiting(subscription)):
                self.spool.put(topic, data)

        subscription = self._node.create_subscription(
            message_type, name, drain, profile, raw=True, event_callbacks=fast_lane.no_events()
        )
        return subscription

    def _subscribe_events(self, name: str, message_type: Any) -> None:
        """With their history, which has those raised before discovery, but also older ones."""
        topic = definitions.describe(name, definitions.type_name(message_type), qos.EVENTS)

        def keep_if_new(data: bytes, info: Mapping[str, int]) -> None:
            if info["source_timestamp"] >= self._began_ns:
                self.spool.put(topic, data)

        callback: Any = keep_if_new  # rclpy's annotations do not know of the second argument
        self._node.create_subscription(message_type, name, callback, qos.EVENTS, raw=True)

    def _discover(self) -> None:
        for name, subscription in list(self._extras.items()):
            if not (offers := self._node.get_publishers_info_by_topic(name)):
                continue
            profile = _suiting([offer.qos_profile for offer in offers])
            if subscription and _suiting([profile, subscription.qos_profile]) == (
                subscription.qos_profile
            ):
                continue
            try:
                message_type = definitions.message_class(offers[0].topic_type)
            except MocapError as error:
                self._log.warning(f"{name} is not recorded: {error}")
                del self._extras[name]
                continue
            if subscription:  # A publisher has come that offers less than the first ones did
                self._node.destroy_subscription(subscription)
            self._extras[name] = self._subscribe(name, message_type, profile, offers[0].topic_type)


def _suiting(offers: Sequence[QoSProfile]) -> QoSProfile:
    """The most that a subscription can ask of all these publishers."""
    reliable = all(offer.reliability == ReliabilityPolicy.RELIABLE for offer in offers)
    kept = all(offer.durability == DurabilityPolicy.TRANSIENT_LOCAL for offer in offers)
    return QoSProfile(
        depth=qos.STATE.depth,
        reliability=ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT,
        durability=DurabilityPolicy.TRANSIENT_LOCAL if kept else DurabilityPolicy.VOLATILE,
    )
