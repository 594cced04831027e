"""Recordings of a Unity stage."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from harness.avatars import errors, shot, stage_message, standing
from mocap_core import quat, rig, unity_stage
from mocap_core.axes import UNITY
from mocap_core.errors import MocapError
from mocap_core.motion_files import BvhOptions, read_motions, read_recording
from mocap_core.poses import Poses

pytestmark = pytest.mark.filterwarnings("ignore:Gimbal lock")

SENT = [rig.index(bone) for bone in unity_stage.BONES]
LINE = stage_message(Poses.t_pose())


@pytest.fixture
def read(tmp_path):
    def read(lines, **options):
        file = tmp_path / "take.jsonl"
        file.write_text("\n".join(lines), encoding="utf-8")
        return read_recording(file, BvhOptions(**options))

    return read


def test_euler_angles_are_unitys():
    known = UNITY.rotations_in(np.array([0.12768, 0.14488, 0.23930, 0.95155]))
    assert_allclose(unity_stage.euler_angles(known), [10, 20, 30], atol=2e-3)
    angles = np.random.default_rng(0).uniform(-180, 180, (200, 3))
    angles[:20, 0] = [90, -90] * 10
    turns = Rotation.from_euler("zxy", angles[:, [2, 0, 1]], degrees=True)
    ours = unity_stage.euler_angles(UNITY.rotations_in(turns.as_quat()))
    again = Rotation.from_euler("zxy", ours[:, [2, 0, 1]], degrees=True)
    assert (again * turns.inv()).magnitude().max() < 1e-6


def test_avatars_share_a_timeline_at_60_hz_or_the_rate_given(read):
    lines = [stage_message(Poses.t_pose(), name=n) for n in ("Zoë", "Zoë", "", "", "Zoë", "Zoë")]
    zoe, unnamed = read(lines).motions
    assert (zoe.performer, unnamed.performer) == ("Zoë", "take")
    assert_allclose(zoe.times * 60, [0, 1, 2, 3])
    assert_allclose(unnamed.times * 60, [1, 2])
    assert_allclose(zoe.poses.positions[3], Poses.t_pose().positions, atol=1e-6)
    assert_allclose(read(lines, frame_rate=50, skip_frames=1).motions[0].times, [0, 0.02, 0.04])


def test_the_rate_of_a_bvh_can_be_overruled_too(data):
    (motion,) = read_motions(data / "xsens/full-body-9-frames.bvh", BvhOptions(frame_rate=10))
    assert_allclose(np.diff(motion.times), 0.1)


@pytest.mark.parametrize(("kind", "rest_pose"), [("along_y", "auto"), ("random", "first_frame")])
def test_rest_rotations_come_from_the_motion_or_a_first_t_pose(read, data, kind, rest_pose):
    poses = shot(data).poses[::24]
    frames = [standing(poses[0], quat.identity(rig.COUNT)), *poses]
    lines = [stage_message(pose, kind) for pose in frames[rest_pose == "auto" :]]
    got = read(lines, rest_pose=rest_pose).motions[0].poses[-len(poses) :]
    centimetres, degrees = errors(got, poses)
    assert degrees[SENT].max() < 0.5
    assert centimetres[rig.index("left_upper_leg") :].max() < 0.01
    assert np.ptp(got.offsets(), axis=0).max() < 1e-9


@pytest.mark.parametrize(
    "lines",
    [
        ["\ufeffSession 3", "", LINE + "\r", "", LINE, ""],
        [json.dumps([json.loads(LINE)] * 2, indent=2, sort_keys=True)],
        [LINE + LINE],
    ],
)
def test_layout_does_not_matter(read, lines):
    recording = read(lines)
    assert (len(recording.motions[0].times), recording.warnings) == (2, [])


def test_what_is_left_out_is_told(read):
    recording = read([LINE, "paused", LINE, LINE[:500]])
    assert len(recording.motions[0].times) == 2
    assert "line 4" in recording.warnings[0]
    assert "before line 3" in recording.warnings[1]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (LINE.replace(":", "", 1), ":2: broken JSON"),
        (LINE.replace("1.0", "NaN", 1), ":2: worldPosition needs a finite number"),
        (LINE.replace("skeletonDataRot", "rot"), ":2: skeletonDataRot must be a list of 18"),
        ('{"a":' * 100_000, ":2: broken JSON"),
    ],
    ids=["syntax", "nan", "missing", "deep"],
)
def test_a_broken_line_is_named(read, line, cause):
    with pytest.raises(MocapError, match=cause):
        read([LINE, line, LINE])


def test_settings_that_cannot_be_followed_are_refused(read, data):
    with pytest.raises(MocapError, match="unit does not apply"):
        read([LINE], unit="cm")
    with pytest.raises(MocapError, match="'Ada' does not start in a T-pose"):
        read([stage_message(shot(data).poses[100])], rest_pose="first_frame")
