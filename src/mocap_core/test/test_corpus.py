import numpy as np
import pytest

from mocap_core import quat, rig
from mocap_core.arrays import X
from mocap_core.errors import MocapError
from mocap_core.motion_files import BvhOptions, read_motions, read_recording


def test_a_segment_is_the_same_body_as_the_bvh_it_came_from(data):
    segments = read_recording(data / "cmu/corpus/train/06.npz").segments
    segment = next(each for each in segments if each.clip_id == "06_03")
    (original,) = read_motions(data / "cmu/bvh/06_03.bvh.xz", BvhOptions(restore_bones=True))
    assert (segment.source_frame, segment.source_fps) == (96, 120)

    # The original's frame 0 is an added T-pose, which its reader drops.
    expected = original.at(segment.motion.times + (segment.source_frame - 1) / segment.source_fps)
    poses = segment.motion.poses
    assert np.abs(poses.positions - expected.positions)[..., :2].max() < 0.015
    turned = np.degrees(quat.angle_between(poses.rotations, expected.rotations))
    # The gaze is levelled, and the spine's and neck's bones are fitted to the whole subject.
    fitted = [rig.index(joint) for joint in ("spine", "neck", "head")]
    assert np.delete(turned, fitted, axis=1).max() < 3


@pytest.mark.parametrize("name", ["cmu/corpus/train/10.npz", "ballplay/ballplay.npz"])
def test_a_subject_stands_on_the_floor_and_looks_level(data, name):
    motions = read_motions(data / name)
    assert [motion.performer for motion in motions] == list(np.load(data / name)["clip_ids"])
    gaze = np.concatenate([quat.rotate(each.poses.rotation("head"), X) for each in motions])
    assert abs(np.median(gaze[:, 2])) < 0.02
    for motion in motions:
        assert 0.01 < np.percentile(motion.poses.positions[..., 2].min(axis=1), 10) < 0.06
        assert motion.head_height == pytest.approx(motions[0].head_height)


@pytest.mark.parametrize(
    ("key", "damage", "cause"),
    [
        ("clip_bounds", lambda bounds: bounds[::-1], "clip_bounds"),
        ("parents", lambda parents: parents + 1, "parents"),
        ("quat", lambda quats: quats // 2, "unit quaternions"),
        ("root_pos", lambda root: root[1:], "root_pos has shape"),
        ("root_pos", lambda root: root * np.nan, "finite"),
        ("fps", lambda fps: 0, "frames a second"),
    ],
)
def test_a_damaged_corpus_is_refused_with_its_cause(data, tmp_path, key, damage, cause):
    arrays = dict(np.load(data / "cmu/corpus/train/26.npz"))
    np.savez(tmp_path / "bad.npz", **{**arrays, key: damage(arrays[key])})
    with pytest.raises(MocapError, match=cause):
        read_motions(tmp_path / "bad.npz")
