import contextlib
import os
import socket
import subprocess
import sys

from mocap_core.ros_domain import private_domain, take_early_seat

FOUND_BY_ROS = 32
MEET = """
import signal, sys, time
from rclpy.node import Node
from mocap_core.ros.node import init

signal.alarm(120)
init()
node = Node(sys.argv[1])
while sys.argv[2] not in node.get_node_names():
    time.sleep(0.05)
"""


def test_two_nodes_meet_after_more_than_ros_looks_for():
    variables = private_domain()
    domain = variables["ROS_DOMAIN_ID"]
    environment = {k: v for k, v in os.environ.items() if "PROFILES_FILE" not in k} | variables
    with contextlib.ExitStack() as stack:
        # All that earlier nodes hold: their seats, and their two ports each.
        seats = [take_early_seat(domain) for _ in range(FOUND_BY_ROS)]
        assert (seats[0], seats[-1]) == (True, False)
        for number in range(2 * FOUND_BY_ROS):
            port = stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))
            port.bind(("127.0.0.1", 7410 + 250 * int(domain) + number))
        stayer = subprocess.Popen([sys.executable, "-c", MEET, "first", "nobody"], env=environment)
        stack.callback(stayer.wait)
        stack.callback(stayer.kill)
        seeker = [sys.executable, "-c", MEET, "second", "first"]
        subprocess.run(seeker, env=environment, timeout=60, check=True)
