"""`mocap play`."""

import json

import pytest

from mocap_bringup.cli import main


def test_json_has_a_line_for_each_event_in_order(data, capsys):
    files = [str(data / f"cmu/bvh/{clip}.bvh.xz") for clip in ("06_15", "06_14")]
    assert main(["play", "basketball", *files, "--json", "--set", "assist=1"]) == 0
    lines = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    lines = [line for line in lines if line["event"] not in ("dribble", "drop")]
    assert [(line["event"], line["performer"]) for line in lines] == [
        ("shot", "06_14"),
        ("shot", "06_15"),
        ("basket", "06_14"),
        ("basket", "06_15"),
    ]
    assert lines[0]["time"] == pytest.approx(280 / 120, abs=0.06)
    assert len(lines[0]["velocity"]) == 3


def test_text_is_for_people(data, capsys):
    assert main(["play", "basketball", str(data / "cmu/bvh/06_14.bvh.xz")]) == 0
    assert "s  shot    06_14: attempt 1, hand right" in capsys.readouterr().out
    assert main(["play", "basketball", str(data / "cmu/bvh/07_01.bvh")]) == 0
    assert tuple(capsys.readouterr()) == ("", "no events\n")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["basket", "a.bvh"], "did you mean 'basketball'"),
        (["basketball", "absent.bvh"], "absent.bvh"),
        (["basketball", "a.bvh", "--set", "assist"], "KEY=VALUE"),
        (["basketball", "a.bvh", "--set", "asist=1"], "did you mean 'assist'"),
        (["basketball", "a.bvh", "--set", "position=1,2"], "3 values"),
    ],
)
def test_bad_input_gets_one_line(capsys, arguments, cause):
    assert main(["play", *arguments]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
