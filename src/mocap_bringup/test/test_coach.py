"""`mocap coach`, on a real free throw that is changed in known ways."""

import re
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from mocap_bringup.cli import main
from mocap_core import quat, rig
from mocap_core.arrays import Y
from mocap_core.motion import Motion
from mocap_core.motion_files import write_motions
from mocap_core.placement import Placement
from mocap_core.poses import Poses
from mocap_sports import offline
from mocap_sports.basketball.settings import BasketballSettings
from mocap_sports.coach import form
from mocap_sports.coach.report import report
from mocap_sports.coach.session import study

MARKUP = "<img src=x onerror=alert(1)> $player"


@pytest.fixture(scope="module")
def throw(data):
    (motion,) = offline.read(data / "cmu/bvh/06_15.bvh.xz")
    return Motion("Ada", motion.times[:220] * 2, motion.poses[1::2][:220])


@pytest.fixture(scope="module")
def shot(throw):
    (shot,) = study([("throw", [throw])], BasketballSettings()).shots
    return shot


def differences(changed, shot):
    reference = form.form_of(shot)
    return [words for _, words in form.differences([form.aligned(changed, reference)], reference)]


def test_a_slower_shot_is_aligned_and_differs_only_in_tempo(shot):
    slow = replace(shot, motion=replace(shot.motion, times=shot.motion.times * 1.25))
    slow = replace(slow, time=shot.time * 1.25)
    reference = form.form_of(shot)
    before = slice(form.lift_of(reference), form.RELEASE)
    assert form.aligned(slow, reference).times[before] == approx(
        1.25 * form.TIMES[before], abs=0.05
    )
    (tempo,) = (each for each in differences(slow, shot) if "follow-through" not in each)
    longer = float(re.fullmatch(r"The lift takes (.*) s longer\.", tempo)[1])
    assert longer == approx(-0.25 * form.TIMES[before][0], abs=0.03)


def test_a_lean_is_named_with_its_size(shot):
    poses, trunk = shot.motion.poses, slice(0, rig.index("left_upper_leg"))
    x, y, _ = shot.details["velocity"]
    across = Placement(yaw_degrees=np.degrees(np.arctan2(y, x))).apply(Poses.t_pose())
    lean = quat.about(quat.rotate(across.rotations[0], Y), np.radians(15))
    rotations = poses.rotations.copy()
    rotations[:, trunk] = quat.multiply(lean, rotations[:, trunk])
    leaning = Poses.from_rotations(poses.position("hips"), rotations, poses[0].offsets())
    largest = differences(replace(shot, motion=replace(shot.motion, poses=leaning)), shot)[0]
    assert largest.endswith("the trunk leans 15° further forward.")


def test_size_and_handedness_make_no_difference(shot):
    poses, (x, y, z) = shot.motion.poses, shot.details["velocity"]
    swap = [*range(6), *range(10, 14), *range(6, 10), *range(18, 22), *range(14, 18)]
    mirrored = Poses(
        poses.positions[:, swap] * (0.8, -0.8, 0.8),
        poses.rotations[:, swap] * (-1, 1, -1, 1),
        poses.confidences,
    )
    details = {**shot.details, "hand": "left", "velocity": [x, -y, z]}
    child = replace(shot, motion=replace(shot.motion, poses=mirrored), details=details)
    assert differences(child, shot) == []


def test_a_recording_is_put_on_the_line_unless_it_is_on_the_court(throw, shot):
    assert shot.details["position"][:2] == approx([-3.9, 0], abs=0.01)
    further = replace(shot.motion, poses=Placement((0, 0, 0), 70).apply(shot.motion.poses))
    session = study([("a", [further])], BasketballSettings(position=(0, 0, 0)))
    assert session.moved == []
    assert session.shots[0].details["position"][1] == approx(
        -3.9 * np.sin(np.radians(70)), abs=0.02
    )


def test_an_arm_that_is_lost_before_the_shot_does_not_change_the_bodys_size(shot):
    poses, arm = shot.motion.poses, ["right_upper_arm", "right_lower_arm", "right_hand"]
    armless = poses.only([joint for joint in rig.JOINTS if joint not in arm])
    early = shot.motion.times < shot.time + form.TIMES[3]
    frames = [(armless if lost else poses)[frame] for frame, lost in enumerate(early)]
    occluded = replace(shot, motion=replace(shot.motion, poses=Poses.stack(frames)))
    assert form.form_of(occluded).curves[10:] == approx(form.form_of(shot).curves[10:])


def test_a_lay_up_among_a_few_free_throws_does_not_hold_up_the_calibration(data, throw):
    layup = offline.read(data / "ballplay/bvh/layup-031_015_layup_001_001.bvh")
    session = study([("layup", layup), ("a", [throw]), ("b", [throw])], BasketballSettings())
    assert [each.details["calibrated"] for each in session.shots] == [False, True, True]


def test_a_report_on_a_player_with_no_legs_gives_no_knee_angle(throw):
    legless = replace(throw, poses=throw.poses.only(rig.JOINTS[: rig.index("left_upper_leg")]))
    session = study([("a", [legless])], BasketballSettings())
    page = report(session, session.shots[0])
    assert "<td>Elbow at release" in page
    assert "<td>Knee in the dip" not in page


def test_the_report_stands_alone_and_calibrates_before_it_judges(throw, tmp_path, capsys):
    files = [tmp_path / f"{MARKUP} {number}.npz" for number in range(3)]
    for file, pace in zip(files, (1, 1.01, 0.8), strict=True):
        write_motions(file, [Motion(MARKUP, throw.times * pace, throw.poses)])
    out = tmp_path / "report.html"
    assert main(["coach", *map(str, files), "--out", str(out), "--reference", f"{files[0]}:1"]) == 0
    assert capsys.readouterr().out.endswith(f"of 3 scored; wrote {out}\n")
    page = out.read_text()
    assert "<img" not in page
    assert "&lt;img src=x onerror=alert(1)&gt; $player" in page
    assert page.count("<svg") == 4
    assert not re.search(r"""<script|<link|(href|src)=["'][^#]|url\([^#]""", page)
    assert "calibrated the player" in page
    assert re.search(r'Shot 3<.*?id="particular">.*?The lift takes [\d.]+ s less', page, re.DOTALL)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["walk"], "found no shot in 07_01"),
        (["two", "--out", "two.npz"], "must end in .html"),
        (["two"], "choose one with --player: Ada, Bo"),
        (["two", "--player", "bo"], "did you mean 'Bo'"),
        (["two", "--player", "Bo", "--reference", "2"], "there is no shot 2"),
    ],
)
def test_bad_input_gets_one_line(data, throw, tmp_path, monkeypatch, capsys, arguments, cause):
    monkeypatch.chdir(tmp_path)
    write_motions(tmp_path / "two.npz", [throw, replace(throw, performer="Bo")])
    file = {"two": "two.npz", "walk": str(data / "cmu/bvh/07_01.bvh")}[arguments[0]]
    assert main(["coach", file, *arguments[1:]]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert [each.name for each in tmp_path.iterdir()] == ["two.npz"]
