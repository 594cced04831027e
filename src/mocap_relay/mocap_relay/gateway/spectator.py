"""One connected client, as a world sees it."""

import math
from collections.abc import Callable

from mocap_relay.codec.layout import nothing_held
from mocap_relay.gateway import sight
from mocap_relay.gateway.budget import Budget
from mocap_relay.gateway.packets import Packet
from mocap_relay.interest import Interest
from mocap_relay.protocol import to_ticks

WINDOW = to_ticks(0.4)
"""How long state may go unacknowledged before a spectator is skipped."""
WINDOW_BEYOND_ROUND_TRIP = to_ticks(0.25)
MAX_WINDOW = to_ticks(2.0)
NEVER = 1 << 62


class Spectator:
    """Times are in ticks. With a `json_precision` it gets Unity's JSON, and nothing else."""

    def __init__(
        self,
        send: Callable[[Packet], None],
        interest: Interest,
        json_precision: int | None = None,
        rank: int = 0,
    ) -> None:
        self.rank = rank
        self.backstage = rank == sight.LINK
        """Whether it is sent the chat there."""
        self.send = send
        self.interest = interest
        self.json_precision = json_precision
        self.held = nothing_held(0)
        """What it holds while it is in no cohort."""
        self.budget: Budget | None = None
        """That of its last cohort, so that neither a move nor a stall gets it a fresh one."""
        self.deadline = NEVER
        """It has fallen behind if this passes; `NEVER` while nothing awaits acknowledgement."""
        self._last_sent = self._acknowledged = 0
        self._round_trip = math.inf
        self._window = WINDOW

    @property
    def sight(self) -> int:
        """Its rank as far as seeing goes: the edges see what operators do."""
        return min(self.rank, sight.RANKS[-1])

    def send_state(self, packet: Packet, time: int) -> None:
        self._last_sent = time
        if self.deadline == NEVER:
            self.deadline = time + self._window
        self.send(packet)

    def acknowledge(self, time: int, now: int) -> None:
        if not self._acknowledged < time <= self._last_sent:
            return  # Old news, or a message that it cannot have had
        self._acknowledged = time
        if now - time < self._round_trip and self._round_trip > WINDOW - WINDOW_BEYOND_ROUND_TRIP:
            # A long line holds more in flight without anything being queued.
            self._round_trip = now - time
            self._window = min(max(WINDOW, now - time + WINDOW_BEYOND_ROUND_TRIP), MAX_WINDOW)
        self.deadline = NEVER if time == self._last_sent else time + self._window
