"""A whole show survives `mocap bench soak`. How fast it recovers is the benchmark's to judge."""

import json
import re

import pytest

pytest.importorskip("rclpy", reason="needs ROS")

from harness.needs import missing, program
from harness.takes import read_whole
from mocap_bringup.bench.ros.soak import hosts

pytestmark = pytest.mark.timeout(400)

COUNTED = re.compile("events|score fell|by themselves|tracebacks|takes that open|fragments|kept")
"""The checks that no slow machine excuses."""


@pytest.fixture
def soak(processes, data, tmp_path):
    """The command gives up with status 2 if anything that it waits for takes a minute."""

    def run(scenario, *options):
        bench = processes.mocap(
            *("bench", "soak", "--json", "--only", scenario, *options),
            *("--clips", data / "cmu/bvh/07_01.bvh", "--keep", tmp_path / "kept"),
        )
        assert bench.wait(380) in (0, 1)
        checks = json.loads(bench.output.splitlines()[-1])["checks"]
        counted = [check for check in checks if COUNTED.search(check["name"])]
        assert len(counted) >= 4
        assert [check for check in counted if not check["ok"]] == []
        return {check["name"].removeprefix(f"{scenario}: "): check["value"] for check in checks}

    return run


def test_each_part_comes_back_and_the_takes_open_elsewhere(soak, tmp_path):
    program("nats-server")
    parts = "suit", "stage", "basketball", "recorder", "relay", "edge", "nats"
    checks = soak("kills", "--parts", *parts)
    assert {f"{part} is back after, s" for part in parts} <= checks.keys()

    killed, resumed = map(read_whole, sorted((tmp_path / "kept/kills/takes").iterdir()))
    for take in (killed, resumed):
        names = {name for each in take["/mocap/skeletons"] for name in each.names}
        assert names >= {"shooter", "07_01"}
    points = [sum(score.points) for take in (killed, resumed) for score in take["/mocap/score"]]
    assert points == sorted(points)
    assert points[-1] >= 2


def test_motion_and_events_cross_a_bad_network(soak):
    if obstacle := hosts.obstacle():
        missing(f"network namespaces ({obstacle})")
    checks = soak("network", "--lossy", 3, "--partitions", 2)
    assert checks["10% loss, 4 Xsens actors: frames, %"] > 0
    assert 0 < checks["10% loss, 25 bodies a message: frames, %"] < 60
    assert "cut for 2 s: everything is back after, s" in checks


def test_an_audience_that_comes_and_goes_leaves_nothing_open(soak):
    program("nats-server")
    checks = soak("endurance", "--minutes", 0.1, "--avatars", 10, "--parts", "relay")
    assert checks["visitors who came and went"] >= 7
    assert checks["relay: descriptors kept after the audience left"] == 0
    assert checks["edge: descriptors kept after the audience left"] == 0
