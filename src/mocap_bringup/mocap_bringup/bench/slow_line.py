"""A long, narrow line between clients and a server, on loopback."""

import asyncio
import contextlib
import math
import time
from collections.abc import AsyncIterator

SEGMENT_BYTES = 1448
HEADER_BYTES = 52
"""Of IP and TCP, in each segment."""


class Direction:
    """One queue for all connections, with no limit: the worst that a home router does."""

    def __init__(self, delay: float, bytes_per_second: float = math.inf) -> None:
        self.carried = 0
        self._delay, self._rate, self._free_at = delay, bytes_per_second, 0.0

    async def carry(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        in_flight: asyncio.Queue[tuple[float, bytes]] = asyncio.Queue()

        async def take() -> None:
            with contextlib.suppress(ConnectionError):
                while data := await reader.read(SEGMENT_BYTES):
                    in_flight.put_nowait((self._arrival(len(data) + HEADER_BYTES), data))
            in_flight.put_nowait((0, b""))

        async def give() -> None:
            while (item := await in_flight.get())[1]:
                await asyncio.sleep(item[0] - time.monotonic())
                writer.write(item[1])

        try:
            await asyncio.gather(take(), give())
        finally:
            writer.close()

    def _arrival(self, size: int) -> float:
        self.carried += size
        self._free_at = max(self._free_at, time.monotonic()) + size / self._rate
        return self._free_at + self._delay


@contextlib.asynccontextmanager
async def slow_line(port: int, up: Direction, down: Direction) -> AsyncIterator[int]:
    """Gives another TCP port that leads to `port`."""
    connections = set()

    async def connect(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", port)
        connections.add(
            asyncio.gather(up.carry(reader, far_writer), down.carry(far_reader, writer))
        )

    server = await asyncio.start_server(connect, "127.0.0.1", 0)
    try:
        yield server.sockets[0].getsockname()[1]
    finally:
        server.close()
        for connection in connections:
            connection.cancel()
        await asyncio.gather(*connections, return_exceptions=True)
