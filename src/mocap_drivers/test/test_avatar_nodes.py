"""The Unity and VMC drivers and the outputs as processes, through real DDS and real sockets."""

import socket

import numpy as np
import pytest
from numpy.testing import assert_allclose

pytest.importorskip("rclpy", reason="needs ROS")
pytest.importorskip("pythonosc")

from pythonosc.osc_packet import OscPacket

from harness.needs import free_port
from harness.processes import wait_for
from mocap_core import quat, rig
from mocap_core.frames import BodyFrame, FaceFrame, HandFrame, Stamper
from mocap_core.motion import Motion
from mocap_core.motion_files import write_motions
from mocap_core.poses import Poses
from mocap_core.ros import state, topics
from mocap_drivers.udp import Listener, Sender

BENT = quat.from_rotvec(np.random.default_rng(0).normal(0, 0.3, (rig.COUNT, 3)))
POSE = Poses.from_rotations(np.array([1, 2, 0.9]), BENT)


@pytest.mark.parametrize(("driver", "options"), [("unity", []), ("vmc", ["--send", "all"])])
def test_a_driver_follows_its_simulator_after_garbage(
    processes, world, probe, tmp_path, driver, options
):
    port, file, bodies, faces = free_port(socket.SOCK_DGRAM), tmp_path / "pose.npz", [], []
    write_motions(file, [Motion("Zoë", np.arange(2.0), Poses.stack([POSE, POSE]))])
    state.subscribe_skeletons(probe, topics.SOURCE_SKELETONS, bodies.extend)
    state.subscribe_faces(probe, topics.SOURCE_FACES, faces.extend)
    node = processes.node("mocap_drivers", driver, world, port=port)
    with Sender("127.0.0.1", port) as sender:
        wait_for(lambda: sender.put(b"garbage") or "are not" in node.output, "a warning")
    processes.mocap("sim", driver, file, "--port", port, "--loop", *options)
    wait_for(lambda: len(bodies) > 5 and (faces or not options), "frames")
    frame = bodies[-1]
    assert (frame.origin.source, frame.names) == (driver, ("vmc" if options else "Zoë",))
    assert_allclose(frame.poses.position("left_toes")[0], POSE.position("left_toes"), atol=1e-4)
    assert quat.angle_between(frame.poses.rotation("left_hand"), POSE.rotation("left_hand")) < 1e-3
    assert "Traceback" not in node.output


@pytest.mark.parametrize(
    ("output", "wanted"),
    [
        ("vmc_out", {"Hips": [-2, 0.9, 1], "Joy": [0.5], "LeftThumbProximal": []}),
        ("vrchat_out", {"/tracking/trackers/1/position": [-2, 0.9, 1]}),
    ],
)
def test_an_output_sends_its_performer(processes, world, probe, output, wanted):
    bodies = state.skeleton_publisher(probe, topics.SKELETONS)
    hands = state.hand_publisher(probe, topics.HANDS)
    faces = state.face_publisher(probe, topics.FACES)
    stamper, got = Stamper("suit"), {}

    def exchange():
        origin, ids = stamper.next(probe.get_clock().now().nanoseconds), ("0", "1")
        bodies(BodyFrame(origin, ids, ("Ada", "Bo"), Poses.stack([Poses.t_pose(), POSE])))
        known = np.ones((2, 2), int)
        hands(HandFrame(origin, ids, quat.identity(2, 2, 15), known * 1.0, known))
        faces(FaceFrame(origin, ids, ("Joy",), np.array([[0], [0.5]])))
        for datagram in receiver.take(0, lambda: 0):
            for _, message in OscPacket(datagram.data).messages:
                values = message.params
                got[values.pop(0) if values and type(values[0]) is str else message.address] = (
                    values
                )
        return got.keys() >= wanted.keys()

    with Listener("127.0.0.1", 0) as receiver:
        port = receiver.getsockname()[1]
        node = processes.node("mocap_drivers", output, world, port=port, performer="Bo")
        wait_for(exchange, "datagrams")
    for key, values in wanted.items():
        assert_allclose(got[key][: len(values)], values, atol=1e-6)
    node.wait_for_output("sending Bo")
    node.terminate()
    assert node.wait(20) == 0
