"""The example agent, in a running show."""

import asyncio
import math
import sys
from pathlib import Path

import numpy as np
import pytest

from harness.clients import TIMEOUT_S, next_frame
from harness.needs import free_port
from mocap_core import quat, rig
from mocap_core.placement import Placement
from mocap_core.poses import Poses
from mocap_relay.client import Event, Frame, Participant, Presence

pytest.importorskip("rclpy", reason="needs ROS")

ROOT = Path(__file__).parents[3]
USHER = ROOT / "examples/usher.py"


def gap(pose):
    return math.dist(pose.position("head")[:2], (6, 4))


def gaze(pose):
    return quat.rotate(pose.rotation("head"), np.array([1.0, 0, 0]))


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

    async def usher_is(wanted):
        while True:
            frame = await next_frame(ann, lambda frame: "Usher" in frame.names)
            frames.append(frame.performers["Usher"])
            if wanted(frames[-1]):
                return frames[-1]

    async def stand(guest, spot):
        pose = Placement(spot).apply(Poses.t_pose().only(rig.THREE_POINTS))
        while True:
            await guest.send_trackers(pose)
            await asyncio.sleep(1 / 30)

    presence = Presence(name="Ann", place="seat", channel="audience")
    async with Participant(url, presence, patience=60) as ann:
        processes.start(sys.executable, USHER, url)
        await next_frame(ann, lambda frame: "Usher" in frame.audience)
        standing = asyncio.create_task(stand(ann, ann.you.place.position))
        assert await asyncio.wait_for(usher_says("Welcome, Ann!"), TIMEOUT_S) == "Usher"
        await ann.chat("When does it START?")
        await asyncio.wait_for(usher_says("Ann: In a few minutes."), TIMEOUT_S)
        arrived = await usher_is(lambda pose: gap(pose) < 1.5)  # Chat overtakes the body

        # Someone who appears close behind it is turned to.
        behind = (arrived.position("head") - 0.8 * gaze(arrived)) * [1, 1, 0]
        async with Participant(url, Presence(name="Bo", place="spawn", channel="audience")) as bo:
            sneaking = asyncio.create_task(stand(bo, behind))
            await asyncio.wait_for(usher_says("Welcome, Bo!"), TIMEOUT_S)
            turned = await usher_is(lambda pose: gaze(pose) @ gaze(arrived) < -0.9)
            sneaking.cancel()
        standing.cancel()
    for hand, outward in (("left_hand", 1), ("right_hand", -1)):
        assert quat.rotate(arrived.rotation(hand), np.array([0, outward, 0]))[2] < -0.9
    assert gap(frames[0]) > 3.5 > 2 > gap(turned) > 1
    # It sent no legs, and has walked on a pair.
    strides = [pose.position("left_foot")[1] - pose.position("right_foot")[1] for pose in frames]
    assert min(strides) < -0.15 < 0.15 < max(strides)
