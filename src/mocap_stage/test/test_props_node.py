"""The props node as a process, through real DDS."""

import re
import sys
import time
from pathlib import Path

import pytest

pytest.importorskip("rclpy", reason="needs ROS")

from std_srvs.srv import Trigger

from harness.processes import wait_for
from mocap_core.ros import qos, state, topics
from mocap_core.ros.messages import to_header
from mocap_msgs.msg import Event, PropMove, PropRequest, Props

PAGE = Path(__file__).parents[3] / "docs" / "props.md"
PROPS = ['{"name": "crate", "position": [4, 0, 1]}', '{"name": "lantern", "shape": "sphere"}']


def test_props_are_held_survive_a_crash_and_are_driven(processes, probe, world, tmp_path):
    file, frames, facts, events, hands = tmp_path / "props.json", [], [], [], ["Ann", "Bo"]
    state.subscribe_objects(probe, topics.OBJECTS, frames.extend)
    probe.create_subscription(Props, topics.PROPS, facts.append, qos.FACT_READER)
    probe.create_subscription(Event, topics.EVENTS, events.append, qos.EVENTS)
    requests = probe.create_publisher(PropRequest, topics.PROP_REQUESTS, qos.EVENTS)
    moves = probe.create_publisher(PropMove, topics.PROP_MOVES, qos.STATE)

    def start():
        facts.clear()
        node = processes.node("mocap_stage", "props", world, props=PROPS, state_file=file)
        wait_for(lambda: facts, "the fact", timeout=60)
        return node

    def move():
        for height, person in enumerate(hands[:], start=2):
            message = PropMove(header=to_header(time.time_ns()), person=person, prop="crate")
            message.pose.position.z = float(height)
            moves.publish(message)

    def holders():
        return [prop.holder for prop in facts[-1].props]

    def place(row):
        return frames[-1].positions[row].tolist() if frames else None

    requests.publish(PropRequest(person="Long ago", action="grab", prop="crate"))
    node = start()
    probe.create_timer(0.05, move)
    for person in hands:
        requests.publish(PropRequest(person=person, action="grab", prop="crate"))
    wait_for(lambda: place(0) == [0, 0, 2] and events, "the crate in Ann's hand")
    assert (frames[-1].ids, frames[-1].kinds) == (("crate", "lantern"), ("prop", "prop"))
    assert [(each.kind, each.performer) for each in events] == [("grab", "Ann")]

    wait_for(lambda: file.exists() and "Ann" in file.read_text(), "the state to be saved")
    node.kill()
    node.wait()
    node = start()
    assert [prop.holder for prop in facts[0].props] == ["Ann", ""]
    hands.clear()
    wait_for(lambda: holders() == ["", ""] and events[-1].kind == "release", "the hold to lapse")

    (example,) = re.findall(r"```python\n(.*?)```", PAGE.read_text(), re.DOTALL)
    driver = processes.start(sys.executable, "-c", example, "--ros-args", "-r", f"__ns:=/{world}")
    wait_for(lambda: place(1)[2] == 2.5, "the documented node to lift the lantern", timeout=60)
    driver.end()
    reset = probe.create_client(Trigger, "props/reset")
    assert reset.wait_for_service(60)
    assert reset.call(Trigger.Request(), 60).success
    wait_for(lambda: [place(0), place(1)] == [[4, 0, 1], [0, 0, 1]], "the props to go back")
    node.terminate()
    assert node.wait(30) == 0
