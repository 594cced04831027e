"""How many messages one connection may send."""

from mocap_relay.allowance import Allowance
from mocap_relay.protocol import Code, Refusal

MESSAGES_PER_SECOND = 400
BURST_S = 3.0
TEXT_COST = 10
"""A text message counts as this many, since it may move the spectator to another cohort."""


class MessageLimit:
    def __init__(self) -> None:
        self._allowance = Allowance(MESSAGES_PER_SECOND, MESSAGES_PER_SECOND * BURST_S)

    def count(self, now: float, cost: int = 1) -> None:
        if not self._allowance.take(now, cost):
            raise Refusal(
                Code.TOO_MANY,
                f"too many messages: at most {MESSAGES_PER_SECOND} a second, "
                f"of which a text message counts as {TEXT_COST}",
            )
