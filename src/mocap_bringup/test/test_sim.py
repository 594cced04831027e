"""`mocap sim`, into a real socket."""

import time

import pytest

from mocap_bringup.cli import main
from mocap_drivers.udp import Listener
from mocap_drivers.xsens.decoder import Decoder


def test_each_file_is_a_character_named_by_its_stem(data):
    files = [str(data / "xsens" / name) for name in ("full-body-9-frames.bvh", "upper-body.bvh")]
    with Listener("127.0.0.1", 0) as port:
        options = f"--port {port.getsockname()[1]} --seconds 0.5 --rate 20 --type 01 --split --loop"
        started = time.monotonic()
        assert main(["sim", "xsens", *files, *options.split()]) == 0
        assert time.monotonic() - started >= 0.45
        datagrams = port.take(1, time.time_ns)
    assert [each.data[4:6] for each in datagrams] == [b"12"] * 2 + [b"01"] * (10 * 2 * 3)
    capture = Decoder("suit").decode(datagrams)
    assert [frame.names for frame in capture.bodies] == [("full-body-9-frames", "upper-body")] * 10
    assert not capture.problems


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("", "DEVICE"),
        ("xsens", "FILE"),
        ("xsens gone.bvh", "gone.bvh"),
        ("xsens a.bvh --port 70000", "--port: must be at most 65535"),
        ("xsens a.bvh --rate nan", "--rate: expected a number"),
        ("xsens a.bvh --seconds 0", "--seconds: must be at least 0.001"),
        ("xsens a.bvh --type 05", "--type"),
    ],
)
def test_bad_input_gets_one_line(capsys, arguments, cause):
    assert main(["sim", *arguments.split()]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
