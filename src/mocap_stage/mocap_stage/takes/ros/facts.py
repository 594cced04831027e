"""The standing facts of a take, at any position in it."""

import bisect
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from rclpy.serialization import deserialize_message

from mocap_core.errors import MocapError
from mocap_core.ros import topics
from mocap_core.takes import Take
from mocap_stage.takes.ros import definitions, world

Key = tuple[str, str]
"""The topic, and the game if it has a writer for each."""


def decode(data: bytes, message_type: Any) -> Any:
    try:
        return deserialize_message(data, message_type)
    except (RuntimeError, ValueError):
        raise MocapError(f"a {message_type.__name__} that cannot be read is left out") from None


class Facts:
    """They change seldom, so they are all read at once, and a seek needs no search of the disk."""

    def __init__(self, take: Take) -> None:
        self._history: dict[Key, list[tuple[int, Any]]] = defaultdict(list)
        recorded = {
            take.topic(topic): topic
            for topic, message_type in world.FACTS.items()
            if take.types.get(take.topic(topic)) == definitions.type_name(message_type)
        }
        for entry in take.read(recorded):
            topic = recorded[entry.topic]
            try:
                message = decode(entry.data, world.FACTS[topic])
            except MocapError as error:
                take.warn(str(error))
            else:
                self._history[topic, getattr(message, "game", "")].append((entry.time_ns, message))

    def of_games(self, time_ns: int) -> Iterator[tuple[Key, int, Any]]:
        """Each with the time since which it has stood."""
        for key in self._history:
            if key[0] in world.GAME_FACTS:
                yield key, *self._at(key, time_ns)

    def props(self, time_ns: int) -> Any:
        """None if the take has none."""
        key = topics.PROPS, ""
        return self._at(key, time_ns)[1] if key in self._history else None

    def unseen(self, time_ns: int) -> set[str]:
        """The roles that the audience was not allowed to see."""
        if (topics.CAST, "") not in self._history:
            return set()
        _, cast = self._at((topics.CAST, ""), time_ns)
        return {role.name for role in cast.roles if role.seen_by not in ("", "everyone")}

    def _at(self, key: Key, time_ns: int) -> tuple[int, Any]:
        # The first was true before it reached the recorder.
        history = self._history[key]
        return history[max(bisect.bisect(history, time_ns, key=lambda each: each[0]) - 1, 0)]
