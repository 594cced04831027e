import numpy as np
import pytest
from numpy.testing import assert_allclose

from mocap_core import quat, rig
from mocap_core.frames import BodyFrame
from mocap_core.motion import Motion
from mocap_core.poses import Poses
from mocap_drivers.capture import Capture
from mocap_drivers.pipeline import Pipeline
from mocap_drivers.playback import BURST, Playback
from mocap_drivers.settings import SourceSettings

MS = 1_000_000
START = 1_700_000_000_000 * MS


def clip(frames=10, step=0.01, name="Ada"):
    """The hips' x is the frame's number."""
    poses = Poses.t_pose(frames)
    poses.positions[..., 0] += np.arange(frames)[:, None]
    return Motion(name, np.arange(frames) * step, poses)


def run(playback, *times_ms):
    return [frame for ms in times_ms for frame in playback.due(START + ms * MS)]


def numbers(frames):
    return [round(frame.poses.position("hips")[0, 0]) for frame in frames]


def stamps_ms(frames):
    return [(frame.origin.stamp_ns - START) / MS for frame in frames]


def epochs(frames):
    seen = {}
    return [seen.setdefault(frame.origin.epoch, len(seen)) for frame in frames]


@pytest.mark.parametrize("speed", [1, 2, 0.5])
def test_a_late_timer_loses_no_frame_and_moves_no_stamp(speed):
    playback = Playback("clip", [clip()], speed=speed)
    frames = run(playback, 0, 3, 37, 38, 500, 600)
    assert numbers(frames) == [frame.origin.sequence for frame in frames] == list(range(10))
    assert stamps_ms(frames) == [10 * n / speed for n in range(10)]
    assert playback.finished


def test_no_frame_comes_early():
    assert numbers(run(Playback("clip", [clip()]), 0, 29)) == [0, 1, 2]


def test_each_loop_is_an_epoch_and_the_stamps_go_on():
    frames = run(Playback("clip", [clip(3)], loop=True), 0, 70)
    assert numbers(frames) == [0, 1, 2, 0, 1, 2, 0, 1]
    assert epochs(frames) == [0, 0, 0, 1, 1, 1, 2, 2]
    assert stamps_ms(frames) == list(range(0, 80, 10))


@pytest.mark.parametrize(("frames", "seamless"), [(3, True), (1, False)])
def test_a_seamless_loop_or_a_still_is_one_epoch(frames, seamless):
    played = run(Playback("clip", [clip(frames)], loop=True, seamless=seamless), 0, 200)
    assert len(played) > 6
    assert set(epochs(played)) == {0}


def test_catching_up_comes_in_bounded_bursts():
    playback = Playback("clip", [clip(500, 0.001)])
    run(playback, 0)
    assert numbers(run(playback, 400, 400)) == list(range(1, 2 * BURST + 1))


@pytest.mark.parametrize("jump_ms", [3_600_000, -3_600_000])
def test_after_a_jump_of_the_clock_it_goes_on_in_a_new_epoch(jump_ms):
    frames = run(Playback("clip", [clip()]), 0, 10, jump_ms, jump_ms + 10)
    assert numbers(frames) == [0, 1, 2, 3]
    assert stamps_ms(frames) == [0, 10, jump_ms, jump_ms + 10]
    assert epochs(frames) == [0, 0, 1, 1]


def test_synchronised_loops_agree_whenever_they_started():
    early, late = (Playback("clip", [clip(7)], loop=True, sync=True) for _ in range(2))
    ahead, behind = run(early, 0, 300), run(late, 123, 300)
    assert stamps_ms(behind) == list(range(130, 301, 10))
    assert numbers(behind) == numbers(ahead)[-len(behind) :]


def test_performers_keep_their_own_frames():
    frames = run(Playback("clip", [clip(3), clip(3, 0.02, "Bo")]), 0, 100)
    assert [frame.names for frame in frames] == [("Ada", "Bo"), ("Ada",), ("Ada", "Bo"), ("Bo",)]
    assert frames[-1].ids == ("1",)


def test_placement_turns_then_moves():
    (frame,) = run(Playback("clip", [clip()]), 0)
    pipeline = Pipeline(SourceSettings(position=(1, 2, 0.5), yaw=90))
    poses = pipeline.apply(Capture([frame])).bodies[0].poses
    assert_allclose(poses.position("left_hand"), [[1 - 0.73, 2, 1.92]])
    assert_allclose(quat.yaw(poses.rotations), np.pi / 2)


def test_trackers_are_three_points_and_the_standing_height_even_of_someone_lying_down():
    lying = quat.multiply(quat.about(np.array([0, 1, 0]), 1.5), quat.identity(1, rig.COUNT))
    (frame,) = run(Playback("clip", [clip()]), 0)
    frame = BodyFrame(frame.origin, ("0",), ("Ada",), Poses.from_rotations(np.zeros(3), lying))
    pipeline = Pipeline(SourceSettings(publish="trackers", position=(0, 0, 3)))
    (points,) = pipeline.apply(Capture([frame])).trackers
    assert [rig.JOINTS[j] for j in np.flatnonzero(points.poses.confidences)] == [*rig.THREE_POINTS]
    assert_allclose(points.heights, [1.58])
