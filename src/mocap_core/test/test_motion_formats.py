"""Each format's syntax: what is written, what is put up with, and what is refused."""

import csv
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from harness.exporters import EXPORTERS, stroll
from mocap_core import quat, rig
from mocap_core.errors import MocapError
from mocap_core.motion_files import performer_name, read_motions, read_recording, write_motions

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

STROLL = stroll(12)
BVH = EXPORTERS["plain"].bvh(STROLL)


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "take").write_text(text, encoding="utf-8")
        return read_recording(tmp_path / "take")

    return read


@pytest.fixture
def table(tmp_path):
    write_motions(tmp_path / "table.csv", [STROLL])
    return (tmp_path / "table.csv").read_text()


def assert_same(got, wanted):
    np.testing.assert_allclose(got.times, wanted.times, atol=1e-5)
    np.testing.assert_allclose(got.poses.positions, wanted.poses.positions, atol=1e-4)
    assert quat.angle_between(got.poses.rotations, wanted.poses.rotations).max() < 1e-4


def line_of(text, fragment):
    return text[: text.index(fragment)].count("\n") + 1


@pytest.mark.parametrize(
    ("name", "performer"),
    [("06_14.bvh.xz", "06_14"), ("10_01.daz.BVH", "10_01.daz"), ("Zoë 2.mvnx", "Zoë 2")],
)
def test_a_performer_is_named_after_the_file(name, performer):
    assert performer_name(Path("takes", name)) == performer


@pytest.mark.parametrize("suffix", [".bvh", ".csv", ".npz", ".BVH.xz", ".csv.xz"])
def test_several_performers_come_back_whatever_the_file_is_then_called(tmp_path, suffix):
    motions = [STROLL, replace(stroll(12, rig.REST_OFFSETS * 0.8), performer='=Zoë, "Z"')]
    write_motions(tmp_path / f"take{suffix}", motions)
    back = read_motions((tmp_path / f"take{suffix}").rename(tmp_path / "take"))
    for got, wanted in zip(back, motions, strict=True):
        assert_same(got, wanted)
    names = ["take", "take 2"] if "bvh" in suffix.lower() else [m.performer for m in motions]
    assert [motion.performer for motion in back] == names


@pytest.mark.parametrize("suffix", [".bvh", ".csv", ".npz"])
def test_lost_limbs_stay_lost(read, tmp_path, suffix):
    [armless] = read(replace(EXPORTERS["plain"], without=("left_shoulder",)).bvh(STROLL)).motions
    write_motions(tmp_path / f"out{suffix}", [armless])
    [back] = read_motions(tmp_path / f"out{suffix}")
    assert_same(back, armless)
    np.testing.assert_array_equal(back.poses.confidences, armless.poses.confidences)


def test_uneven_times_are_resampled_for_bvh(tmp_path):
    kept = np.delete(np.arange(12), [4, 5])
    gappy = replace(STROLL, times=STROLL.times[kept], poses=STROLL.poses[kept])
    write_motions(tmp_path / "out.bvh", [gappy])
    [back] = read_motions(tmp_path / "out.bvh")
    assert_same(back, replace(STROLL, poses=gappy.at(STROLL.times)))


def test_what_cannot_be_written_leaves_the_file_alone(tmp_path):
    (path := tmp_path / "out.csv").write_text("precious")
    broken = replace(STROLL, poses=replace(STROLL.poses, positions=STROLL.poses.positions * np.nan))
    for motions in ([], [broken]):
        with pytest.raises(MocapError, match="cannot write"):
            write_motions(path, motions)
    with pytest.raises(MocapError, match="must end in one of"):
        write_motions(tmp_path / "out.fbx", [STROLL])
    assert path.read_text() == "precious"


BVH_HABITS = {
    "lower case": str.lower,
    "upper case": str.upper,
    "tabs": lambda text: text.replace(" ", "\t"),
    "decimal commas": lambda text: text.replace(".", ","),
    "blank lines": lambda text: text.replace("\n", " \n\n"),
    "title and comments": lambda text: "Take 3\n" + text.replace("MOTION", "# cut\nMOTION"),
    "braces on the same line": lambda text: text.replace("\n{", " {"),
    "no HIERARCHY": lambda text: text.removeprefix("HIERARCHY\n"),
    "no space in headings": lambda text: text.replace(": ", ":"),
}


@pytest.mark.parametrize("habit", BVH_HABITS)
def test_bvh_as_people_save_it(read, habit):
    recording = read(BVH_HABITS[habit](BVH))
    assert_same(recording.motions[0], STROLL)
    assert not recording.warnings


@pytest.mark.parametrize("promised", [0, 5, 999_999_999])
def test_the_frames_count_and_not_the_header(read, promised):
    recording = read(BVH.replace("Frames: 12", f"Frames: {promised}"))
    assert_same(recording.motions[0], STROLL)
    assert recording.warnings == [f"the header promises {promised} frames, but there are 12"]


def test_a_prop_with_its_own_root_is_left_out(read):
    recording = read(BVH.replace("ROOT", "ROOT Ball\n{\nOFFSET 0 0 0\n}\nROOT"))
    assert_same(*recording.motions, STROLL)
    assert "left out Ball" in recording.warnings[0]


LAST_ROW = BVH.splitlines()[-1]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (
            "JOINT Neck",
            "JIONT Neck",
            "expected OFFSET, CHANNELS, JOINT, End Site or '}', not 'JIONT'",
        ),
        ("Xposition", "Wposition", "expected 6 channels such as Xposition or Zrotation, not 'Wpos"),
        ("CHANNELS 6", "CHANNELS six", "expected 0 to 9 channels, not 'six'"),
        ("CHANNELS 6", "CHANNELS 7", "expected 7 channels"),
        ("OFFSET 0.000000", "OFFSET zero", "expected a number for OFFSET, not 'zero'"),
        ("}\nMOTION", "MOTION", "a '}' is missing: 'Hips' is still open"),
        ("MOTION", "}\nMOTION", "expected MOTION, not '}'"),
        ("Frames: 12\n", "", "expected 'Frames:' and a number"),
        ("Time: 0.0333333", "Time: 0", "Frame Time must be the seconds between frames, not 0"),
        (LAST_ROW, LAST_ROW[:5], "frame 12 has 1 values, but the skeleton has 69 channels"),
        (LAST_ROW, "0 nan" + " 0" * 67, "expected a number for Hips Yposition, not 'nan'"),
        (LAST_ROW, "0 " * 68 + "1e99", "expected a number for RightToeBase Yrotation"),
    ],
    ids=lambda text: text[:20],
)
def test_a_broken_bvh_gets_its_line_and_the_cause(read, old, new, cause):
    with pytest.raises(MocapError, match=re.escape(f"take:{line_of(BVH, old)}: {cause}")):
        read(BVH.replace(old, new, 1))


def chain(joints):
    body = "ROOT a\n{\nOFFSET 0 0 0\nCHANNELS 1 Xrotation\n" + "JOINT b\n{\nOFFSET 0 1 0\n" * joints
    return f"HIERARCHY\n{body}{'}' * (joints + 1)}\nMOTION\nFrames: 1\nFrame Time: 1\n0\n"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "the file is empty"),
        ("Dear diary", "not a motion file"),
        ("version https://git-lfs.github.com/spec/v1", "Git LFS pointer"),
        (BVH[: BVH.index("JOINT Neck")], "the file ends where '}' should be"),
        (BVH[: BVH.index("0.0333333\n") + 10], "there are no frames"),
        (re.sub(r"OFFSET.*", "OFFSET 0 0 0", BVH), "found no arms or legs"),
        (chain(1500), "found no arms or legs"),
        (chain(50_000), "more than 2000 joints"),
        ("<mvnx>\n<subject>\n</mvnx>", "take:3: broken XML: mismatched tag"),
        ("<mvnx><subject/></mvnx>", "there is no segment Pelvis"),
        ('<!DOCTYPE a [<!ENTITY b "c">]><mvnx/>', "declares no XML entities"),
    ],
    ids=lambda text: text[:20],
)
def test_a_file_with_no_motion_says_why(read, text, cause):
    with pytest.raises(MocapError, match=re.escape(cause)):
        read(text)


def test_csv_has_the_documented_columns_and_keeps_names_as_text(tmp_path):
    write_motions(tmp_path / "out.csv", [replace(STROLL, performer="=1+1")])
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text().splitlines()))
    fields = ["x", "y", "z", "qx", "qy", "qz", "qw"]
    assert list(rows[0]) == ["time", "performer", *(f"{j}_{f}" for j in rig.JOINTS for f in fields)]
    assert rows[3]["performer"] == "'=1+1"
    wanted = [*STROLL.poses[3].position("left_hand"), *STROLL.poses[3].rotation("left_hand")]
    assert [float(rows[3][f"left_hand_{f}"]) for f in fields] == pytest.approx(wanted, abs=1e-6)


def rearranged(text, rows=slice(None), columns=slice(None)):
    header, *body = (",".join(line.split(",")[columns]) for line in text.splitlines())
    return "\n".join([header, *body[rows]])


CSV_HABITS = {
    "semicolons and decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "tabs": lambda text: text.replace(",", "\t"),
    "upper case": str.upper,
    "title and empty rows": lambda text: "Take 3\n\n" + text.replace("\n", "\n,,,\n"),
    "sorted backward": lambda text: rearranged(text, rows=slice(None, None, -1)),
    "columns moved": lambda text: rearranged(text, columns=slice(None, None, -1)),
    "no performer": lambda text: re.sub(",(performer|stroll)", "", text),
    "pasted twice": lambda text: text + text,
}


@pytest.mark.parametrize("habit", CSV_HABITS)
def test_csv_as_people_save_it(read, table, habit):
    assert_same(*read(CSV_HABITS[habit](table)).motions, STROLL)


def test_a_joint_with_empty_cells_is_lost_in_that_frame(read, table):
    lines = table.splitlines()
    lines[4] = lines[4].rsplit(",", 7)[0] + "," * 7
    poses = read("\n".join(lines)).motions[0].poses
    assert np.argwhere(poses.confidences == rig.LOST).tolist() == [[3, rig.index("right_toes")]]
    np.testing.assert_allclose(poses.positions, STROLL.poses.positions, atol=1e-4)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("head_qw", "head_w", "take:1: there is no column head_qw"),
        ("0.100000,stroll", "soon,stroll", "take:5: expected a number for time, not 'soon'"),
        ("0.100000,stroll", "0.000000,stroll", "take:5: 'stroll' already has a pose at time 0"),
        ("0.100000,stroll", "0,1,stroll", "take:5: 157 cells, but the header has 156"),
        ("hips_z,hips_qx", "hips_qx,hips_z", "take:2: the rotation of hips is not a unit"),
    ],
)
def test_a_broken_csv_gets_its_line_and_the_cause(read, table, old, new, cause):
    with pytest.raises(MocapError, match=re.escape(cause)):
        read(table.replace(old, new, 1))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 2}, "the file is version 2; this mocap reads version 1"),
        ({"format": "other"}, "not written by mocap convert"),
        ({"bounds": [0, 99]}, "times has shape (12,), not (99,)"),
        ({"times": np.zeros(12)}, "do not increase"),
        ({"rotations": np.zeros((12, 22, 4))}, "not a unit quaternion"),
        ({"performers": np.array([{}])}, "damaged"),
    ],
)
def test_a_wrong_npz_says_why(tmp_path, change, cause):
    write_motions(path := tmp_path / "out.npz", [STROLL])
    with np.load(path) as archive:
        arrays = dict(archive)
    np.savez(path, **{**arrays, **change})
    with pytest.raises(MocapError, match=re.escape(cause)):
        read_motions(path)


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    place=st.floats(0, 1),
    cut=st.integers(0, 200),
    junk=st.sampled_from([b"", b"}", b"0", b"-", b"\n", b'"', b"\xff", b"e11", b"JOINT x {"]),
)
@pytest.mark.parametrize("suffix", [".bvh", ".csv", ".npz"])
def test_any_damage_gives_valid_poses_or_one_line(tmp_path, suffix, place, cut, junk):
    write_motions(path := tmp_path / f"out{suffix}", [stroll(3)])
    content = path.read_bytes()
    start = int(place * len(content))
    path.write_bytes(content[:start] + junk + content[start + cut :])
    try:
        assert all(motion.poses.is_valid() for motion in read_motions(path))
    except MocapError as error:
        assert "\n" not in str(error)
