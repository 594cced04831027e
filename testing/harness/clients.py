"""Waiting on the Python client, with a deadline."""

import asyncio
import time

from mocap_relay.client import Event, Frame

TIMEOUT_S = 30


async def next_frame(client, wanted=lambda frame: True):
    async def find():
        async for item in client:
            if isinstance(item, Frame) and wanted(item):
                return item

    return await asyncio.wait_for(find(), TIMEOUT_S)


async def next_events(client, count):
    async def collect():
        events = []
        while len(events) < count:
            if isinstance(item := await anext(client), Event):
                events.append(item)
        return events

    return await asyncio.wait_for(collect(), TIMEOUT_S)


async def until(condition):
    deadline = time.monotonic() + TIMEOUT_S
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        await asyncio.sleep(0.02)
    return result
