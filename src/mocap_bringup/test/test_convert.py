from itertools import pairwise

import numpy as np
import pytest

from harness.exporters import EXPORTERS, stroll
from mocap_bringup.cli import main
from mocap_core import rig
from mocap_core.motion import Motion
from mocap_core.motion_files import read_motions, write_motions

STROLL = stroll(20)


@pytest.fixture(autouse=True)
def take(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "take.bvh").write_text(EXPORTERS["brekel"].bvh(STROLL))


def test_a_motion_survives_every_format_in_turn(tmp_path):
    names = ["take.bvh", "a.csv", "b.npz", "c.bvh", "d.csv.xz"]
    for source, target in pairwise(names):
        assert main(["convert", source, target]) == 0
    [motion] = read_motions(tmp_path / "d.csv.xz")
    np.testing.assert_allclose(motion.poses.positions, STROLL.poses.positions, atol=1e-4)


def test_the_guesses_are_printed_as_flags_that_give_the_same_file(tmp_path, capsys):
    main(["convert", "take.bvh", "a.csv", "-v"])
    said = capsys.readouterr().out
    assert "take: BVH, 20 frames, 0.63 s at 30 Hz" in said
    assert "left_lower_arm   foreArm_L" in said
    flags = [word for word in said.split() if word.startswith("--")]
    assert {"--unit=cm", "--up=y", "--skip-frames=1"} <= set(flags)
    assert main(["convert", "take.bvh", "b.csv", *flags]) == 0
    assert "guessed" not in capsys.readouterr().out
    assert (tmp_path / "a.csv").read_text() == (tmp_path / "b.csv").read_text()


def test_flags_overrule_guesses(tmp_path, capsys):
    main(["convert", "take.bvh", "a.npz", "--unit", "0.011", "--joint", "right_hand=none"])
    [motion] = read_motions(tmp_path / "a.npz")
    assert motion.head_height == pytest.approx(1.1 * rig.REST_HEAD_HEIGHT, abs=0.01)
    assert "lost     right_hand" in capsys.readouterr().out


def test_one_performer_can_be_picked(tmp_path):
    write_motions(tmp_path / "two.csv", [STROLL, Motion("Ada", STROLL.times, STROLL.poses)])
    assert main(["convert", "two.csv", "one.npz", "--performer", "Ada"]) == 0
    assert [motion.performer for motion in read_motions(tmp_path / "one.npz")] == ["Ada"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("absent.bvh out.csv", "cannot read absent.bvh"),
        ("cut.bvh out.csv", "cut.bvh:"),
        ("take.bvh out.fbx", "must end in one of .bvh, .csv, .npz"),
        ("take.bvh nowhere/out.csv", "cannot write nowhere/out.csv"),
        ("take.bvh take.bvh", "is the input"),
        ("take.bvh out.csv --up w", "up: unknown value 'w'"),
        ("take.bvh out.csv --joint head", "expected pairs"),
        ("take.bvh out.csv --performer tke", "did you mean 'take'"),
        ("out.csv again.npz --unit cm", "only for BVH and MVNX"),
    ],
)
def test_bad_input_is_one_line_and_nothing_is_lost(tmp_path, capsys, arguments, cause):
    (tmp_path / "cut.bvh").write_text((tmp_path / "take.bvh").read_text()[:-50])
    write_motions(tmp_path / "out.csv", [STROLL])
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert main(["convert", *arguments.split()]) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert cause in line
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
