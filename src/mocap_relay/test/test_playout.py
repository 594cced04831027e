"""The client's clock and jitter buffer."""

import numpy as np
import pytest

from mocap_core.poses import Poses
from mocap_relay.client.clock_sync import ClockSync
from mocap_relay.client.playout import Playout


def at(x):
    pose = Poses.t_pose()
    pose.positions[:, 0] += x
    return pose


def play(arrivals, until, path=np.sin):
    """Draws at 100 Hz. Returns (now, delay, x) for each draw."""
    playout, drawn, arrivals = Playout(), [], list(arrivals)
    for now in np.arange(arrivals[0][1], until, 0.01):
        while arrivals and arrivals[0][1] <= now:
            time, arrived, *cut = arrivals.pop(0)
            playout.add(time, at(path(time)), arrived, cut=bool(cut), predicted=False)
        x = playout.sample(now).position("hips")[0]
        drawn.append((now, playout.delay, x))
    return np.array(drawn).T


def test_the_delay_follows_the_jitter_and_motion_stays_smooth():
    times = np.arange(0, 30, 1 / 30)
    jitter = np.random.default_rng(0).uniform(0, 0.1, len(times)) * (times < 10)
    now, delay, x = play(zip(times, np.maximum.accumulate(times + 0.02 + jitter), strict=True), 30)
    assert 0.12 < delay[(now > 5) & (now < 10)].mean() < 0.16
    assert delay[-1] == pytest.approx(0.02 + 1 / 30, abs=0.003)
    assert np.abs(np.diff(delay)).max() <= 0.001 + 1e-9
    assert np.abs(x - np.sin(now - delay))[now > 2].max() < 0.002


def test_a_short_gap_is_predicted_and_a_long_one_held():
    times = np.arange(0, 1.001, 0.02)
    now, delay, x = play(zip(times, times, strict=True), 2, path=lambda time: time)
    late = now > 0.5
    assert x[late] == pytest.approx(np.minimum(now - delay, 1.1)[late], abs=1e-6)


def test_nothing_is_drawn_between_the_two_sides_of_a_cut():
    arrivals = [(0, 0), (0.1, 0.1), (0.2, 0.2, "cut"), (0.3, 0.3)]
    _, _, x = play(arrivals, 1, path=lambda time: 5.0 * (time > 0.15))
    assert set(x.round(6)) == {0, 5}


def test_the_clock_trusts_the_quickest_round_trip():
    clock = ClockSync()
    for sent, up, down in [(0, 0.3, 0.01), (1, 0.01, 0.01), (2, 0.01, 0.2)]:
        clock.add(sent, sent + up + 500, sent + up + down)
    assert (clock.offset, clock.round_trip) == pytest.approx((500, 0.02))
