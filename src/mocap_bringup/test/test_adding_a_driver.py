"""Follows CONTRIBUTING.md's "Add a driver", with its folder outside the checkout."""

import socket
import sys

import pytest
from numpy.testing import assert_allclose

from harness.gateway import LiveGateway
from harness.manual import ROOT, blocks, section
from harness.needs import free_port
from harness.processes import wait_for
from mocap_drivers.udp import Sender

GUIDE = section((ROOT / "CONTRIBUTING.md").read_text(), "Add a driver")
REGISTERED = """
import sys, mocap_drivers
mocap_drivers.__path__.append(sys.argv.pop(1))
from mocap_drivers.beacon.settings import BeaconSettings
from mocap_drivers.catalog import DRIVERS
DRIVERS["beacon"] = BeaconSettings
from mocap_bringup.cli import main
sys.exit(main())
"""
"""The `mocap` command, once the driver is in the catalog."""


@pytest.fixture
def mocap(processes, tmp_path):
    (tmp_path / "beacon").mkdir()
    files = zip(
        ("__init__", "settings", "decoder", "device"), ["", *blocks(GUIDE, "python")], strict=True
    )
    for name, code in files:
        (tmp_path / "beacon" / f"{name}.py").write_text(code)
    return lambda *words: processes.start(sys.executable, "-c", REGISTERED, tmp_path, *words)


def test_a_show_file_can_name_it(mocap, tmp_path):
    (tmp_path / "show.yaml").write_text(blocks(GUIDE, "yaml")[0])
    check = mocap("check", tmp_path / "show.yaml")
    assert check.wait(60) == 0
    assert 'source beacon name="beacon_9900" performer="Ada"' in check.output


def test_its_head_reaches_a_gateway_and_a_bad_packet_is_explained(mocap):
    port = free_port(socket.SOCK_DGRAM)
    with LiveGateway() as gateway, Sender("127.0.0.1", port) as beacon:
        sender = mocap("send", "beacon", gateway.url, "--port", port, "--performer", "Ada")

        def arrived():
            beacon.put(b"hello")
            beacon.put(b"1 2 1.6")
            return "not three numbers" in sender.output and gateway.own_bodies

        _, name, body = wait_for(arrived, "the head", 60)[0]
    assert (name, body.whole, body.pose.confidences.sum()) == ("Ada", False, 1)
    assert_allclose(body.pose.position("head"), [1, 2, 1.6], atol=1e-6)
