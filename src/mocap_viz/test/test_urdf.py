"""The URDF and its joint states, through a parser and rotations that are not ours."""

import re

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from harness.robots import link_positions
from mocap_core import rig
from mocap_core.motion_files import read_motions
from mocap_core.poses import Poses
from mocap_viz import links, urdf

CLIPS = [
    "cmu/bvh/06_05.bvh",
    "accad/bvh/Female1_B15_WalkTurnAround180.bvh",
    "ballplay/bvh/turnlayup-034_015_layup_013_008.bvh",
    "bvh-dialects/rokoko.bvh",
]


def worst_error(poses):
    """With the bones of the first frame alone."""
    description = urdf.describe("ada", links.relative(poses[0])[0], "world")
    states = [urdf.joint_positions(*links.relative(poses[frame])) for frame in range(len(poses))]
    reached = link_positions(description, urdf.joint_names("ada"), np.array(states))
    found = np.stack([reached[frame] for frame in links.frame_names("ada")], axis=1)
    expected = poses.positions.copy()
    expected[:, 0] = (poses.position("left_upper_leg") + poses.position("right_upper_leg")) / 2
    return np.linalg.norm(found - expected, axis=-1).max()


@pytest.mark.parametrize("clip", CLIPS)
def test_forward_kinematics_lands_on_a_real_skeleton(data, clip):
    assert worst_error(read_motions(data / clip)[0].poses[::8]) < 0.001


def test_it_holds_in_gimbal_lock():
    rng = np.random.default_rng(0)
    quarter_turns = np.sqrt(0.5) * np.array(
        [[1, 0, 0, 1], [0, 1, 0, 1], [0, 0, -1, 1], [0, 0, 1, 1]]
    )
    rotations = rng.choice([*quarter_turns, (0, 0, 0, 1)], (30, rig.COUNT))
    assert worst_error(Poses.from_rotations(np.ones(3), rotations)) < 0.001


def test_the_links_of_rep_155_are_there():
    sided = ["shoulder", "elbow", "wrist", "hip", "knee", "ankle"]
    named = {"body", "waist", "torso", "head", *(f"{s}_{link}" for s in "lr" for link in sided)}
    assert named < set(links.LINKS)
    assert links.LINKS[rig.index("left_hand")] == "l_wrist"


def test_ids_are_readable_and_never_change():
    names = ["Ada", "ADA 2", "Zoë", "06_14", "王子"]
    assert [links.body_id(name) for name in names] == [
        "ada",
        "ada_2",
        "zoe_X2752b8",
        "p_06_14_X584ff3",
        "p_Xdf1dbc",
    ]


@given(st.text(), st.text())
@example("Ada 2", "Ada_2")
@example("Zoe", "Zoë")
def test_ids_suit_ros_and_differ_as_names_do(one, other):
    assert re.fullmatch("[a-z][a-z0-9]*(_[a-zA-Z0-9]+)*", links.body_id(one))
    assert (links.body_id(one) == links.body_id(other)) == (one.casefold() == other.casefold())
