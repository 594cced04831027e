"""An usher who walks up to each newcomer and answers chat: python examples/usher.py LINK"""

import asyncio
import math
import sys

import numpy as np

from mocap_core import rig
from mocap_core.placement import Placement
from mocap_core.poses import Poses
from mocap_relay.client import Event, Frame, Participant, Presence

RATE, SPEED, NEAR = 30, 1.0, 1.3  # Hz, metres a second, metres
ANSWERS = {"seat": "Any seat that you like.", "start": "In a few minutes.", "thank": "A pleasure."}
heads: dict[str, np.ndarray] = {}  # Where each of the audience stands
to_greet: list[str] = []


async def listen(me: Participant) -> None:
    async for item in me:
        if isinstance(item, Frame):
            here = item.audience - {me.you.name}
            to_greet[:] = [name for name in to_greet if name in here] + list(here - heads.keys())
            heads.clear()
            heads.update({name: item.performers[name].position("head")[:2] for name in here})
        elif isinstance(item, Event) and item.kind == "chat" and item.performer != me.you.name:
            said = item.details["text"].lower()
            for answer in [answer for word, answer in ANSWERS.items() if word in said][:1]:
                await me.chat(f"{item.performer}: {answer}")


async def walk(me: Participant) -> None:
    """Sends only a head and hands. The body node finds the legs."""
    pose = Poses.t_pose().only(rig.THREE_POINTS)
    at, yaw, stride = np.array(me.you.place.position if me.you.place else (0.0, 0, 0)), 0.0, 0.0
    while True:
        way = heads[to_greet[0]] - at[:2] if to_greet else np.zeros(2)
        if to_greet and math.hypot(*way) < NEAR:
            await me.chat(f"Welcome, {to_greet.pop(0)}!")
        elif to_greet:
            yaw += 0.2 * math.remainder(math.atan2(way[1], way[0]) - yaw, math.tau)
            at[:2] += SPEED / RATE * np.array([math.cos(yaw), math.sin(yaw)])
            stride += 5.5 / RATE
        swing = 0.15 * math.sin(stride)
        pose.position("head")[2] = 1.55 + 0.015 * math.cos(2 * stride)
        pose.position("left_hand")[:] = swing, 0.24, 0.85
        pose.position("right_hand")[:] = -swing, -0.24, 0.85
        await me.send_trackers(Placement(at, math.degrees(yaw)).apply(pose))
        await asyncio.sleep(1 / RATE)


async def main(link: str) -> None:
    async with Participant(link, Presence(name="Usher", place="spawn", channel="audience")) as me:
        await asyncio.gather(listen(me), walk(me))


asyncio.run(main(sys.argv[1] if sys.argv[1:] else "http://127.0.0.1:3000"))
