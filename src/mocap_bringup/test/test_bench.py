"""The benchmarks run and count correctly. Their speed targets are theirs to judge, not ours."""

import csv
import json

import pytest

pytest.importorskip("rclpy", reason="needs ROS")


def test_bench_relay_reports_checks_and_its_exit_status_follows_them(processes, data):
    clip = data / "cmu/bvh/07_01.bvh"
    bench = processes.mocap(
        "bench", "relay", "--json", "--seconds", 2, "--only", "budget", "--clips", clip
    )
    status = bench.wait(100)
    checks = json.loads(bench.output.splitlines()[-1])["checks"]
    assert {tuple(check) for check in checks} == {("name", "value", "target", "ok")}
    assert status == (0 if all(check["ok"] for check in checks) else 1)
    (traffic,) = (check["value"] for check in checks if check["name"].endswith(": kB/s"))
    assert 1 < traffic < 4


def test_bench_ramp_writes_a_table_and_a_plot(processes, data, tmp_path):
    clip, out = data / "cmu/bvh/07_01.bvh", tmp_path / "ramp"
    bench = processes.mocap(
        "bench", "ramp", "--limit", 20, "--interval", 0.1, "--out", out, "--clips", clip
    )
    assert bench.wait(100) == 0
    rows = list(csv.DictReader(out.with_suffix(".csv").read_text().splitlines()))
    assert [row["avatars"] for row in rows] == ["10", "20"]
    assert 0 < float(rows[1]["received_kb_s"]) < float(rows[1]["sent_kb_s"]) / 10
    assert out.with_suffix(".png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.alone
def test_bench_world_saturates_a_line_and_counts_its_events(processes, data):
    clip = data / "cmu/bvh/07_01.bvh"
    options = "--json", "--seconds", 2, "--only", "throttled", "--lines", 800
    bench = processes.mocap("bench", "world", *options, "--clips", clip)
    assert bench.wait(100) in (0, 1)
    checks = {c["name"]: c["value"] for c in json.loads(bench.output.splitlines()[-1])["checks"]}
    assert checks["800 kbit/s: traffic offered, over the line's rate"] > 1.5
    assert checks["800 kbit/s: events delivered, %"] == 100
    assert checks["800 kbit/s: pose latency without media, p50, ms"] > 20
    assert 0 < checks["800 kbit/s: voice packets delivered, %"] <= 100
