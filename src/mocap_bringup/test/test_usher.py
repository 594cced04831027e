"""The example agent, in a running show."""

import asyncio
import math
import sys
from pathlib import Path

import pytest

from harness.clients import TIMEOUT_S, next_frame
from harness.needs import free_port
from mocap_core import rig
from mocap_core.placement import Placement
from mocap_core.poses import Poses
from mocap_relay.client import Event, Frame, Participant, Presence

pytest.importorskip("rclpy", reason="needs ROS")

ROOT = Path(__file__).parents[3]
USHER = ROOT / "examples/usher.py"


async def test_the_usher_walks_to_a_newcomer_and_answers(processes, tmp_path):
    assert len(USHER.read_text().splitlines()) < 60
    port, show = free_port(), tmp_path / "show.yaml"
    show.write_text(f"venue: {{seats: [[6, 4, 0, 180]]}}\ngateway: {{port: {port}}}")
    processes.mocap("run", show)
    url, frames = f"http://127.0.0.1:{port}", []

    async def usher_says(text):
        async for item in ann:
            if isinstance(item, Frame) and "Usher" in item.names:
                frames.append(item.performers["Usher"])
            elif isinstance(item, Event) and item.details.get("text") == text:
                return item.performer

    async def stand():
        pose = Placement(ann.you.place.position).apply(Poses.t_pose().only(rig.THREE_POINTS))
        while True:
            await ann.send_trackers(pose)
            await asyncio.sleep(1 / 30)

    presence = Presence(name="Ann", place="seat", channel="audience")
    async with Participant(url, presence, patience=60) as ann:
        processes.start(sys.executable, USHER, url)
        await next_frame(ann, lambda frame: "Usher" in frame.audience)
        standing = asyncio.create_task(stand())
        assert await asyncio.wait_for(usher_says("Welcome, Ann!"), TIMEOUT_S) == "Usher"
        await ann.chat("When does it START?")
        await asyncio.wait_for(usher_says("Ann: In a few minutes."), TIMEOUT_S)
        await asyncio.sleep(1)  # Chat overtakes the body
        frames.append((await next_frame(ann)).performers["Usher"])
        standing.cancel()
    gaps = [math.dist(pose.position("head")[:2], (6, 4)) for pose in (frames[0], frames[-1])]
    assert gaps[0] > 3.5 > 2 > gaps[1] > 1
    # It sent no legs, and has walked on a pair.
    strides = [pose.position("left_foot")[1] - pose.position("right_foot")[1] for pose in frames]
    assert min(strides) < -0.15 < 0.15 < max(strides)
