"""What survives a restart, and which of the saved and the declared cast wins."""

from dataclasses import replace

import numpy as np
import pytest

from harness.processes import wait_for
from mocap_core.errors import MocapError
from mocap_core.motion import Motion
from mocap_core.motion_files import write_motions
from mocap_core.poses import Poses
from mocap_core.takes import bodies, write_take
from mocap_stage.casting import saved
from mocap_stage.casting.recordings import Recordings, read_understudy
from mocap_stage.casting.understudy import idle
from mocap_stage.settings import Role, StageSettings

HAMLET, GHOST = Role(name="Hamlet", performer="Ada"), Role(name="Ghost", understudy="idle")
PRINCE = replace(HAMLET, name="王子", position=(1.0, 2.0, 0.0), seen_by="operators")
YORICK = Role(name="Yorick", source="suit", id="06")


@pytest.fixture
def file(tmp_path):
    """The operator has changed Hamlet, removed the Ghost and added Yorick."""
    path = tmp_path / "new folder" / "cast.json"
    assert saved.load(path, [HAMLET, GHOST]) == {"Hamlet": HAMLET, "Ghost": GHOST}
    saved.save(path, {"Hamlet": PRINCE, "Yorick": YORICK}, [HAMLET, GHOST])
    return path


def test_the_operators_changes_win_while_the_show_file_is_unchanged(file):
    assert saved.load(file, [HAMLET, GHOST]) == {"Hamlet": PRINCE, "Yorick": YORICK}


def test_an_edit_to_the_show_file_wins_for_that_role_alone(file):
    moved = replace(GHOST, yaw=90.0)
    assert saved.load(file, [HAMLET, moved]) == {"Hamlet": PRINCE, "Yorick": YORICK, "Ghost": moved}
    assert saved.load(file, [GHOST]) == {"Yorick": YORICK}
    recast = Role(name="Hamlet", source="suit", id="06")
    assert saved.load(file, [recast, GHOST]) == {"Hamlet": recast, "Yorick": Role(name="Yorick")}


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"version": 1', '"version": 2', "it is version 2"),
        ('"roles"', "", "damaged"),
        ("operators", "critics", "unknown value 'critics'"),
        ("王子", "yorick", "same name"),
    ],
)
def test_a_bad_file_is_refused_and_left_alone(file, old, new, cause):
    text = file.read_text("utf-8").replace(old, new)
    file.write_text(text, "utf-8")
    with pytest.raises(MocapError, match=f"cast.json: .*{cause}"):
        saved.load(file, [])
    assert file.read_text("utf-8") == text


def test_a_broken_recording_is_reported_and_the_idle_pose_stands_in(tmp_path):
    (tmp_path / "bow.bvh").write_text("not a bow")
    role = replace(GHOST, understudy="bow.bvh")
    recordings = Recordings(StageSettings(folder=tmp_path).recording)
    recordings.prepare([role])
    (problem,) = wait_for(recordings.problems)
    assert "bow.bvh:1: not a motion file" in problem
    assert recordings.motion_of(role) is idle()


def test_an_understudy_is_the_chosen_performer_of_a_recording(tmp_path):
    path = tmp_path / "duet.npz"
    write_motions(path, [Motion(n, np.arange(2.0), Poses.t_pose(2)) for n in ("Sam", "Kim")])
    assert [read_understudy(path, name).performer for name in ("", "kim")] == ["Sam", "Kim"]
    with pytest.raises(MocapError, match="did you mean 'Kim'"):
        read_understudy(path, "Kym")


def test_only_the_first_five_minutes_of_a_long_take_are_read(tmp_path, monkeypatch):
    times, poses = np.arange(0, 3600.0, 10), Poses.t_pose(360)
    poses.positions[..., 0] += times[:, None]
    write_take(
        tmp_path / "night", [[Motion("Sam", times, poses), Motion("Kim", times[6:], poses[6:])]]
    )
    decoded, decode = [], bodies.decode_bodies
    monkeypatch.setattr(bodies, "decode_bodies", lambda *a: decoded.append(1) or decode(*a))
    path = StageSettings(takes=tmp_path).recording("night")
    kim = read_understudy(path, "kim")
    assert (kim.performer, kim.duration) == ("Kim", 300)
    assert kim.poses.position("hips")[[0, -1], 0] == pytest.approx([60, 360])
    assert len(decoded) < 80
    assert read_understudy(path, "").performer == "Sam"
    with pytest.raises(MocapError, match="did you mean 'Kim'"):
        read_understudy(path, "Kym")
