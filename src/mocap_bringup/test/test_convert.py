import json
import subprocess
import tracemalloc
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

from harness.exporters import EXPORTERS, stroll
from harness.gateway import dancers
from harness.needs import program
from mocap_bringup import progress
from mocap_bringup.bench import files
from mocap_bringup.bench.crowd import Crowd
from mocap_bringup.cli import main
from mocap_core import rig
from mocap_core.motion import Motion
from mocap_core.motion_files import read_motions, write_chunks, write_motions
from mocap_core.poses import Poses

ROOT = Path(__file__).parents[3]
STROLL = stroll(20)


@pytest.fixture(autouse=True)
def take(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "take.bvh").write_text(EXPORTERS["brekel"].bvh(STROLL))


def test_a_motion_survives_every_format_in_turn(tmp_path):
    names = ["take.bvh", "a.csv", "b.npz", "c.bvh", "as-a-take", "one.mcap", "d.csv.xz"]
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


def as_three_js_plays(file, times):
    script = (ROOT / "testing/harness/three_reader.mjs").read_text()
    command = [program("node"), "--input-type=module", "-", file, *map(str, times)]
    web = ROOT / "src/mocap_relay/web"
    frames = json.loads(subprocess.check_output(command, input=script, text=True, cwd=web))
    # From y up and facing +z
    return (np.array([frame[key] for frame in frames])[..., [2, 0, 1]] for key in ("bones", "skin"))


@pytest.mark.parametrize(("name", "performers"), [("a.bvh", 1), ("a.glb", 2), ("a.gltf", 1)])
def test_three_js_plays_what_is_written_from_a_take(tmp_path, data, name, performers):
    [shot] = read_motions(data / "cmu/bvh/06_14.bvh.xz")
    motions = [shot, STROLL][:performers]
    write_motions(tmp_path / "night", motions)
    assert main(["convert", "night", name]) == 0
    times = np.array([0, 0.5, 2.125, 2.25, 3.9])  # Either side of the writers' first block
    bones, skin = as_three_js_plays(tmp_path / name, times)
    expected = np.concatenate([motion.at(times).positions for motion in motions], axis=1)
    np.testing.assert_allclose(bones, expected, atol=1e-3)
    if name != "a.bvh":
        extent = np.stack([expected.min(axis=1), expected.max(axis=1)], axis=1)
        np.testing.assert_allclose(skin, extent, atol=0.2)


@pytest.mark.parametrize("name", ["a.bvh", "a.csv", "a.npz", "a.glb", "a.gltf"])
def test_a_writer_does_not_keep_the_frames(tmp_path, name):
    poses = Poses.stack([dancers(frame / 60)[0] for frame in range(100)])

    def peak(chunks):
        pieces = ([Motion("Ada", (100 * n + np.arange(100)) / 60, poses)] for n in range(chunks))
        tracemalloc.start()
        try:
            assert write_chunks(tmp_path / name, pieces)[0].frames == 100 * chunks
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(18) - peak(6) < 1200 * 1416 / 4  # A quarter of the added frames' size


def test_a_long_job_tells_its_progress(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(progress, "PATIENCE_S", 0)
    monkeypatch.setattr(progress, "LOG_EVERY_S", 0)
    write_motions(tmp_path / "night", [STROLL])
    assert main(["convert", "night", "a.npz"]) == 0
    lines = capsys.readouterr().err.splitlines()
    assert (lines[0].split()[0], lines[1], lines[-1]) == ("reading", "writing  25%", "writing 100%")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("absent.bvh out.csv", "cannot read absent.bvh"),
        ("cut.bvh out.csv", "cut.bvh:"),
        ("take.bvh out.fbx", "must end in one of .bvh, .csv, .npz"),
        ("take.bvh nowhere/out.csv", "cannot write nowhere/out.csv"),
        ("take.bvh nowhere/out.mcap", "cannot write nowhere/out.mcap"),
        ("take.bvh night --performer Ada", "unknown performer"),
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


def test_the_benchmark_of_length_runs_the_real_commands(tmp_path):
    if not Path("/proc/self/status").exists():
        pytest.skip("needs Linux")
    write_motions(clip := tmp_path / "clip.npz", [stroll(20)])
    cpu, memory = files.measure_job(files.JOBS[0]._replace(seconds=0.5), Crowd([clip]), tmp_path)
    assert cpu.value > 0 and memory.value >= 0
    lengths = [len(read_motions(path)[0].times) for path in sorted(tmp_path.glob("*.csv"))]
    assert lengths == [30, 30, 300]
