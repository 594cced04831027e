"""The launch files and `ros2 run`, under ROS's own tools."""

import os
import shutil
import signal
import socket

import pytest

pytest.importorskip("rclpy", reason="needs ROS")
pytest.importorskip("launch_ros", reason="needs ROS's launch, which the wheels lack")

from harness.needs import free_port
from harness.processes import wait_for
from harness.shows import Watcher, children, is_running, node_process
from mocap_bringup.graph import nodes_of
from mocap_bringup.show import load_show

pytestmark = pytest.mark.skipif(not shutil.which("ros2"), reason="needs the ros2 command")


def watch(processes, port):
    def listening():
        with socket.socket() as client:
            return client.connect_ex(("127.0.0.1", port)) == 0

    wait_for(listening, "the gateway", timeout=60)
    return Watcher(processes, f"http://127.0.0.1:{port}")


def assert_ctrl_c_ends(process):
    nodes = children(process)
    os.killpg(process.pid, signal.SIGINT)
    assert process.wait(10) == 0
    assert not any(map(is_running, nodes))
    assert "Traceback" not in process.output


def test_the_demo_launches(processes):
    port = free_port()
    launch = processes.start("ros2", "launch", "mocap_bringup", "demo.launch.py", f"port:={port}")
    watcher = watch(processes, port)
    wait_for(lambda: watcher.events("shot") and len(watcher.performers()) == 4, "a shot", 60)
    assert_ctrl_c_ends(launch)


def test_a_show_launches_with_its_names_intact_and_respawns(processes, tmp_path):
    port, names = free_port(), ["06_14", "1e3", "no"]
    sources = ", ".join(f"{{type: scripted, performer: {name}}}" for name in names)
    file = tmp_path / "my show.yaml"
    file.write_text(f"sources: [{sources}]\ngateway: {{port: {port}}}")
    launch = processes.start("ros2", "launch", "mocap_bringup", "show.launch.py", f"show:={file}")
    watcher = watch(processes, port)
    wait_for(lambda: watcher.performers() == set(names), "the cast", timeout=60)
    joins = len(watcher.events("join"))
    node_process(launch, "no").kill()
    wait_for(lambda: len(watcher.events("join")) > joins, "the performer to come back")
    assert_ctrl_c_ends(launch)


def test_a_mistake_in_the_show_stops_the_launch(processes, tmp_path):
    file = tmp_path / "show.yaml"
    file.write_text("sorces: []")
    launch = processes.start("ros2", "launch", "mocap_bringup", "show.launch.py", f"show:={file}")
    assert launch.wait(30) != 0
    assert "did you mean 'sources'?" in launch.output
    assert "Traceback" not in launch.output


def test_every_node_starts_with_ros2_run(data, processes, tmp_path, world):
    port, mvn_port = free_port(), free_port(socket.SOCK_DGRAM)
    file = tmp_path / "show.yaml"
    file.write_text(f"""
gateway: {{port: {port}}}
worlds:
  {world}:
    games: [basketball]
    sources:
      - {{type: scripted, act: shoot}}
      - {{type: bvh, file: {data}/cmu/bvh/07_01.bvh, loop: true}}
      - {{type: xsens, port: {mvn_port}}}
""")
    running = [
        processes.start(
            *("ros2", "run", node.package, node.executable),
            *("--ros-args", "-r", f"__ns:=/{world}", *node.parameter_arguments()),
        )
        for node in nodes_of(load_show(file), tmp_path)
    ]
    processes.mocap("sim", "xsens", data / "cmu/bvh/09_01.bvh", "--port", mvn_port, "--loop")
    watcher = watch(processes, port)
    wait_for(lambda: watcher.performers() >= {"shoot", "07_01", "09_01"}, "the cast", timeout=60)
    wait_for(lambda: watcher.events("shot"), "a shot")
    for process in running:
        assert_ctrl_c_ends(process)
