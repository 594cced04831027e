"""The benchmark runs a real game. Its speed target is its own to judge."""

import json

import pytest

pytest.importorskip("rclpy", reason="needs ROS")


def test_bench_sports_measures_a_node_that_plays(processes, data):
    clip = data / "cmu/bvh/07_01.bvh"
    bench = processes.mocap(
        "bench", "sports", "--json", "--seconds", 1, "--only", "football", "--clips", clip
    )
    status = bench.wait(100)
    cost, events, _ = json.loads(bench.output.splitlines()[-1])["checks"]
    assert (cost["target"], status) == ("<= 33.3", 0 if cost["ok"] and events["ok"] else 1)
    assert cost["value"] > 0
    assert events["value"] > 0
