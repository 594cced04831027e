"""An usher who walks up to each newcomer and answers chat: python examples/usher.py LINK"""

import asyncio
import math
import sys

import numpy as np

from mocap_core import quat, rig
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
        if to_greet:
            x, y = heads[to_greet[0]] - at[:2]
            yaw += 0.15 * (turn := math.remainder(math.atan2(y, x) - yaw, math.tau))
            if math.hypot(x, y) > NEAR:
                at[:2] += SPEED / RATE * np.array([math.cos(yaw), math.sin(yaw)])
                stride += 5.5 / RATE
            elif abs(turn) < 0.1:
                await me.chat(f"Welcome, {to_greet.pop(0)}!")
        pose.position("head")[2] = 1.55 + 0.015 * math.cos(2 * stride)
        for hand, side in (("left_hand", 1), ("right_hand", -1)):  # They hang, and swing
            pose.position(hand)[:] = side * 0.15 * math.sin(stride), side * 0.24, 0.85
            pose.rotation(hand)[:] = quat.from_rotvec(np.array([-side * math.pi / 2, 0, 0]))
        await me.send_trackers(Placement(at, math.degrees(yaw)).apply(pose))
        await asyncio.sleep(1 / RATE)


async def main(link: str) -> None:
    async with Participant(link, Presence(name="Usher", place="spawn", channel="audience")) as me:
        await asyncio.gather(listen(me), walk(me))


asyncio.run(main(sys.argv[1] if sys.argv[1:] else "http://127.0.0.1:3000"))
