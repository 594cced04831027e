"""The ball against closed forms, another integrator and the rules of the game."""

import math
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from pytest import approx
from scipy.integrate import solve_ivp

from mocap_sports.basketball import court
from mocap_sports.game import STEP_S
from mocap_sports.physics import Ball

G = 9.81


def ball(position, velocity=(0, 0, 0), spin=(0, 0, 0), air=1.2):
    vectors = (np.array(each, float) for each in (position, velocity, spin))
    return Ball(court.BALL, *vectors, air_density=air)


def path(ball, seconds, surfaces=()):
    points = [ball.position]
    for _ in range(round(seconds / STEP_S)):
        ball.advance(STEP_S, surfaces)
        points.append(ball.position)
    return np.array(points)


def energy(ball):
    """For each kilogram."""
    turning = 2 / 3 * 0.12**2 * ball.spin @ ball.spin
    return G * ball.position[2] + (ball.velocity @ ball.velocity + turning) / 2


def test_a_vacuum_gives_the_parabola():
    end = path(ball((0, 0, 2), (3, -1, 6), spin=(0, -20, 0), air=0), 1.5)[-1]
    assert_allclose(end, [4.5, -1.5, 2 + 9 - G * 1.5**2 / 2], atol=1e-5)


def test_a_fall_through_air_follows_the_hyperbolic_tangent():
    terminal = math.sqrt(2 * 0.6 * G / (1.2 * 0.5 * math.pi * 0.12**2))
    falling = ball((0, 0, 0))
    path(falling, 3)
    assert -falling.velocity[2] == approx(terminal * math.tanh(G * 3 / terminal), rel=1e-4)


def test_flight_with_drag_and_spin_agrees_with_scipy():
    spin = np.array([3.0, -14.0, 5.0])

    def slope(_, state):
        velocity, speed = state[3:], np.linalg.norm(state[3:])
        pressure_force = 0.5 * 1.2 * speed**2 * math.pi * 0.12**2
        lift = 1 / (2 + speed / (0.12 * np.linalg.norm(spin)))
        sideways = np.cross(spin / np.linalg.norm(spin), velocity / speed)
        force = pressure_force * (lift * sideways - 0.5 * velocity / speed)
        return [*velocity, *(force / 0.6 - (0, 0, G))]

    exact = solve_ivp(slope, (0, 2), [0, 0, 2, 7, 1, 8], rtol=1e-10, atol=1e-10).y[:3, -1]
    assert_allclose(path(ball((0, 0, 2), (7, 1, 8), spin), 2)[-1], exact, atol=2e-4)


@pytest.mark.parametrize(("speed", "air"), [(7.17, 0), (7.48, 1.2)])
def test_the_textbook_free_throw_finds_the_centre(speed, air):
    angle = math.radians(52)
    velocity = (speed * math.cos(angle), 0, speed * math.sin(angle))
    points = path(ball((0, 0, 2.134), velocity, air=air), 1.5)
    descent = points[points[:, 2].argmax() :][::-1]
    assert np.interp(3.048, descent[:, 2], descent[:, 0]) == approx(4.225, abs=0.02)


def test_the_floor_returns_079_of_the_speed():
    heights = path(ball((0, 0, 1.12), air=0), 1, court.SURFACES[:1])[:, 2] - 0.12
    assert math.sqrt(heights[heights.argmin() :].max()) == approx(0.79, abs=0.002)


def test_dropped_from_1_8_m_the_top_rebounds_as_the_rules_require():
    heights = path(ball((-3, 0, 1.8 + 0.12)), 1.4, court.SURFACES)[:, 2]
    assert 1.2 < heights[heights.argmin() :].max() + 0.12 < 1.4


def test_a_sliding_shell_ends_up_rolling_at_three_fifths_of_its_speed():
    sliding = ball((-9, 0, 0.12), (5, 0, 0), air=0)
    path(sliding, 0.2, [court.FLOOR])
    assert sliding.velocity[0] == approx(5 - 0.6 * G * 0.2, abs=0.05)
    path(sliding, 0.8, [court.FLOOR])
    assert sliding.velocity[0] == approx(3)
    assert sliding.spin[1] * 0.12 == approx(3)


def test_backspin_kicks_a_dropped_ball_back():
    dropped = ball((0, 0, 1), spin=(0, -10, 0), air=0)
    path(dropped, 0.6, [court.FLOOR])
    assert dropped.velocity[0] == approx(-0.4 * 10 * 0.12)


def test_a_smooth_board_reflects_like_a_mirror_with_its_restitution():
    thrown = ball((0, 0, 3.5), (10, 2, 0), air=0)
    path(thrown, 0.05, [replace(court.BOARD, friction=0)])
    assert_allclose(thrown.velocity[:2], [-7.2, 2])


def test_bouncing_ends_at_rest_on_the_floor():
    dropped = ball((-3, 0, 0.5))
    assert_allclose(path(dropped, 4, court.SURFACES)[-60:, 2], 0.12, atol=1e-3)


def test_a_ball_released_under_the_floor_comes_up():
    assert path(ball((-3, 0, -1), (1, 0, 1)), 0.1, court.SURFACES)[-1, 2] >= 0.12


@pytest.mark.parametrize("surface", [court.FLOOR, court.BOARD, court.RIM], ids=lambda s: s.name)
def test_nothing_tunnels_or_gains_energy_at_30_metres_a_second(surface):
    """Even a 30 Hz step, which is a metre long, and a blow that only clips the surface."""
    random = np.random.default_rng(1)
    for _ in range(100):
        way = random.normal(size=3)
        way[[0, 2]] = abs(way[0]) + 0.3, -abs(way[2]) - 0.3
        way /= np.linalg.norm(way)
        aside = np.cross(way, random.normal(size=3))
        spot = np.array(surface.nearest(tuple(random.uniform((-1, -1, 2.5), (0, 1, 4.2)))))
        spot[2] = max(spot[2], 0)
        target = spot + aside / np.linalg.norm(aside) * random.uniform(0, 0.11)
        start = target - way * random.uniform(1.2, 2.2)
        fast = ball(start, way * 30, random.normal(0, 20, 3), air=0)
        fast.velocity[2] += G * np.linalg.norm(target - start) / 30 / 2
        before = energy(fast)
        assert [hit for _ in range(3) for hit in fast.advance(1 / 30, [surface])]
        assert energy(fast) < before
