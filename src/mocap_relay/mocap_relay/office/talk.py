"""Chat and reactions, as events."""

from collections import Counter
from collections.abc import Callable

from mocap_core.frames import new_epoch
from mocap_relay.allowance import Allowance
from mocap_relay.gateway.event_log import BACKSTAGE_STREAM
from mocap_relay.gateway.world import World
from mocap_relay.office.requests import Fields
from mocap_relay.presence import AUDIENCE, BACKSTAGE

AUDIENCE_LINES_PER_SECOND = 10
"""Of the whole audience: each line goes to everyone, and nobody can read more."""
TALLY_S = 0.5
MOST_NAMED = 8


class Talk:
    """`copy` is given the kind, performer and details of all but what is said backstage."""

    def __init__(self, world: World, copy: Callable[[str, str, Fields], None]) -> None:
        self._world, self._copy = world, copy
        self._epoch, self._sequences = new_epoch(), Counter[str]()
        self._lines = Allowance(AUDIENCE_LINES_PER_SECOND, 3 * AUDIENCE_LINES_PER_SECOND)
        self._reactions: dict[str, list[str]] = {}
        self._tallied = 0.0

    def chat(self, name: str, text: str, channel: str, now: float) -> bool:
        """Whether there was room for it."""
        if channel == AUDIENCE and not self._lines.take(now):
            return False
        self._raise("chat", name, {"text": text, "channel": channel}, now, channel == BACKSTAGE)
        return True

    def react(self, name: str, reaction: str, now: float) -> None:
        self._reactions.setdefault(reaction, []).append(name)
        self.tally(now)

    def tally(self, now: float) -> None:
        """Call a few times a second. A thousand who applaud make one event."""
        if not self._reactions or now < self._tallied + TALLY_S:
            return
        reactions, self._reactions, self._tallied = self._reactions, {}, now
        for reaction, names in reactions.items():
            by = [name for name in dict.fromkeys(names) if name not in self._world.scene.secrets]
            details = {"name": reaction, "count": len(names), "by": by[:MOST_NAMED]}
            self._raise("reaction", "", details, now)

    def _raise(
        self, kind: str, performer: str, details: Fields, now: float, backstage: bool = False
    ) -> None:
        stream = f"{BACKSTAGE_STREAM if backstage else 'house#'}{self._epoch}"
        self._sequences[stream] += 1
        numbered = {"stream": stream, "sequence": self._sequences[stream], "time": now}
        event = {**numbered, "kind": kind, "performer": performer, "details": details}
        self._world.add_event(event, now)
        if not backstage:
            self._copy(kind, performer, details)
