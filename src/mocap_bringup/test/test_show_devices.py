"""What `mocap check` and `mocap doctor` make of each kind of source, with no ROS."""

import contextlib
import sys
import termios
import threading

import numpy as np
import pytest

from harness.needs import free_port
from mocap_bringup.cli import main
from mocap_bringup.doctor import Level, devices, installation
from mocap_bringup.show import load_show
from mocap_core import quat
from mocap_drivers.catalog import DRIVERS
from mocap_drivers.imu.simulator import Sensed, encode
from mocap_drivers.imu.terminal import Terminal

LEVEL = Sensed(quat.IDENTITY, np.zeros(3), np.array([0, 0, 9.8]))


def write_show(folder, *sources):
    lines = [f"gateway: {{port: {free_port()}}}", "sources:", *(f"- {each}" for each in sources)]
    (folder / "show.yaml").write_text("\n".join(lines))
    return folder / "show.yaml"


def test_check_passes_every_type_with_no_device_at_hand(tmp_path):
    bare = DRIVERS.keys() - {"bvh", "imu"}
    show = write_show(tmp_path, *bare, "{type: imu, sensors: {hips: COM3}}")
    assert main(["check", str(show)]) == 0


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("{type: kinect, file: gone.csv}", "gone.csv"),
        ("{type: headset, file: gone.csv}", "gone.csv"),
        ("{type: headset, file: show.yaml}", "not a headset recording"),
        ("{type: headset, trackers: {LHR-1: hip}}", "did you mean 'hips'"),
        ("{type: imu, sensors: {hips: COM3}, skeleton: gone.bvh}", "gone.bvh"),
    ],
)
def test_check_refuses_what_the_driver_would(tmp_path, capsys, source, cause):
    assert main(["check", str(write_show(tmp_path, source))]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert "show.yaml:3: " in line
    assert cause in line


@contextlib.contextmanager
def sensors(folder, **speeds):
    """Each sends noise unless its port is at its speed, and nothing if it has none."""
    ports, done = {name: Terminal(folder / name) for name in speeds}, threading.Event()

    def send():
        while not done.wait(0.05):
            for name, port in ports.items():
                if speed := speeds[name]:
                    is_right = termios.tcgetattr(port.descriptor)[4] == speed
                    port.write(encode("witmotion", LEVEL, 0, 20) if is_right else b"\x80\xf8" * 9)

    thread = threading.Thread(target=send)
    thread.start()
    yield
    done.set()
    thread.join()
    for port in ports.values():
        port.close()


def test_doctor_waits_for_a_slow_sensor_a_silent_one_and_a_short_recording(tmp_path):
    columns = ",".join(f"head_{field}" for field in ("x", "y", "z", "qx", "qy", "qz", "qw"))
    (tmp_path / "nod.csv").write_text(f"t,{columns}\n0,0,1.6,0,0,0,0,1\n0.1,0,1.6,0,0,0,0,1")
    suit = f"{{hips: {tmp_path}/hips, head: {tmp_path}/head}}"
    show = write_show(
        tmp_path,
        f"{{type: imu, name: slow, sensors: {{bat: {tmp_path}/bat}}}}",
        f"{{type: imu, name: half, baud: 9600, sensors: {suit}}}",
        "{type: headset, file: nod.csv}",
    )
    with sensors(tmp_path, bat=termios.B460800, hips=termios.B9600, head=None):
        found = {name: (level, words) for level, name, words in devices.examine(load_show(show))}
    assert found["slow"][0] is Level.OK
    assert "no body" in found["slow"][1]
    assert found["half"] == (Level.PROBLEM, f"head: {tmp_path}/head is open, but silent")
    assert found["nod"][0] is Level.OK
    assert "1 performing" in found["nod"][1]


def test_doctor_finds_no_problem_on_a_pc_that_only_sends(tmp_path, monkeypatch):
    monkeypatch.setattr(installation, "PAGE", tmp_path)
    monkeypatch.setattr(sys, "platform", "win32")
    for absent in ("rclpy", "tty"):
        monkeypatch.setitem(sys.modules, absent, None)
    for module in ("sim", "terminal"):
        monkeypatch.delitem(sys.modules, f"mocap_drivers.imu.{module}", raising=False)
    found = list(installation.examine())
    assert Level.PROBLEM not in {finding.level for finding in found}
    assert "the imu simulator needs the Python module tty" in {each.message for each in found}
