import contextlib
import socket

from harness.gateway import body_frame, dancers
from harness.needs import free_port
from mocap_core.errors import MocapError
from mocap_drivers.capture import Capture
from mocap_drivers.catalog import open_device
from mocap_drivers.health import Health
from mocap_drivers.xsens.settings import XsensSettings

TWO = [body_frame(0, dancers(0.0, 2))]


def reports(*seconds):
    """Each argument is what comes 64 times in one second."""
    health = Health(lambda heard: "only noise" if heard else "nothing", 0)
    ticks = [capture for capture in seconds for _ in range(64)]
    noted = [health.note(capture, (tick + 1) / 64) for tick, capture in enumerate(ticks)]
    return [report for report in noted if report]


def test_rate_loss_and_bad_packets_are_reported_each_second():
    bad = Capture(TWO, problems=[MocapError("cut short")])
    good, lossy, noisy, again = reports(Capture(TWO), Capture(TWO, lost=2), bad, Capture(TWO))
    assert (good.ok, good.values["performers"], good.values["rate_hz"]) == (True, 2, 64)
    assert (lossy.ok, lossy.values["loss_percent"]) == (False, 50)
    assert (noisy.ok, noisy.message) == (False, "cut short")
    assert again.ok
    assert (again.values["lost_samples"], again.values["bad_packets"]) == (128, 64)


def test_silence_is_reported_within_seconds_with_what_came_and_again_after_a_loss():
    quiet, noise = [Capture()] * 3, [Capture(packets=1)] * 3
    said = [report.message for report in reports(*quiet, Capture(TWO), *noise)]
    assert said == [
        "waiting",
        "waiting",
        "nothing",
        "receiving",
        "waiting",
        "waiting",
        "only noise",
    ]


def test_the_likely_cause_depends_on_the_host_and_on_what_came():
    settings = XsensSettings(port=free_port(socket.SOCK_DGRAM))
    with contextlib.closing(open_device("xsens", settings, int)) as device:
        assert "set host to 0.0.0.0" in device.explain_silence(False)
        assert "hold no body: in MVN" in device.explain_silence(True)
        device._host = "0.0.0.0"  # A test may not really listen there
        assert "firewall" in device.explain_silence(False)
