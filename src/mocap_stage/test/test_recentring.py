"""Putting a performer back on a spot."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from mocap_core import quat
from mocap_core.errors import MocapError
from mocap_core.frames import BodyFrame, Origin
from mocap_core.placement import Placement
from mocap_core.poses import Poses
from mocap_stage.recentring import Recentring

TENTH = 100_000_000
REQUEST = json.dumps({"source": "suit", "id": "a", "position": [1, 2, 0], "yaw": 90})


def strolling(tenth):
    """Two performers who face -x, and go that way at a metre a second."""
    poses = Placement((5 - tenth / 10, -3, 0), 180).apply(Poses.t_pose(2))
    return BodyFrame(Origin("suit", 0, tenth, tenth * TENTH), ("a", "b"), ("Ada", "Bo"), poses)


def staged(frames, asked_after):
    stage, shown = Recentring(), []
    for index, frame in enumerate(frames):
        shown.append(stage.apply(frame))
        if index in asked_after:
            stage.ask(10 * TENTH, REQUEST)
    return shown


def positions(frames):
    return np.array([frame.poses.positions for frame in frames])


FRAMES = [strolling(tenth) for tenth in range(20)]


def test_one_performer_goes_to_the_spot_and_walks_on_from_there():
    shown = staged(FRAMES, {10})
    assert_array_equal(positions(shown[:13]), positions(FRAMES[:13]))
    assert_array_equal(positions(shown)[:, 1], positions(FRAMES)[:, 1])
    assert_allclose(positions(shown)[[13, 18], 0, 0], [(1, 2, 0.95), (1, 2.5, 0.95)])
    assert_allclose(np.degrees(quat.yaw(shown[18].poses.rotations[0])), 90)


def test_a_late_request_a_repeat_and_a_replay_all_give_the_same_frames():
    shown = staged(FRAMES, {10})
    for again in (staged(FRAMES, {12}), staged(FRAMES, {10, 15}), staged(shown, {10, 11})):
        assert_allclose(positions(again), positions(shown), atol=1e-9)


def test_a_request_from_another_time_lapses():
    later = [strolling(tenth) for tenth in (100, 101, 13)]
    assert_array_equal(positions(staged(later, {0})), positions(later))


@pytest.mark.parametrize("details", ["", "[]", '{"id": 1}', REQUEST.replace("90", "NaN")])
def test_a_bad_request_is_refused(details):
    with pytest.raises(MocapError, match="recentre request"):
        Recentring().ask(0, details)
