"""A known motion, written as other programs would, must come back."""

import re
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from harness.exporters import EXPORTERS, Y_UP, Z_UP, stroll
from mocap_core import quat, rig
from mocap_core.errors import MocapError
from mocap_core.motion import Motion
from mocap_core.motion_files import BvhOptions, read_motions, read_recording
from mocap_core.poses import Poses

pytestmark = pytest.mark.filterwarnings("ignore:Gimbal lock")

PLAIN = EXPORTERS["plain"]
STROLL = stroll()
# A source with more vertebrae than the rig leaves a choice of which is the chest.
OUTSIDE_THE_BACK = [joint for joint in range(rig.COUNT) if rig.JOINTS[joint] != "chest"]


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "take.bvh").write_text(text)
        return read_recording(tmp_path / "take.bvh", BvhOptions(**options))

    return read


def assert_same(recording, expected, metres=0.001, degrees=0.1, joints=OUTSIDE_THE_BACK):
    got, wanted = recording.motions[0].poses, expected.poses
    np.testing.assert_allclose(recording.motions[0].times, expected.times, atol=1e-4)
    apart = np.linalg.norm(got.positions - wanted.positions, axis=-1).max(axis=0)
    turned = np.degrees(quat.angle_between(got.rotations, wanted.rotations)).max(axis=0)
    wrong = {
        rig.JOINTS[j]: f"{apart[j]:.3f} m, {turned[j]:.1f} degrees"
        for j in joints
        if apart[j] > metres or turned[j] > degrees
    }
    assert not wrong, wrong


@pytest.mark.parametrize("nameless", [False, True], ids=["named", "nameless"])
@pytest.mark.parametrize("name", EXPORTERS)
def test_a_motion_comes_back_from_each_exporter(read, name, nameless):
    recording = read(replace(EXPORTERS[name], nameless=nameless).bvh(STROLL))
    guessed_rest = recording.findings[0].settings["rest_pose"] == "motion"
    assert_same(recording, STROLL, degrees=5 if guessed_rest else 0.1)
    assert recording.motions[0].poses.confidences.min() == rig.MEASURED


@pytest.mark.parametrize("name", ["unreal", "mixamo_bones_along_y"])
def test_real_motion_comes_back_from_a_nameless_skeleton_with_no_rest_pose(read, data, name):
    [walk] = read_motions(data / "ballplay/bvh/layup-031_015_layup_001_001.bvh")
    text = replace(EXPORTERS[name], nameless=True).bvh(walk)
    assert_same(read(text, floor="0"), walk, degrees=15)


@pytest.mark.parametrize("scale", [0.6, 1.25])
@pytest.mark.parametrize("unit", [1, 0.01, 0.001])
def test_children_and_giants_keep_their_size(read, unit, scale):
    motion = stroll(offsets=rig.REST_OFFSETS * scale)
    assert_same(read(replace(PLAIN, unit=unit).bvh(motion)), motion)


def test_an_unknown_unit_gives_an_average_adult_and_can_be_set(read):
    text = replace(PLAIN, unit=0.3).bvh(short := stroll(offsets=rig.REST_OFFSETS * 0.9))
    assert read(text).motions[0].head_height == pytest.approx(rig.REST_HEAD_HEIGHT, abs=0.01)
    assert_same(read(text, unit="0.3"), short)


def moved(motion, turn, shift=(0, 0, 0)):
    poses = motion.poses
    positions = quat.rotate(turn.as_quat(), poses.positions) + shift
    rotations = quat.multiply(turn.as_quat(), poses.rotations)
    return Motion(motion.performer, motion.times, Poses(positions, rotations, poses.confidences))


@pytest.mark.parametrize("axes", [Y_UP, Z_UP])
def test_someone_lying_on_the_floor_is_not_stood_up(read, axes):
    still = replace(STROLL, poses=STROLL.poses[np.zeros(len(STROLL.times), int)])
    lying = moved(still, Rotation.from_euler("y", -90, degrees=True))
    lying = moved(lying, Rotation.identity(), (0, 0, 0.03 - lying.poses.positions[..., 2].min()))
    recording = read(replace(PLAIN, axes=axes).bvh(lying))
    assert_same(recording, lying)
    assert "never upright" in recording.warnings[0]


def test_a_raised_floor_is_found_and_can_be_set(read):
    raised = moved(STROLL, Rotation.identity(), (0, 0, 1.5))
    assert_same(read(PLAIN.bvh(raised)), STROLL)
    assert_same(read(PLAIN.bvh(raised), floor="0"), raised)


def test_axes_can_be_set(read):
    turned = moved(STROLL, Rotation.from_euler("z", -90, degrees=True))
    assert_same(read(PLAIN.bvh(STROLL), forward="x"), turned)
    upside_down = moved(STROLL, Rotation.from_euler("x", 180, degrees=True))
    assert_same(read(PLAIN.bvh(STROLL), up="-y", floor="0"), upside_down)


def test_a_left_handed_file_keeps_left_on_the_left(read):
    flip = np.array([1, -1, 1])
    poses = STROLL.poses
    mirrored = Poses(poses.positions * flip, poses.rotations * [-1, 1, -1, 1], poses.confidences)
    text = PLAIN.bvh(replace(STROLL, poses=mirrored))
    limbs = [rig.index(f"left_{part}") for part in ("upper_arm", "lower_arm", "foot")]
    assert_same(read(text), STROLL, joints=limbs)
    kept = read(text, handedness="right").motions[0].poses
    np.testing.assert_allclose(kept.positions, mirrored.positions, atol=1e-3)


def test_an_added_t_pose_is_dropped_unless_asked_for(read):
    text = replace(PLAIN, t_pose_first=True).bvh(STROLL)
    assert_same(read(text), STROLL)
    first = read(text, skip_frames=0).motions[0].poses[0]
    assert quat.angle_between(first.rotations, quat.IDENTITY).max() < 1e-4
    with pytest.raises(MocapError, match="only 61 frames"):
        read(text, skip_frames=61)


def test_a_motion_that_starts_from_a_real_t_pose_keeps_it(read):
    poses, ease = STROLL.poses, np.minimum(STROLL.times, 1)[:, None]
    rotations = quat.slerp(quat.IDENTITY, poses.rotations, ease)
    motion = replace(STROLL, poses=Poses.from_rotations(poses.position("hips"), rotations))
    assert_same(read(PLAIN.bvh(motion), floor="0"), motion)


ARMS = ("left_shoulder", "right_shoulder")
LEGS = ("left_upper_leg", "right_upper_leg")


@pytest.mark.parametrize(
    ("without", "nameless"),
    [
        *((limbs, nameless) for limbs in (ARMS, LEGS) for nameless in (False, True)),
        (ARMS[:1], False),
        (LEGS[1:], False),
        (ARMS[1:] + LEGS, False),
        (("neck",), False),
        (("spine",), False),
    ],
)
def test_missing_limbs_are_lost_and_the_rest_comes_back(read, without, nameless):
    recording = read(replace(PLAIN, without=without, nameless=nameless).bvh(STROLL))
    lost = {rig.index(joint) for joint in without}
    for joint, parent in enumerate(rig.PARENTS):
        lost |= {joint} if parent in lost else set()
    poses = recording.motions[0].poses
    assert set(np.flatnonzero(poses.confidences[0] == rig.LOST)) == lost
    assert_same(recording, STROLL, joints=set(range(rig.COUNT)) - lost)
    assert poses.is_valid()
    np.testing.assert_allclose(poses.offsets()[:, 1:], STROLL.poses.offsets()[:, 1:], atol=0.005)


def test_a_skeleton_without_toes_or_end_sites_loses_only_its_toes(read):
    recording = read(replace(PLAIN, without=("left_toes", "right_toes")).bvh(STROLL))
    toes = {rig.index("left_toes"), rig.index("right_toes")}
    assert set(np.flatnonzero(recording.motions[0].poses.confidences[0] == rig.LOST)) == toes
    assert_same(recording, STROLL, joints=set(range(rig.COUNT)) - toes)


def test_joints_can_be_named_or_switched_off(read):
    exporter = replace(PLAIN, arm="a{l}1,a{l}2,a{l}3,a{l}4", without=ARMS[1:])
    text = exporter.bvh(STROLL)
    assert read(text).motions[0].poses.confidence("left_hand")[0] == rig.LOST
    recording = read(text, joints={"left_hand": "AL4", "right_lower_leg": "none"})
    assert_same(recording, STROLL, joints=range(rig.index("left_hand") + 1))
    assert recording.motions[0].poses.confidence("right_toes")[0] == rig.LOST
    with pytest.raises(MocapError, match="unknown joint 'Haed'; did you mean 'Head'"):
        read(text, joints={"head": "Haed"})


def test_the_gaze_can_be_levelled(read):
    poses = STROLL.poses[np.arange(len(STROLL.times))]
    poses.rotation("head")[:] = quat.multiply(poses.rotation("head"), quat.about(np.eye(3)[1], 0.5))
    head = read(PLAIN.bvh(replace(STROLL, poses=poses)), level_gaze=True).motions[0].poses
    assert abs(np.median(quat.rotate(head.rotation("head"), np.eye(3)[0])[:, 2])) < 0.01


def test_position_channels_may_hold_only_the_change_from_the_offset(read):
    head, table = replace(PLAIN, translations=True).bvh(STROLL).split("Frame Time: 0.0333333\n")
    values = np.loadtxt(table.splitlines()).reshape(len(STROLL.times), -1, 6)
    values[:, 1:, :3] = 0
    rows = "\n".join(" ".join(map(str, row.ravel())) for row in values)
    assert_same(read(f"{head}Frame Time: 0.0333333\n{rows}"), STROLL)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"unit": "furlong"}, "unit: expected m, dm, cm"),
        ({"unit": "0"}, "unit: expected"),
        ({"floor": "nan"}, "floor: expected auto or metres"),
        ({"up": "y", "forward": "-y"}, "along the up axis"),
        ({"joints": {"left_hnad": "x"}}, "did you mean 'left_hand'"),
    ],
)
def test_bad_options_are_named(options, cause):
    with pytest.raises(MocapError, match=re.escape(cause)):
        BvhOptions(**options)


def test_hips_that_travel_past_a_fixed_root_are_not_taken_for_a_change(read):
    passing = moved(STROLL, Rotation.identity(), (-4, 0, 0))
    passing.poses.positions[3:, :, 0] += 3.2
    assert_same(read(EXPORTERS["unreal_through_blender"].bvh(passing), skip_frames=0), passing)
