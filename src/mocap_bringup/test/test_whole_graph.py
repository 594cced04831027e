"""Real motion, from a device's datagrams to a spectator."""

import socket

import numpy as np
import pytest

pytest.importorskip("rclpy", reason="needs ROS")

from harness.needs import free_port
from harness.processes import wait_for
from harness.shows import Watcher
from mocap_core import quat, rig
from mocap_core.motion_files import read_motions


def test_a_clip_sent_as_mvn_reaches_a_spectator_within_a_centimetre(data, processes, tmp_path):
    clip = data / "cmu/bvh/06_14.bvh.xz"  # A dribble and a one-handed shot
    (motion,) = read_motions(clip)
    source = motion.poses
    port, mvn_port = free_port(), free_port(socket.SOCK_DGRAM)
    file = tmp_path / "show.yaml"
    file.write_text(f"sources: [{{type: xsens, port: {mvn_port}}}]\ngateway: {{port: {port}}}")
    processes.mocap("run", file).wait_for_output("The show is at", timeout=60)
    watcher = Watcher(processes, f"http://127.0.0.1:{port}")
    processes.mocap("sim", "xsens", clip, "--port", mvn_port, "--loop", "--seconds", 100)

    def seen():
        return [frame["06_14"] for frame in watcher.frames() if "06_14" in frame]

    wait_for(lambda: len(seen()) >= 240, "a loop's worth of frames", timeout=60)
    bodies = seen()
    positions = np.array([body["positions"] for body in bodies])
    rotations = np.array([body["rotations"] for body in bodies])

    def worst_joint(positions):
        """(frames seen, source frames) in metres."""
        return np.linalg.norm(positions[:, None] - source.positions, axis=-1).max(axis=-1)

    errors = worst_joint(positions)
    matched = errors.argmin(axis=1)
    print(f"worst joint: {1000 * errors.min(axis=1).max():.1f} mm")
    assert errors.min(axis=1).max() < 0.01
    assert np.degrees(quat.angle_between(rotations, source.rotations[matched])).max() < 3
    # All of the clip came, and forward: only a loop goes back.
    assert set((4 * motion.times[matched] / motion.duration).astype(int)) >= {0, 1, 2, 3}
    assert (np.diff(matched) >= 0).mean() > 0.9
    # The clip is lopsided enough that a mirror would have failed.
    other_side = {"left": "right", "right": "left"}
    parts = [joint.partition("_") for joint in rig.JOINTS]
    swapped = [rig.index(other_side.get(side, side) + gap + rest) for side, gap, rest in parts]
    assert worst_joint(positions[:, swapped] * [1, -1, 1]).min() > 0.05
