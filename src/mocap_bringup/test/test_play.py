"""`mocap play`."""

import json

import numpy as np
import pytest

from harness.takes import FIXTURE
from mocap_bringup.cli import main
from mocap_core import quat
from mocap_core.arrays import Z
from mocap_core.motion import Motion
from mocap_core.motion_files import write_motions
from mocap_core.placement import Placement
from mocap_core.poses import Poses
from mocap_core.takes import Take, motion_chunks, take_motions
from mocap_sports import offline
from mocap_stage.recentring import Recentring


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


@pytest.mark.parametrize("command", [["play", "football"], ["coach"]])
def test_a_doubt_about_a_recording_is_passed_on(data, capsys, command):
    file = data / "bvh-dialects/slimevr-head-root.bvh"
    main([*command, str(file)])
    assert capsys.readouterr().err.startswith(f"mocap: warning: {file}: the body is never upright")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["basket", "a.bvh"], "did you mean 'basketball'"),
        (["basketball", "absent.bvh"], "absent.bvh"),
        (["basketball", "a.bvh", "--set", "assist"], "KEY=VALUE"),
        (["basketball", "a.bvh", "--set", "asist=1"], "did you mean 'assist'"),
        (["basketball", "a.bvh", "--set", "position=1,2"], "3 values"),
        (["boxing", "a.bvh", "--at", "reset"], "SECONDS:COMMAND"),
        (["boxing", "a.bvh", "--at", "soon:reset"], "expected a number"),
        (["boxing", "a.bvh", "--set", "latencies=Ada=9"], "Ada: must be at most"),
    ],
)
def test_bad_input_gets_one_line(capsys, arguments, cause):
    assert main(["play", *arguments]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line


def played(capsys, *arguments):
    assert main(["play", *map(str, arguments), "--json"]) == 0
    return [json.loads(line) for line in capsys.readouterr().out.splitlines()]


def test_time_counts_from_the_files_first_frame_though_eight_are_left_out(data, capsys):
    events = played(capsys, "football", data / "cmu/bvh/10_02.daz.bvh.xz")
    (kick,) = (event for event in events if event["event"] == "kick")
    assert kick["time"] == pytest.approx(351 / 120, abs=0.025)


def test_boxers_from_separate_rooms_meet_and_one_who_drifts_can_be_brought_back(tmp_path, capsys):
    times = np.arange(60) / 30
    ada, bo = Poses.t_pose(60), Poses.t_pose(60)
    # Side on, as a boxer stands: the left arm points where the head looks, and jabs at 1.5 s.
    ada.rotation("head")[:] = quat.about(Z, np.pi / 2)
    ada.positions[:, 8:10, 1] += np.interp(times, [1.4, 1.5, 1.7], [-0.5, 0.05, -0.5])[:, None]
    ada.positions[:, 8:10, 2] = 1.65
    bo.positions[..., 1] += np.interp(times, [0.5, 0.7], [0, 1])[:, None]
    files = [tmp_path / "Ada.npz", tmp_path / "Bo.npz"]
    for file, poses in zip(files, (Placement((7, -3, 0), 130).apply(ada), bo), strict=True):
        write_motions(file, [Motion(file.stem, times, poses)])
    ring = ["--set", "position=1,2,0", "--set", "yaw=90"]
    assert "hit" not in [event["event"] for event in played(capsys, "boxing", *files, *ring)]
    events = played(capsys, "boxing", *files, *ring, "--at", "0.8:recentre:Bo")
    (hit,) = (event for event in events if event["event"] == "hit")
    assert (hit["performer"], hit["opponent"], hit["hand"]) == ("Ada", "Bo", "left")
    assert hit["position"] == pytest.approx([1, 2.215, 1.65], abs=0.01)


def test_a_take_in_stretches_gives_the_events_of_the_whole():
    with Take(FIXTURE) as take:
        whole = offline.play("basketball", take_motions(take))
        assert offline.play_streams("basketball", [motion_chunks(take, 37)]) == whole
    assert "shot" in [event.kind for event in whole]


def test_a_boxer_whose_shoulders_turn_as_the_stage_moves_them_is_moved_again():
    times, turning = np.arange(60) / 30, Poses.t_pose(60)
    turning.position("left_upper_arm")[5:, 0] = 0.3
    pair = [Motion("Ada", times, turning), Motion("Bo", times, Poses.t_pose(60))]
    events = offline.play("boxing", pair, stage=Recentring())
    assert sorted(e.performer for e in events if e.kind == "recentre") == ["Ada", "Ada", "Bo"]


def test_real_shadow_boxers_punch_alone_and_land_the_same_at_30_hz(data):
    clips = ("13_18.daz.bvh.xz", "14_02.from-amc.bvh.xz")
    whole = [offline.read(data / "cmu/bvh" / clip)[0] for clip in clips]

    def bout(motions, step):
        start = [Motion(m.performer, m.times[:1500:step], m.poses[:1500:step]) for m in motions]
        return offline.play("boxing", start, stage=Recentring())

    assert {event.kind for event in bout(whole[:1], 4)} == {"punch"}
    fast, slow = ([e for e in bout(whole, step) if e.kind in ("hit", "block")] for step in (1, 4))
    assert fast
    assert [(e.kind, e.performer) for e in slow] == [(e.kind, e.performer) for e in fast]
    assert [event.time for event in slow] == pytest.approx([e.time for e in fast], abs=0.02)
