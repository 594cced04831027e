"""An operator's calls that await their results."""

import asyncio
import itertools
from collections.abc import Awaitable, Callable
from typing import Any

from mocap_core.errors import MocapError
from mocap_relay.protocol import field

Message = dict[str, Any]


class Calls:
    """None is ever sent twice: a cue that fired once must not fire again after a reconnection."""

    def __init__(self) -> None:
        self._ids = itertools.count(1)
        self._waiting: dict[int, asyncio.Future[Message]] = {}

    async def make(
        self, send: Callable[[Message], Awaitable[None]], service: str, request: Message
    ) -> Message:
        id = next(self._ids)
        answer = self._waiting[id] = asyncio.get_running_loop().create_future()
        try:
            await send({"type": "call", "id": id, "service": service, "request": request})
            result = await answer
        finally:
            del self._waiting[id]
        if not result.get("success"):
            raise MocapError(str(result.get("message") or f"{service} failed"))
        return {key: value for key, value in result.items() if key not in ("type", "id")}

    def on_result(self, message: Message) -> None:
        answer = self._waiting.get(field(message, "id", int, 0))
        if answer and not answer.done():
            answer.set_result(message)

    def abandon(self) -> None:
        for id in self._waiting:
            self.on_result({"id": id, "message": "the connection ended before the answer came"})
