"""Retargeting and XR offsets, against SciPy's rotations and a scene graph like Unity's."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from mocap_core import rig

FEET = [rig.index("left_foot"), rig.index("right_foot")]
OPTIONAL = ("chest", "upper_chest", "neck", "left_shoulder", "right_shoulder", "left_toes")


class Model:
    """A humanoid with arbitrary bone axes, which rests in an A-pose and faces anywhere."""

    def __init__(self, legs, lacks=()):
        self.offsets = rig.REST_OFFSETS * 0.8
        for side in rig.SIDES:
            for joint in ("lower_leg", "foot"):
                index = rig.index(f"{side}_{joint}")
                self.offsets[index] = rig.REST_OFFSETS[index] * legs
            self.offsets[rig.index(f"{side}_upper_leg")] = [0.03, 0, -0.15]
            self.offsets[rig.index(f"{side}_upper_leg"), 1] = 0.09 * legs * (side == "left" or -1)
        self.ankle_height = 0.12
        self.offsets[0, 2] = 0.15 + 0.83 * legs + self.ankle_height
        self.axes = Rotation.random(rig.COUNT, random_state=4)
        self.present = np.array([joint not in lacks for joint in rig.JOINTS])

        droop = np.zeros((rig.COUNT, 3))
        for joint in ("upper_arm", "lower_arm", "hand"):
            droop[rig.index(f"left_{joint}"), 0] = -0.8
            droop[rig.index(f"right_{joint}"), 0] = 0.8
        self.rest = self.bones(self.offsets[0], about_z(2.0) * Rotation.from_rotvec(droop))

    def bones(self, hips, turns):
        """The model's bones when each is turned this way from the T-pose."""
        return {
            "positions": walk(hips, turns, self.offsets).tolist(),
            "rotations": (turns * self.axes).as_quat().tolist(),
            "confidences": (2 * self.present).tolist(),
        }

    def turns(self, driven):
        return Rotation.from_quat(driven["rotations"]) * self.axes.inv()

    def positions(self, driven):
        return walk(driven["hips"], self.turns(driven), self.offsets)


def about_z(angle):
    return Rotation.from_rotvec([0, 0, angle])


def walk(hips, turns, offsets):
    positions = np.tile(np.asarray(hips, float), (rig.COUNT, 1))
    for joint, parent in list(enumerate(rig.PARENTS))[1:]:
        positions[joint] = positions[parent] + turns[parent].apply(np.array(offsets[joint]))
    return positions


def performer(hips, turns, size=1.0):
    positions = walk(hips, turns, rig.REST_OFFSETS * size)
    return {"positions": positions.tolist(), "rotations": turns.as_quat().tolist()}


def angles(turns, quaternions):
    return (turns.inv() * Rotation.from_quat(quaternions)).magnitude()


@pytest.fixture
def turns():
    return Rotation.random(rig.COUNT, random_state=5)


def test_a_model_with_odd_rest_rotations_takes_the_performers_pose(csharp, turns):
    model = Model(legs=1.0)
    given = {"rest": model.rest, "performers": [performer([1, 2, 0.9], turns)]}
    [driven] = csharp("retarget", given)["driven"]
    assert angles(turns, model.turns(driven).as_quat()).max() < 1e-4


@pytest.mark.parametrize(("legs", "size"), [(0.4, 1.0), (1.5, 0.7)])
def test_a_planted_foot_stays_planted_on_the_floor(csharp, legs, size):
    planted = np.array([2.0, -1.0, 0.08 * size])
    performers = []
    for seed in range(5):
        turns = Rotation.random(rig.COUNT, random_state=seed)
        ankle = walk([0, 0, 0], turns, rig.REST_OFFSETS * size)[FEET[0]]
        performers.append(performer(planted - ankle, turns, size))
    model = Model(legs)

    for driven in csharp("retarget", {"rest": model.rest, "performers": performers})["driven"]:
        expected = [*planted[:2] * legs / size, model.ankle_height]
        assert model.positions(driven)[FEET[0]] == pytest.approx(expected, abs=1e-4)


def test_unscaled_travel_keeps_a_small_model_where_the_performer_is(csharp):
    model = Model(legs=0.4)
    standing = performer([3, -2, 0.95], Rotation.identity(rig.COUNT))
    given = {"rest": model.rest, "performers": [standing], "scale_travel": False}
    [driven] = csharp("retarget", given)["driven"]
    between_feet = model.positions(driven)[FEET].mean(axis=0)
    assert between_feet == pytest.approx([3, -2, model.ankle_height], abs=1e-4)


@pytest.mark.parametrize(("lacks", "top"), [(OPTIONAL[1:], "chest"), (OPTIONAL, "spine")])
def test_the_top_of_a_short_spine_turns_with_the_upper_chest(csharp, turns, lacks, top):
    model = Model(1.0, lacks)
    given = {"rest": model.rest, "performers": [performer([0, 0, 1], turns)]}
    [driven] = csharp("retarget", given)["driven"]
    turned = model.turns(driven)[rig.index(top)]
    assert angles(turns[rig.index("upper_chest")], turned.as_quat()) < 1e-4


@pytest.mark.parametrize("lacks", [(), OPTIONAL])
def test_a_model_is_sent_as_the_whole_rig_with_steady_bones(csharp, turns, lacks):
    model = Model(0.7, lacks)
    # A bone that the model lacks cannot bend.
    quaternions = turns.as_quat()
    for joint in np.flatnonzero(~model.present):
        quaternions[joint] = quaternions[rig.PARENTS[joint]]
    poses = [Rotation.identity(rig.COUNT), Rotation.from_quat(quaternions)]
    bones = [model.bones([1, 2, 0.8], pose) for pose in poses]

    result = csharp("retarget", {"rest": model.rest, "bones": bones})

    assert result["head_height"] == pytest.approx(model.offsets[:6, 2].sum(), abs=1e-5)
    parents, offsets = list(rig.PARENTS[1:]), []
    for pose, given, sent in zip(poses, bones, result["sent"], strict=True):
        positions = np.array(sent["positions"])
        assert angles(pose, sent["rotations"]).max() < 1e-4
        assert np.allclose(positions[model.present], np.array(given["positions"])[model.present])
        assert sent["confidences"] == (1 + model.present).tolist()
        offsets.append(pose[parents].inv().apply(positions[1:] - positions[parents]))
    assert np.allclose(*offsets, atol=1e-5)
    assert np.linalg.norm(offsets[0], axis=1).min() > 0.02


def test_an_xr_rig_in_a_t_pose_gives_the_rigs_joints(csharp):
    # In OpenXR's own axes, facing -z with palms down. A grip's -z runs toward the thumb, its +y
    # toward the arm, and its +x out of the left palm or the back of the right hand.
    x, y, z = np.eye(3)
    grips = [np.column_stack([-y, x, z]), np.column_stack([y, -x, z])]
    turn = Rotation.from_rotvec(0.7 * y)
    rotations = turn * Rotation.from_matrix([np.eye(3), *grips])
    positions = turn.apply([[0, 1.6, -0.1], [-0.8, 1.4, 0], [0.8, 1.4, 0]])
    in_unity = {
        "positions": (positions * [1, 1, -1]).tolist(),
        "rotations": (rotations.as_quat() * [-1, -1, 1, 1]).tolist(),
    }

    pose = csharp("xr", in_unity)

    joints = [rig.index(joint) for joint in rig.THREE_POINTS]
    expected = about_z(0.7).apply([[0, 0, 1.6], [0, 0.72, 1.4], [0, -0.72, 1.4]])
    assert np.allclose(np.array(pose["positions"])[joints], expected, atol=1e-5)
    assert angles(about_z(0.7), np.array(pose["rotations"])[joints]).max() < 1e-4


def test_curled_fingers_with_odd_rest_rotations_take_the_performers(csharp, turns):
    model, random = Model(legs=1.0), np.random.default_rng(2)
    steps = random.integers(-50, 50, (2, 15, 3))
    axes = Rotation.random(15, random_state=6)
    given = {"rest": model.rest, "performer": performer([1, 2, 0.9], turns)}
    given["hands"] = (b"\x03" + steps.astype(np.int8).tobytes()).hex()
    for side, outward in zip(rig.SIDES, (1, -1), strict=True):
        wrist = model.turns(model.rest)[rig.index(f"{side}_hand")]
        given[side] = []
        for finger in range(5):
            position = np.array([0.02 * finger, 0.08 * outward, 0])
            for joint in range(3):
                # The thumb is taken as modelled, and a last bone shows no direction.
                curl = Rotation.from_rotvec(
                    [-0.3 * outward * min(joint + 1, 2) * (finger > 0), 0, 0]
                )
                rotation = wrist * curl * axes[3 * finger + joint]
                given[side].append([wrist.apply(position).tolist(), rotation.as_quat().tolist()])
                position = position + curl.apply([0, 0.03 * outward, 0])
    given["right"][12:] = [None] * 3

    driven = csharp("fingers", given)
    for side, vectors, bones in zip(rig.SIDES, 0.025 * steps, (15, 12), strict=True):
        for joint in range(bones):
            expected = turns[rig.index(f"{side}_hand")]
            for link in range(joint - joint % 3, joint + 1):
                expected = expected * Rotation.from_rotvec(vectors[link])
            assert angles(expected * axes[joint], driven[side][joint]) < 1e-4
