"""Each device's own calibration, joined to the common one as a node or `mocap send` joins them."""

import contextlib
import json
import logging
import socket
from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from harness.needs import free_port, missing
from mocap_core import rig
from mocap_core.frames import NANOSECONDS
from mocap_core.motion import Motion
from mocap_core.placement import Placement
from mocap_core.poses import Poses
from mocap_drivers import source as sources
from mocap_drivers.capture import Capture, ImuReading
from mocap_drivers.catalog import DRIVERS
from mocap_drivers.imu.simulator import Outfit
from mocap_drivers.kinect import packages, stand_in
from mocap_drivers.kinect import simulator as kinect
from mocap_drivers.kinect.floor import Floor
from mocap_drivers.udp import Sender
from mocap_drivers.unity import simulator as unity
from mocap_drivers.vmc import simulator as vmc

RATE = 20
ASKEW = Placement((2, -1, 0), 130).apply(Poses.t_pose(2))
STANDING = Motion("Ada", np.array([0.0, 100.0]), ASKEW)


class Studio(contextlib.ExitStack):
    """Its clock moves on a frame at each read, so that a pose is held without waiting."""

    def __init__(self, monkeypatch):
        super().__init__()
        self.monkeypatch, self.now_ns, self.reports = monkeypatch, NANOSECONDS, []
        clock = SimpleNamespace(monotonic=lambda: self.now_ns / NANOSECONDS)
        monkeypatch.setattr(sources, "time", clock)

    def start(self, driver, **settings):
        self.close()
        settings = DRIVERS[driver](name="suit", **settings)
        log, clock = logging.getLogger(), lambda: self.now_ns
        self.source = sources.Source(driver, settings, "mocap", clock, log, self.reports.append)
        self.callback(self.source.close)

    def read(self, feed):
        self.now_ns += NANOSECONDS // RATE
        feed()
        capture = self.source.read()
        return capture.bodies + capture.trackers

    def sees(self, feed):
        return [frame for _ in range(RATE) for frame in self.read(feed)][-1].poses[0]

    def calibrate(self, feed, pose):
        outcome = self.source.calibrate(pose)
        while not outcome.done():
            self.read(feed)
        return outcome.result()


@pytest.fixture
def studio(monkeypatch):
    with Studio(monkeypatch) as studio:
        yield studio


@contextlib.contextmanager
def over_udp(driver, stream):
    port = free_port(socket.SOCK_DGRAM)
    with Sender("127.0.0.1", port) as sender:
        yield driver, {"port": port}, lambda: [sender.put(data) for data in next(stream)[1]]


@contextlib.contextmanager
def kinect_that_finds_no_floor(studio):
    frames, runtime = (
        kinect.simulate([STANDING], Floor.tilted(0.2, 1)),
        SimpleNamespace(close=lambda: None),
    )
    studio.monkeypatch.setattr(packages, "open_sensor", lambda: runtime)
    packages.restore_old_names()

    def feed():
        frame = next(frames)._replace(floor=None, time_ns=studio.now_ns)
        runtime.get_last_body_frame = lambda: stand_in.as_sdk_frame(frame)

    yield "kinect", {}, feed


@contextlib.contextmanager
def imus(studio, *bones):
    turns = Outfit(bones).sense(ASKEW, RATE).orientation[0]

    def feed():
        pairs = zip(bones, turns, strict=True)
        readings = [ImuReading(bone, studio.now_ns, turn, None, None) for bone, turn in pairs]
        studio.source.device._deliver(Capture(readings=readings))

    studio.monkeypatch.setattr("mocap_drivers.imu.port.SensorPort.run", lambda _: None)
    yield "imu", {"sensors": {bone: bone for bone in bones}, "rate": RATE}, feed


@contextlib.contextmanager
def headset_with_trackers(_):
    try:
        from mocap_drivers.headset.simulator import Gear
        from mocap_drivers.headset.stand_in import encode
    except (ImportError, OSError):
        missing("the openvr package")
    data = encode(Gear(["waist", "left_foot", "right_foot"]).slots(ASKEW[0]))
    settings = {"runtime": "simulated", "sim_port": free_port(socket.SOCK_DGRAM), "rate": 500}
    with Sender("127.0.0.1", settings["sim_port"]) as sender:
        yield "headset", settings, lambda: sender.put(data)


RIGS = {
    "headset": headset_with_trackers,
    "unity": lambda _: over_udp("unity", unity.simulate([STANDING], RATE)),
    "vmc": lambda _: over_udp("vmc", vmc.simulate(STANDING, RATE)),
    "vmc devices": lambda _: over_udp("vmc", vmc.simulate(STANDING, RATE, send="devices")),
    "kinect": kinect_that_finds_no_floor,
    "imu, whole": lambda studio: imus(studio, *rig.JOINTS),
    "imu, legs": lambda studio: imus(studio, "hips", "left_upper_leg", "right_upper_leg"),
}


@pytest.mark.parametrize("name", RIGS)
def test_a_t_pose_is_put_at_the_origin_saved_and_cleared(studio, tmp_path, name):
    with RIGS[name](studio) as (driver, settings, feed):
        settings["calibration_file"] = file = tmp_path / "saved.json"
        studio.start(driver, **settings)
        before = studio.sees(feed)
        assert "calibrated" in studio.calibrate(feed, "t")
        after = studio.sees(feed)
        assert_allclose(after.position("head"), [0, 0, rig.REST_HEAD_HEIGHT], atol=0.06)
        x, y, _ = after.position("left_hand") - after.position("right_hand")
        assert abs(x) < 0.02 < y

        studio.start(driver, **settings)
        assert_allclose(studio.sees(feed).positions, after.positions, atol=1e-3)
        studio.calibrate(feed, "clear")
        assert_allclose(studio.sees(feed).positions, before.positions, atol=1e-3)
        assert json.loads(file.read_text())["device"] is None


def test_the_wait_for_a_gateway_is_not_taken_for_silence(studio, monkeypatch):
    monkeypatch.setattr(sources, "POLL_S", 0)
    studio.start("xsens", port=free_port(socket.SOCK_DGRAM))
    studio.now_ns += 60 * NANOSECONDS
    while not studio.reports:
        studio.read(lambda: None)
    assert studio.reports[0].message == "waiting"
