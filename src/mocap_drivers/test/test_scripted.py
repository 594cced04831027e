import numpy as np
import pytest
from numpy.testing import assert_allclose

from mocap_core import quat, rig
from mocap_core.arrays import X, Y, Z
from mocap_drivers.scripted.acts import ACTS, RATE, perform
from mocap_drivers.scripted.choreography import Choreography
from mocap_drivers.scripted.puppet import Hand
from mocap_drivers.scripted.settings import ACT_NAMES, ScriptedSettings

POINTS = [rig.index(joint) for joint in rig.THREE_POINTS]


def poses_of(act, **settings):
    return perform(ScriptedSettings(act=act, **settings), "Ada").poses


def rate_of_change(values):
    """Round the loop, so that its seam counts too."""
    return (np.roll(values, -1, axis=0) - values) * RATE


def norm(vectors):
    return np.linalg.norm(vectors, axis=-1)


def test_the_settings_offer_every_act():
    assert tuple(ACTS) == ACT_NAMES


@pytest.mark.parametrize("act", ACT_NAMES)
def test_an_act_is_a_smooth_loop_that_a_person_could_do(act):
    poses = poses_of(act)
    assert poses.is_valid()
    assert np.flatnonzero(poses.confidences.any(axis=0)).tolist() == POINTS
    positions, rotations = poses.positions[:, POINTS], poses.rotations[:, POINTS]
    velocities = rate_of_change(positions)
    assert 1 < norm(velocities).max() < 4.5
    assert norm(rate_of_change(velocities)).max() < 50
    assert quat.angle_between(rotations, np.roll(rotations, 1, axis=0)).max() * RATE < 20
    from_head = norm(positions[:, 1:] - positions[:, :1])
    assert 0.2 < from_head.min() < from_head.max() < 0.85
    assert positions[..., 2].min() > 0.1


def test_hands_turn_as_the_rig_says():
    def hands(hand):
        act = Choreography(left=hand, right=hand)
        act.close(1)
        poses = act.at(np.zeros(1))[0]
        return poses.rotation("left_hand"), poses.rotation("right_hand")

    for rotation in hands(Hand(0, 2, 0, roll=90)):  # Arms out and palms down: a T-pose
        assert quat.angle_between(rotation, quat.IDENTITY) < np.radians(25)
    left, right = hands(Hand(0.26, 0.18, -0.29))  # A handshake: fingers ahead, thumbs up
    for rotation, fingers, inward in ((left, Y, -Y), (right, -Y, Y)):
        assert quat.rotate(rotation, fingers) @ X > 0.9
        assert quat.rotate(rotation, X) @ Z > 0.9
        assert quat.rotate(rotation, -Z) @ inward > 0.9


@pytest.mark.parametrize("height", [1.5, 1.75, 2.1])
def test_the_shooter_holds_a_ball_and_pushes_it_like_a_real_one(height):
    poses = poses_of("shoot", height=height)
    left, right = (poses.position(f"{side}_hand").reshape(8, 5 * RATE, 3) for side in rig.SIDES)
    assert norm(poses.position("head")[:, :2]).max() < 0.25
    held = np.abs(norm(left - right) - 0.275) < 0.025
    assert (held.sum(axis=1) > RATE).all()
    velocities = np.diff(right, axis=1) * RATE
    pushes = velocities[range(8), norm(velocities).argmax(axis=1)]
    assert_allclose(norm(pushes), 2.75, atol=0.25)
    assert (pushes[:, [0, 2]] > 0.5).all()
    assert len(np.unique(pushes.round(3), axis=0)) == 8


@pytest.mark.parametrize(("radius", "height"), [(1, 2.3), (2, 1.75), (6, 1.5)])
def test_the_walker_keeps_to_the_circle_at_a_stroll(radius, height):
    head = poses_of("walk", radius=radius, height=height).position("head")
    assert_allclose(norm(head[:, :2]), radius, atol=0.06)
    assert_allclose(head[:, 2].max(), 1.58 * height / 1.75, atol=0.01)
    speeds = norm(rate_of_change(head[:, :2]))
    assert speeds.min() < 0.02
    assert 0.8 < speeds.max() < 1.5


def test_a_jump_falls_at_g():
    act = Choreography()
    act.jump(1.0, 0.2)
    act.close(4)
    times = np.linspace(1.02, 1.3, 20)
    heights = act.at(times, scale=1.1).position("head")[:, 2]
    assert 2 * np.polyfit(times, heights, 2)[0] == pytest.approx(-9.81, abs=0.05)


def test_phase_puts_a_performer_ahead():
    ahead = np.roll(poses_of("shoot").positions, -2 * RATE, axis=0)
    assert_allclose(poses_of("shoot", phase=2).positions, ahead, atol=1e-9)
