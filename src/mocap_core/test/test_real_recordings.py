"""Real files, against what is known of them independently."""

import functools
import itertools
import re

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from mocap_core import quat, rig
from mocap_core.arrays import X, Z
from mocap_core.motion_files import BvhOptions, read_motions, read_recording, write_motions
from mocap_core.text_files import read_text

FOLDERS = ("bvh-dialects", "cmu/bvh", "accad/bvh", "ballplay/bvh", "xsens")
# The first somersaults through the air. The second is horizontal in the file itself.
NOT_STANDING = ("dynamicus", "slimevr-head-root")
UNITS_AND_UPS = {
    "rokoko": ("cm", "y"),
    "optitrack-metres": ("m", "y"),
    "xsens-names-crlf": ("cm", "y"),
    "z-up-inches": ("inch", "z"),
    "z-up-fingers-crlf": ("inch", "z"),
    "inches-no-neck": ("inch", "y"),
    "blender-rigify-metres": ("m", "y"),
    "slimevr-head-root": ("cm", "y"),
    "daz-genesis-one-frame": ("cm", "y"),
}

read = functools.cache(read_recording)


def files(folder):
    paths = [path for path in sorted(folder.iterdir()) if path.suffix != ".csv"]
    assert paths
    return paths


def scipy_positions(text):
    """Every joint's world position, by name, from a reader that shares nothing with ours."""
    head, table = re.split(r"Frame Time:.*", text)
    columns = iter(np.loadtxt(table.splitlines(), ndmin=2).T)
    stack, positions = [(np.zeros(3), Rotation.identity())], {}
    joint = r"(?:ROOT|JOINT)\s+(\S+)\s*\{\s*OFFSET(.*)\s*CHANNELS\s+\d(.*)|End Site[^}]*\}|(\})"
    for name, offset, channels, closing in re.findall(joint, head):
        if closing:
            stack.pop()
        elif name:
            values = {channel: next(columns) for channel in channels.split()}
            moves = [values.pop(f"{axis}position") for axis in "XYZ" if f"{axis}position" in values]
            shift = np.transpose(moves) if moves else np.array(offset.split(), float)
            order = "".join(channel[0] for channel in values)
            turn = Rotation.from_euler(order, np.transpose([*values.values()]), degrees=True)
            at, above = stack[-1]
            positions[name] = at + above.apply(shift)
            stack.append((positions[name], above * turn))
    return positions


@pytest.mark.parametrize("folder", FOLDERS)
def test_every_file_is_a_rigid_person_on_the_floor(data, folder):
    for path in files(data / folder):
        [motion], [findings] = read(path).motions, read(path).findings
        poses, offsets = motion.poses, motion.poses.offsets()
        assert poses.is_valid(), path
        assert 1.35 < motion.head_height < 1.75, path
        touches, rests = np.percentile(poses.positions[..., 2].min(axis=1), (1, 10))
        assert touches < 0.07 and rests > -0.04, path
        assert np.abs(offsets - offsets[0]).max() < 1e-9, path
        assert np.linalg.norm(offsets[0, 1:], axis=-1).min() > 0.015, path
        assert findings.errors.max() < 0.015, path
        assert findings.settings["handedness"] == "right", path
        if motion.performer not in NOT_STANDING:
            assert np.median(quat.rotate(poses.rotation("upper_chest"), Z)[:, 2]) > 0.5, path
            assert np.median(poses.position("head")[:, 2]) > 1, path
            assert not read(path).warnings, path


@pytest.mark.parametrize("folder", FOLDERS)
def test_no_rotation_is_a_t_pose_facing_forward(data, folder):
    for path in files(data / folder):
        offsets = read(path).motions[0].poses[0].offsets()
        bones = dict(zip(rig.JOINTS[1:], offsets[1:], strict=True))
        for side, sign in (("left", 1), ("right", -1)):
            for part in ("lower_arm", "hand", "lower_leg", "foot"):
                bone = bones[f"{side}_{part}"]
                wanted = (0, sign, 0) if part in ("lower_arm", "hand") else (0, 0, -1)
                assert bone @ wanted > 0.999 * np.linalg.norm(bone), (path, side, part)
            assert bones[f"{side}_upper_leg"][1] * sign > 0.05, path
            assert bones[f"{side}_toes"][0] > 0.04, path


@pytest.mark.parametrize("name", UNITS_AND_UPS)
def test_units_and_axes_are_the_documented_ones(data, name):
    settings = read(data / f"bvh-dialects/{name}.bvh").findings[0].settings
    assert (settings["unit"], settings["up"]) == UNITS_AND_UPS[name]


@pytest.mark.parametrize(
    ("name", "metres", "wrist"),
    [
        ("bvh-dialects/rokoko.bvh", 0.01, "LeftHand"),
        ("bvh-dialects/z-up-inches.bvh", 0.0254, "LeftHand"),
        ("bvh-dialects/z-up-fingers-crlf.bvh", 0.0254, "LeftHand"),
        ("bvh-dialects/xsens-names-crlf.bvh", 0.01, "LeftWrist"),
        ("cmu/bvh/06_14.bvh.xz", 0.056444, "LeftFingerBase"),
        ("cmu/bvh/10_03.daz.bvh.xz", 0.01, "lHand"),
        ("cmu/bvh/135_09.from-amc.bvh.xz", 0.01, "LeftFingerBase"),
        ("accad/bvh/Female1_A01_Stand.bvh", 0.01, "LeftHand"),
    ],
)
def test_joints_are_where_scipy_puts_them(data, name, metres, wrist):
    [motion], [findings] = read(data / name).motions, read(data / name).findings
    assert findings.joints["left_hand"] == wrist
    theirs = scipy_positions(read_text(data / name))
    roles = [role for role in rig.JOINTS if findings.joints[role] in theirs]
    assert len(roles) >= 18
    wanted = np.stack([theirs[findings.joints[role]] for role in roles], axis=1) * metres
    wanted = wanted[int(findings.settings["skip_frames"]) :].reshape(-1, 3)
    got = np.stack([motion.poses.position(role) for role in roles], axis=1).reshape(-1, 3)
    got, wanted = got - got.mean(axis=0), wanted - wanted.mean(axis=0)
    turn, _ = Rotation.align_vectors(got, wanted)
    assert np.linalg.norm(turn.apply(wanted) - got, axis=-1).max() < 0.01


def test_a_written_bvh_means_the_same_to_scipy(data, tmp_path):
    [motion] = read(data / "cmu/bvh/06_14.bvh.xz").motions
    write_motions(tmp_path / "out.bvh", [motion])
    theirs = np.stack([*scipy_positions(read_text(tmp_path / "out.bvh")).values()], axis=1)
    np.testing.assert_allclose(theirs[..., [2, 0, 1]] / 100, motion.poses.positions, atol=1e-4)


def test_the_bvh_and_the_mvnx_of_one_take_agree(data):
    bvh, mvnx = (read(data / f"xsens/upper-body.{kind}").motions[0] for kind in ("bvh", "mvnx.xz"))
    # The BVH has a T-pose in place of the first frame.
    np.testing.assert_allclose(bvh.poses.positions, mvnx.poses.positions[1:], atol=0.003)
    assert np.degrees(quat.angle_between(bvh.poses.rotations, mvnx.poses.rotations[1:])).max() < 0.5
    for motion in (bvh, mvnx):
        assert motion.poses.confidence("left_foot").max() == rig.INFERRED
        assert motion.poses.confidence("left_hand").min() == rig.MEASURED


@pytest.mark.parametrize(("restore", "key"), [(False, "offsets"), (True, "offsets_full")])
def test_a_cmu_clip_agrees_with_the_corpus(data, restore, key):
    corpus = np.load(next(data.glob("cmu/corpus/*/06.npz")))
    clip = list(corpus["clip_ids"]).index("06_14")
    start, stop = corpus["clip_bounds"][clip : clip + 2]
    local = corpus["quat"][start:stop].astype(float)
    at, turns = [corpus["root_pos"][start:stop]], [Rotation.from_quat(local[:, 0])]
    for joint, parent in list(enumerate(corpus["parents"]))[1:]:
        at.append(at[parent] + turns[parent].apply(corpus[key][joint]))
        turns.append(turns[parent] * Rotation.from_quat(local[:, joint]))
    [motion] = read_motions(data / "cmu/bvh/06_14.bvh.xz", BvhOptions(restore_bones=restore))
    poses = motion.poses[corpus["source_frame"][clip] - 1 + 2 * np.arange(stop - start)]
    for role, name in (
        ("head", "Head"),
        ("left_hand", "LeftFingerBase"),
        ("right_foot", "RightFoot"),
    ):
        wanted = at[list(corpus["joint_names"]).index(name)][:, [2, 0, 1]]
        np.testing.assert_allclose(poses.position(role), wanted, atol=0.015)


def test_cmu_s_added_t_pose_is_the_rig_s(data):
    [motion] = read_motions(data / "cmu/bvh/07_01.bvh", BvhOptions(skip_frames=0))
    turned = np.degrees(quat.angle_between(motion.poses.rotations[0], quat.IDENTITY))
    assert turned[rig.index("left_upper_leg") :].max() < 1.5
    assert turned[rig.index("head")] < 0.1


def test_added_frames_go_and_real_ones_stay(data):
    for path in (
        *files(data / "cmu/bvh"),
        *files(data / "accad/bvh"),
        *files(data / "ballplay/bvh"),
    ):
        skipped = int(read(path).findings[0].settings["skip_frames"])
        added = "cmu" in path.parts[-3] and "amc" not in path.name
        assert 4 <= skipped <= 8 if "daz" in path.name else skipped == added, path


@pytest.mark.parametrize("name", ["cmu/bvh/35_01.bvh", "bvh-dialects/inches-no-neck.bvh"])
def test_a_walker_faces_the_way_they_go(data, name):
    poses = read(data / name).motions[0].poses
    way = poses.position("hips")[-1] - poses.position("hips")[0]
    for joint in ("hips", "upper_chest", "head", "left_foot", "right_lower_leg"):
        facing = quat.rotate(poses.rotation(joint), X).mean(axis=0)
        assert facing @ way > 0.75 * np.linalg.norm(way), joint


@pytest.mark.parametrize(
    "name", ["rokoko", "dynamicus", "blender-rigify-metres", "z-up-mixed-orders", "inches-no-neck"]
)
def test_shape_alone_finds_the_joints_that_names_do(data, tmp_path, name):
    path, count = data / f"bvh-dialects/{name}.bvh", itertools.count()
    text = re.sub(r"(ROOT|JOINT) \S+", lambda match: f"{match[1]} n{next(count)}", read_text(path))
    (tmp_path / "nameless.bvh").write_text(text)
    [nameless] = read_motions(tmp_path / "nameless.bvh")
    np.testing.assert_allclose(nameless.poses.positions, read(path).motions[0].poses.positions)


def test_a_skeleton_that_hangs_from_a_headset_has_lost_arms(data):
    recording = read(data / "bvh-dialects/slimevr-head-root.bvh")
    joints = recording.findings[0].joints
    assert (joints["hips"], joints["head"], joints["left_foot"]) == ("Hip", "Head", "Left-Ankle")
    lost = np.flatnonzero(recording.motions[0].poses.confidences[0] == rig.LOST)
    assert lost.tolist() == list(range(rig.index("left_shoulder"), rig.index("left_upper_leg")))
    assert "never upright" in recording.warnings[0]
