"""A long way between a client and a server, on loopback."""

import asyncio
import contextlib
import time


@contextlib.asynccontextmanager
async def delayed(port, seconds):
    """Gives another TCP port that leads to `port`, `seconds` later in each direction."""
    connections = set()

    async def carry(reader, writer):
        in_flight = asyncio.Queue()

        async def take():
            with contextlib.suppress(ConnectionError):
                while data := await reader.read(65536):
                    in_flight.put_nowait((time.monotonic() + seconds, data))
            in_flight.put_nowait((0, b""))

        async def give():
            while (item := await in_flight.get())[1]:
                await asyncio.sleep(item[0] - time.monotonic())
                writer.write(item[1])

        try:
            await asyncio.gather(take(), give())
        finally:
            writer.close()

    async def connect(reader, writer):
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", port)
        connections.add(asyncio.gather(carry(reader, far_writer), carry(far_reader, writer)))

    server = await asyncio.start_server(connect, "127.0.0.1", 0)
    try:
        yield server.sockets[0].getsockname()[1]
    finally:
        server.close()
        for connection in connections:
            connection.cancel()
        await asyncio.gather(*connections, return_exceptions=True)
