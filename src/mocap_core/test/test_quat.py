"""The batched quaternion code against transforms3d, which puts w first."""

import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose
from transforms3d import euler, quaternions

from mocap_core import quat
from mocap_core.arrays import X, Y, Z, unit
from mocap_core.axes import UNITY, Y_UP

RANDOM = np.random.default_rng(1)
A, B = unit(RANDOM.normal(size=(2, 200, 4)))
V = RANDOM.normal(size=(200, 3))
ORDERS = ["".join(order) for order in itertools.permutations("xyz")]


def wxyz(q):
    return np.roll(q, 1, axis=-1)


def assert_same_rotation(actual, expected, tolerance=1e-9):
    signs = np.sign(np.sum(actual * expected, axis=-1, keepdims=True))
    assert_allclose(actual * signs, expected, atol=tolerance)


def test_multiply_and_rotate():
    products = [quaternions.qmult(a, b) for a, b in zip(wxyz(A), wxyz(B), strict=True)]
    assert_allclose(wxyz(quat.multiply(A, B)), products, atol=1e-12)
    turned = [quaternions.rotate_vector(v, a) for v, a in zip(V, wxyz(A), strict=True)]
    assert_allclose(quat.rotate(A, V), turned, atol=1e-12)


def test_matrices_both_ways_including_half_turns():
    half_turns = np.concatenate([unit(V), np.zeros((len(V), 1))], axis=-1)
    q = np.concatenate([A, half_turns, np.eye(4)])
    matrices = np.array([quaternions.quat2mat(each) for each in wxyz(q)])
    assert_allclose(quat.to_matrix(q), matrices, atol=1e-12)
    assert_same_rotation(quat.from_matrix(matrices), q)


def test_rotation_vectors():
    expected = [quaternions.axangle2quat(v, np.linalg.norm(v)) for v in V]
    assert_allclose(wxyz(quat.from_rotvec(V)), expected, atol=1e-12)
    assert_same_rotation(quat.from_rotvec(quat.to_rotvec(A)), A)
    assert np.linalg.norm(quat.to_rotvec(A), axis=-1).max() <= np.pi
    assert_allclose(quat.from_rotvec(quat.to_rotvec(quat.IDENTITY)), quat.IDENTITY)


@pytest.mark.parametrize("order", ORDERS)
def test_euler_angles_including_gimbal_lock(order):
    angles = np.concatenate([V, [[0.3, np.pi / 2, 0.5], [0.3, -np.pi / 2, 0.5]]])
    q = quat.from_euler(order, angles)
    assert_same_rotation(wxyz(q), np.array([euler.euler2quat(*a, "r" + order) for a in angles]))
    assert_same_rotation(quat.from_euler(order, quat.to_euler(order, q)), q)


def test_between_handles_opposite_and_zero_directions():
    starts = np.concatenate([V, V, [X, Y, Z]])
    ends = np.concatenate([V[::-1], -V, [-X, -Y, -Z]])
    assert_allclose(quat.rotate(quat.between(starts, ends), unit(starts)), unit(ends), atol=1e-7)
    assert_allclose(quat.between(np.zeros(3), X), quat.IDENTITY)


def test_slerp_takes_the_short_way_at_a_steady_speed():
    assert_same_rotation(
        quat.slerp(quat.about(Z, 0.2), -quat.about(Z, 1.0), 0.25), quat.about(Z, 0.4)
    )
    assert_allclose(quat.angle_between(A, quat.slerp(A, B, 0.3)), 0.3 * quat.angle_between(A, B))


def test_yaw_holds_when_looking_straight_down():
    assert quat.yaw(quat.from_euler("zy", np.array([2.5, np.pi / 2]))) == pytest.approx(2.5)


def test_a_right_turn_in_unity_is_a_negative_yaw():
    assert_allclose(UNITY.vectors_in(np.array([1.0, 2, 3])), [3, -1, 2])
    assert_same_rotation(UNITY.rotations_in(quat.about(Y, np.pi / 2)), quat.about(Z, -np.pi / 2))


@pytest.mark.parametrize("axes", [UNITY, Y_UP])
def test_changing_axes_commutes_with_rotating(axes):
    turned_here = quat.rotate(axes.rotations_in(A), axes.vectors_in(V))
    assert_allclose(axes.vectors_out(turned_here), quat.rotate(A, V), atol=1e-12)
    assert_allclose(axes.rotations_out(axes.rotations_in(A)), A)


@pytest.mark.parametrize("kind", [np.float32, np.float64])
def test_a_few_give_the_very_same_as_many(kind):
    a, b = np.random.default_rng(0).normal(size=(2, 500, 4)).astype(kind)
    for operation, other in ((quat.multiply, b), (quat.rotate, b[:, :3])):
        few, many = operation(a[:5], other[:5]), operation(a, other)
        np.testing.assert_array_equal(few, many[:5], strict=True)
