"""A publisher that DDS gives up for dead, and that comes back."""

import os
import signal
import sys

import pytest

pytest.importorskip("rclpy", reason="needs ROS")

from harness.clients import until
from harness.needs import free_port
from mocap_relay.client import Client

# The usual lease is 20 s.
SHORT_LEASE = """<profiles xmlns="http://www.eprosima.com">
<participant profile_name="short" is_default_profile="true"><rtps><builtin><discovery_config>
  <leaseDuration><sec>1</sec></leaseDuration>
  <leaseAnnouncement><sec>0</sec><nanosec>200000000</nanosec></leaseAnnouncement>
</discovery_config></builtin></rtps></participant></profiles>"""
GAME = """
import sys, time, rclpy
from mocap_core.ros import qos
from mocap_msgs.msg import Score
rclpy.init()
node = rclpy.create_node("game", namespace=sys.argv[1])
scores = node.create_publisher(Score, "score", qos.FACT_WRITER)
scores.publish(Score(game="golf", players=["Ada"], points=[3], attempts=[2]))
time.sleep(200)
"""


async def test_a_score_is_taken_down_and_stands_again(processes, tmp_path, world):
    port, profile = free_port(), tmp_path / "profile.xml"
    profile.write_text(SHORT_LEASE)
    processes.node("mocap_relay", "relay", world, port=port)
    environment = os.environ | {"FASTRTPS_DEFAULT_PROFILES_FILE": str(profile)}
    game = processes.start(sys.executable, "-c", GAME, world, env=environment)
    async with Client(f"127.0.0.1:{port}", patience=60) as client:
        await until(lambda: client.facts.get("score/golf"))
        game.send_signal(signal.SIGSTOP)
        try:
            await until(lambda: client.facts["score/golf"] is None)
        finally:
            game.send_signal(signal.SIGCONT)
        await until(lambda: client.facts["score/golf"])
        assert client.facts["score/golf"]["points"] == [3]
