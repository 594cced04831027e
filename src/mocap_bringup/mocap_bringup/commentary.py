"""A show's events, in words: `python -m mocap_bringup.commentary URL`.

The demo runs this as a process of its own, because loading the client's compiled codec takes
long enough to hold up a Ctrl-C.
"""

import asyncio
import math
import sys
from collections.abc import Mapping
from typing import Any

from mocap_relay.client import Client, Event, Interest

_WORDS = {
    "shot": "from {distance:.1f} m, at {speed:.1f} m/s and {release_angle:.0f} degrees",
    "basket": "{style}, for {points} points; {total} in all",
    "gesture": "{gesture}",
    "miss": "{style}",
    "hit": "{hand}, at {speed:.1f} m/s; {total} in all",
    "block": "{hand}, by {opponent}",
    "bell": "round {round}, {phase}",
    "decision": "{points} to {against}",
}
_TOO_FREQUENT = ("punch", "dribble")


async def print_events(url: str) -> None:
    few_poses = Interest(rate=1)
    async with Client(url, interest=few_poses, patience=math.inf) as client:
        async for item in client:
            if isinstance(item, Event) and item.kind not in _TOO_FREQUENT:
                print(describe(item.kind, item.performer, item.details), flush=True)


def describe(kind: str, performer: str, details: Mapping[str, Any]) -> str:
    try:
        words = _WORDS[kind].format_map(details)
    except (KeyError, TypeError, ValueError):  # Any node may raise an event
        return f"{kind:7} {performer}"
    return f"{kind:7} {performer}: {words}" if performer else f"{kind:7} {words}"


if __name__ == "__main__":
    asyncio.run(print_events(sys.argv[1]))
