"""The referee's calls, and the ideal shot."""

import math

import numpy as np
import pytest
from pytest import approx

from mocap_sports.basketball import aim, court
from mocap_sports.basketball.flight import LONGEST_S, Flight
from mocap_sports.physics import Ball


def called(position, velocity, spin=(0, 0, 0), air=1.2):
    vectors = (np.array(each, float) for each in (position, velocity, spin))
    flight = Flight(Ball(court.BALL, *vectors, air_density=air))
    while not flight.step():
        pass
    return flight


def lobbed_to(x, y=0, z=court.RING_HEIGHT):
    """From the free-throw line, in a vacuum, to be at that point after 1.2 s."""
    start = np.array([-4.225, 0, 2.1])
    return called(start, ((x, y, z) - start) / 1.2 + (0, 0, 9.81 * 0.6), air=0)


def test_a_swish_is_called_as_it_passes_the_ring():
    assert lobbed_to(0).call == (True, approx(1.2, abs=0.003), "swish")


def test_in_off_the_rim_and_off_the_board():
    assert lobbed_to(0.13).call[::2] == (True, "rim")
    assert lobbed_to(court.BOARD_X - 0.12, z=3.35).call[::2] == (True, "bank")


def test_a_miss_says_where_it_went():
    wide = lobbed_to(-0.5, y=0.7)
    assert wide.call[::2] == (False, "air")
    assert wide.error == approx((-0.5, 0.7), abs=0.01)
    assert lobbed_to(-0.3).call[::2] == (False, "rim")
    assert called((-4, 0, 2), (3, 0, 2)).error is None


def test_a_ball_that_comes_up_through_the_ring_does_not_score_on_its_way_down():
    assert not called((0, 0, 2), (0, 0, 6)).call.scored
    assert called((0, 0, 3.5), (0, 0, 1)).call.scored


def test_a_ball_stuck_behind_the_ring_is_a_miss_in_the_end():
    call = called((0.25, 0, 3.2), (0, 0, 0)).call
    assert call == (False, approx(LONGEST_S, abs=0.01), "rim")


def test_the_net_drops_the_ball_under_the_ring_and_the_call_is_made_once():
    flight = lobbed_to(0)
    assert not any(flight.step() for _ in range(90))
    assert np.hypot(*flight.ball.position[:2]) < 0.25
    assert flight.ball.position[2] < 1.5


@pytest.mark.parametrize("distance", [0.8, 2, 4.225, 7, 12])
@pytest.mark.parametrize("bearing", [0, 50, -90])
def test_the_ideal_shot_swishes_from_anywhere(distance, bearing):
    turn = math.radians(bearing)
    position = np.array([-distance * math.cos(turn), distance * math.sin(turn), 1.9])
    velocity = aim.ideal_velocity(position)
    flight = called(position, velocity, aim.backspin(velocity))
    assert flight.call[::2] == (True, "swish")
    assert flight.error == approx((0, 0), abs=0.02)


@pytest.mark.parametrize(
    ("feet", "points"),
    [
        ([(-4.225, 0)], 2),
        ([(-6.8, 0.1), (-6.9, -0.1)], 3),
        ([(-6.7, 0.1), (-6.9, -0.1)], 2),
        ([(0.5, 6.65)], 3),
        ([(1.5, 6.59)], 2),
        ([(-4.8, -4.8)], 3),
    ],
)
def test_three_points_need_both_feet_behind_the_line(feet, points):
    assert court.points_from(np.array([(x, y, 0) for x, y in feet])) == points
