"""The client and `mocap sim`'s server, over real sockets."""

import shutil
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.needs import free_port
from harness.processes import wait_for
from mocap_core.errors import MocapError
from mocap_drivers.natnet import encoding, sim
from mocap_drivers.natnet.device import open_device
from mocap_drivers.natnet.protocol import ServerInfo
from mocap_drivers.natnet.settings import NatNetSettings
from mocap_drivers.udp import Listener

CLIP = "xsens/full-body-9-frames.bvh"


@pytest.fixture
def pair():
    """A device, and the socket of a server that it has just called, with its address."""
    with Listener("127.0.0.1", 0) as server:
        device = open_device(NatNetSettings(command_port=server.getsockname()[1]), time.time_ns)
        device.read(0)
        (call,) = server.take(10, time.time_ns)
        yield device, server, call.sender
        device.close()


def test_silence_is_explained_at_each_stage(pair):
    device, server, client = pair
    assert "does not answer" in device.explain_silence(False)
    for group, cause in ((None, "no frames come"), (sim.GROUP, "Transmission Type to Unicast")):
        server.sendto(encoding.encode_server_info(ServerInfo("Motive", (4, 1), 1, group)), client)
        wait_for(lambda: device.read(0.1).packets)
        assert cause in device.explain_silence(True)


def test_another_machines_packets_are_ignored(pair):
    device, server, client = pair
    with Listener("127.0.0.2", 0) as other:
        other.sendto(b"theirs", client)
    server.sendto(b"ours", client)
    (problem,) = wait_for(lambda: device.read(0.1).problems)
    assert "b'ours'" in str(problem)


def test_the_group_is_no_server():
    with pytest.raises(MocapError, match="address of Motive's machine"):
        open_device(NatNetSettings(server=sim.GROUP[0]), time.time_ns)


def test_another_client_can_use_the_simulator(data, processes):
    natnet, port = pytest.importorskip("natnet"), free_port(socket.SOCK_DGRAM)
    processes.mocap("sim", "natnet", data / CLIP, "--port", port, "--loop").wait_for_output(
        "serving"
    )
    client, heard = natnet.NatNetClient(command_port=port, use_multicast=False), []
    client.on_data_description_received_event.handlers.append(heard.append)
    client.on_data_frame_received_event.handlers.append(heard.append)
    with client:
        client.request_modeldef()
        wait_for(lambda: client.update_sync() or len({type(each) for each in heard}) == 2)
    assert {len(each.skeletons) for each in heard} == {1}


def two_clients_hear_the_group(file):
    devices = [open_device(NatNetSettings(multicast=True), time.time_ns) for _ in range(2)]
    with ThreadPoolExecutor() as threads:
        while devices:
            served = threads.submit(
                sim.run, [file], sim.Settings(multicast=True, loop=True, seconds=1)
            )
            while not served.done():
                devices = [device for device in devices if not device.read(0.01).bodies]
            served.result()


def test_multicast_in_a_network_of_its_own(data):
    """The namespace has only a loopback interface, so this machine joins no group."""
    isolated = ["unshare", "--map-root-user", "--net", "sh", "-c"]
    prepare = 'PATH="$PATH:/usr/sbin" ip link set lo up'
    if not shutil.which("unshare") or subprocess.run([*isolated, prepare]).returncode:
        pytest.skip("needs unshare, ip and the right to make a network namespace")
    code = (
        "import pathlib, runpy, sys; "
        "runpy.run_path(sys.argv[1])['two_clients_hear_the_group'](pathlib.Path(sys.argv[2]))"
    )
    command = [*isolated, f'{prepare} && exec "$@"', "sh", sys.executable, "-c"]
    command += [f"import sys; sys.path[:] = {sys.path!r}; {code}", __file__, data / CLIP]
    assert subprocess.run(command, timeout=60).returncode == 0
