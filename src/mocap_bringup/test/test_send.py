"""`mocap send`: devices far from the show."""

import asyncio
import signal
import socket
import sys
import time

import numpy as np
import pytest
from numpy.testing import assert_allclose

from harness.clients import next_frame
from harness.delay import delayed
from harness.gateway import LiveGateway
from harness.needs import free_port
from harness.processes import wait_for
from mocap_core.placement import Placement
from mocap_core.poses import Poses
from mocap_drivers.udp import Sender
from mocap_drivers.xsens.simulator import encode_name, encode_pose
from mocap_relay import tokens
from mocap_relay.client import Client

FAR_AWAY_PC = """
import sys, time
sys.modules["rclpy"] = None
ahead = float(sys.argv.pop(1))
for name in ("time", "monotonic", "perf_counter"):
    seconds, nanoseconds = getattr(time, name), getattr(time, name + "_ns")
    setattr(time, name, lambda clock=seconds: clock() + ahead)
    setattr(time, name + "_ns", lambda clock=nanoseconds: clock() + round(ahead * 1e9))
from mocap_bringup.cli import main
sys.exit(main())
"""
"""It has no ROS, and its clocks are some seconds ahead."""


def send(processes, *arguments, ahead=0):
    return processes.start(sys.executable, "-c", FAR_AWAY_PC, ahead, "send", *arguments)


async def walk_in_step(suits):
    """Each suit's "Actor" walks along x at 1 m/s, so that a lag shows as a distance."""
    began = time.monotonic()
    while True:
        seconds = time.monotonic() - began
        pose = Placement((seconds, 0, 0)).apply(Poses.t_pose())
        for suit, ahead in suits:
            for data in (
                encode_name(0, "Actor"),
                *encode_pose(0, int(240 * (seconds + ahead)), pose),
            ):
                suit.put(data)
        await asyncio.sleep(1 / 60)


async def lags_between_two(url, frames):
    """Seconds by which one trails the other: as shown, and by the capture times that they carry."""
    shown, stamped = [], []
    async with Client(url, patience=60) as client:
        while len(shown) < frames:
            frame = await next_frame(client, lambda frame: len(frame.names) == 2)
            walked = frame.poses.position("hips")[:, 0]
            shown.append(np.ptp(walked))
            stamped.append(np.ptp(frame.times - walked))
    return set(frame.names), np.median(shown), np.median(stamped)


@pytest.mark.parametrize("playout_delay", [0.25, 0])
async def test_a_playout_delay_keeps_distant_namesakes_in_step(processes, world, playout_delay):
    port, near, far = free_port(), free_port(socket.SOCK_DGRAM), free_port(socket.SOCK_DGRAM)
    processes.node("mocap_stage", "stage", world)
    relay = processes.node("mocap_relay", "relay", world, port=port, playout_delay=playout_delay)
    relay.wait_for_output("serving", timeout=60)
    async with delayed(port, 0.04) as near_way, delayed(port, 0.15) as far_way:
        send(processes, "xsens", f"127.0.0.1:{near_way}", "--port", near)
        send(processes, "xsens", f"127.0.0.1:{far_way}", "--port", far, ahead=5)
        with Sender("127.0.0.1", near) as one, Sender("127.0.0.1", far) as other:
            walking = asyncio.create_task(walk_in_step([(one, 0), (other, 5)]))
            names, shown, stamped = await lags_between_two(f"127.0.0.1:{port}", 180)
            walking.cancel()
    print(f"{1000 * shown:.1f} ms apart as shown, {1000 * stamped:.1f} ms by their stamps")
    assert names == {"Actor", "Actor 2"}
    assert stamped < 0.04
    assert shown < 0.04 if playout_delay else shown > 0.08


def test_it_waits_for_the_gateway_sends_a_body_for_each_token_and_reconnects(processes, tmp_path):
    gateway = LiveGateway(secret_file=tmp_path / "show.secret")
    tokens.read_secret(gateway.settings.secret_file, create=True)
    port, invitations = free_port(socket.SOCK_DGRAM), []
    for name in ("Zoë", "Ada"):
        invitations += ["--token", gateway.token("performer", name)]
    sender = send(processes, "xsens", gateway.url, *invitations, "--port", port, "--yaw", 90)
    sender.wait_for_output("waiting for the gateway")

    def both_arrive():
        sample = round(240 * time.monotonic())
        for character in range(3):
            pose = Placement((character, 0, 0)).apply(Poses.t_pose())
            suits.put(*encode_pose(character, sample, pose))
        places = {name: body.pose.position("hips") for _, name, body in gateway.own_bodies[:]}
        return len(places) == 2 and places

    with gateway, Sender("127.0.0.1", port) as suits:
        places = wait_for(both_arrive, "two performers")
        assert_allclose([places["Zoë"], places["Ada"]], [[0, 0, 0.95], [0, 1, 0.95]], atol=1e-5)
        assert "each body needs a --token of its own" in sender.output
        gateway.drop_connections()
        gateway.call(gateway.own_bodies.clear)
        wait_for(both_arrive, "their return")
    sender.send_signal(signal.SIGINT)
    assert sender.wait(10) == 0
    assert "Traceback" not in sender.output


def test_trackers_go_up_with_their_height_and_a_spectators_link_is_refused(processes, tmp_path):
    with LiveGateway(secret_file=tmp_path / "show.secret") as gateway:
        link = f"{gateway.url}/#token="
        send(processes, "scripted", link + gateway.token("performer", "Ada"), "--height", 1.925)
        refused = send(processes, "scripted", link + gateway.token("spectator"))
        _, name, body = wait_for(lambda: gateway.own_bodies, "trackers")[0]
        assert (name, body.whole, body.pose.confidences.sum()) == ("Ada", False, 3)
        assert body.height == pytest.approx(1.58 * 1.1)
        assert refused.wait(30) == 2
        assert "ask for a performer's" in refused.output


def test_a_recording_too_fast_for_the_gateway_is_thinned_out_and_ends(processes, tmp_path):
    columns = ",".join(f"head_{field}" for field in ("x", "y", "z", "qx", "qy", "qz", "qw"))
    rows = [f"{row / 1000},0,1.6,0,0,0,0,1" for row in range(4000)]
    (tmp_path / "fast.csv").write_text("\n".join([f"t,{columns}", *rows]))
    with LiveGateway() as gateway:
        sender = send(processes, "headset", gateway.url, "--file", tmp_path / "fast.csv")
        assert sender.wait(60) == 0
        times = [body.time for _, _, body in gateway.own_bodies]
    assert np.median(np.diff(times)) == pytest.approx(0.004, abs=0.0003)
    assert "fast.csv has ended" in sender.output


def test_imus_are_named_on_the_command_line(processes, tmp_path):
    ports = [f"{joint}={tmp_path / joint}" for joint in ("hips", "head")]
    with LiveGateway() as gateway:
        sender = send(processes, "imu", gateway.url, "--sensors", *ports, "--forward", "hips=-z")
        sender.wait_for_output(f"head: cannot open {tmp_path / 'head'}", timeout=60)
        sender.send_signal(signal.SIGINT)
        assert sender.wait(10) == 0
