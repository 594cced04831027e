"""Gain and spread from a few free throws."""

import math
from statistics import NormalDist

import numpy as np
import pytest
from pytest import approx

from mocap_core.errors import MocapError
from mocap_sports import offline, vectors
from mocap_sports.basketball import aim, calibration, coaching
from mocap_sports.basketball.flight import Flight
from mocap_sports.basketball.settings import BasketballSettings
from mocap_sports.score import Scoreboard


def throw(pace=1.0, aside=0.0, distance=3.9):
    """Far too weak, too steep and to the left, as a mime's can be."""
    return aim.Throw((-distance, 0, 2), vectors.aimed(12 + aside, 75, 5 * pace), (0, -10, 0))


@pytest.fixture(scope="module")
def fitted():
    return calibration.fit([throw(pace) for pace in (0.94, 0.97, 1, 1.03, 1.06)])


def comes_down(thrown):
    return coaching.descent(aim.launch(thrown)).position


def called(thrown):
    flight = Flight(aim.launch(thrown))
    while not flight.step():
        pass
    return flight


def test_the_usual_throw_comes_down_in_the_ring(fitted):
    assert comes_down(fitted.apply(throw())) == approx([0, 0, 3.048], abs=0.02)


def test_harder_always_goes_further_and_crooked_always_wider(fitted):
    speeds = [math.hypot(*fitted.apply(throw(pace)).velocity) for pace in np.arange(0.6, 1.5, 0.05)]
    lefts = [comes_down(fitted.apply(throw(aside=aside)))[1] for aside in range(-10, 11, 2)]
    assert min(np.diff(speeds)) > 0
    assert min(np.diff(lefts)) > 0
    assert lefts[-1] > 0.45


def test_a_player_who_varies_by_5_percent_can_miss_and_a_steadier_one_scores_more(fitted):
    errors = [NormalDist().inv_cdf((n + 0.5) / 30) for n in range(30)]
    loose, steady = (
        np.mean([called(fitted.apply(throw(1 + share * error))).call.scored for error in errors])
        for share in (0.05, 0.02)
    )
    assert 0.4 <= loose <= 0.8 < steady
    hard = called(fitted.apply(throw(1.2)))
    assert not hard.call.scored
    assert hard.error[0] > 0


def test_a_longer_shot_takes_a_harder_push(fitted):
    assert comes_down(fitted.apply(throw(distance=6.5)))[0] < -1
    assert called(fitted.apply(throw(1.27, distance=6.5))).error[0] == approx(0, abs=0.3)


def test_one_fumble_does_not_move_the_gain(fitted):
    fumbled = calibration.fit([throw(pace) for pace in (0.5, 0.97, 1, 1.03, 1.06)])
    assert fumbled.gain == approx(fitted.gain)


def test_first_throws_calibrate_across_restarts_and_a_command_starts_again(mime, tmp_path):
    def session(motion, *orders):
        board = Scoreboard.load(tmp_path / "state.json", "basketball")
        events = offline.play(
            "basketball", [motion], BasketballSettings(calibrate=2), orders, board
        )
        board.save(tmp_path / "state.json", "basketball")
        return [event.kind for event in events if event.kind not in ("shot", "command")]

    weak, strong = (mime.shot(speed, hz=30, seconds=1.4) for speed in (1.5, 3))
    assert session(mime.placed(weak, (0, 0, 0), 180)) == ["miss"]  # No free throw
    assert [session(weak) for _ in range(3)] == [["miss"], ["calibrated", "miss"], ["basket"]]
    assert session(strong, offline.Order(0.1, "calibrate")) == ["miss"]
    assert [session(strong) for _ in range(2)] == [["calibrated", "miss"], ["basket"]]


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        ({"version": 2}, "version 2"),
        ({"version": 1, "players": {"Ada": {"gain": 1}}, "free_throws": {}}, "damaged"),
        ({"version": 1, "players": {}, "free_throws": {"Ada": [[1]]}}, "damaged"),
    ],
)
def test_what_cannot_be_read_back_is_refused(saved, cause):
    with pytest.raises(MocapError, match=cause):
        calibration.Book.from_saved(saved)
