"""Players coming and going, their heights, and bad input."""

import dataclasses

import numpy as np
import pytest
from numpy.testing import assert_allclose

from mocap_body.settings import BodySettings
from mocap_body.solver import METHODS, BodySolver
from mocap_core import quat, rig, settings
from mocap_core.errors import MocapError
from mocap_core.motion import Motion
from mocap_core.poses import Poses

from . import scripts as s

T = s.ticks(1.5, 30)
WALK, SIDESTEP = s.walker(T, 1.3), s.walker(T, left=0.8)


def procedural(ground=None):
    return BodySolver(BodySettings(method="procedural"), ground)


def stream(poses, times=T, **options):
    return [s.frame(poses[n : n + 1], time, **options) for n, time in enumerate(times)]


def positions(frames, source="vr"):
    return np.array([each.poses.positions[0] for each in frames if each.origin.source == source])


def size(motion):
    """Relative to an average adult, in each frame."""
    return -motion.poses.offsets()[:, rig.index("left_foot"), 2] / 0.41


@pytest.fixture(scope="module")
def alone():
    return positions(procedural().solve(stream(WALK)))


def test_a_frame_at_a_time_gives_the_same_and_leaves_the_input_alone(alone):
    solver, before = procedural(), WALK.positions.copy()
    assert_allclose(positions([solver.solve([each])[0] for each in stream(WALK)]), alone)
    assert (WALK.positions == before).all()


def test_waiting_frames_of_different_sources_share_a_batch_and_keep_their_order(alone):
    batches = []

    def ground(points):
        batches.append(len(points))
        return np.zeros(points.shape[:-1])

    pairs = zip(stream(WALK), stream(SIDESTEP, T + 900, source="other"), strict=True)
    given = [each for pair in pairs for each in pair]
    solved = procedural(ground).solve(given)
    assert set(batches) == {2}
    assert [each.origin for each in solved] == [each.origin for each in given]
    assert_allclose(positions(solved), alone, atol=1e-9)


def test_players_join_leave_and_change_places_without_disturbing_the_rest(alone):
    solver, found = procedural(), []
    for n, time in enumerate(T):
        ids = [f"guest {n // 10}-{k}" for k in range(n % 7)]
        place = n % (len(ids) + 1)
        ids.insert(place, "host")
        poses = Poses.stack([(WALK if id == "host" else SIDESTEP)[n] for id in ids])
        found.append(solver.solve([s.frame(poses, time, ids=ids)])[0].poses.positions[place])
        solver.age(3)
    assert_allclose(found, alone, atol=1e-9)
    assert not any("guest 0" in id for _, id in solver.players)


@pytest.mark.parametrize("restart", [{"epoch": 1, "times": T + 1.51}, {"times": T}])
def test_a_new_epoch_or_a_rewind_resets_that_player_only(alone, restart):
    solver, others = procedural(), stream(WALK, source="other")
    solver.solve([*stream(SIDESTEP, height=1.9), *others[:30]])
    solved = solver.solve([*stream(WALK, **restart), *others[30:]])
    assert_allclose(positions(solved), alone, atol=1e-6)
    assert_allclose(positions(solved, "other"), alone[30:], atol=1e-9)


def test_repeated_and_late_frames_are_left_out(alone):
    frames = stream(WALK)
    solved = procedural().solve([*frames[:20], frames[19], frames[15], *frames[20:]])
    assert_allclose(positions(solved), alone)


def test_a_stale_body_does_not_hold_back_the_others_in_its_frame():
    solver = procedural()
    solver.solve([s.frame(WALK[:1], 0.0, ids=["a"])])
    (solved,) = solver.solve([s.frame(WALK[:2], 0.0, ids=["a", "b"])])
    assert (solved.ids, solved.names, len(solved.poses)) == (("b",), ("b",), 1)
    assert solver.solve([s.frame(WALK[:0], 1.0)]) == []


@pytest.mark.parametrize(("time", "x"), [(0.02, 5.0), (3.0, 1.0)])
def test_the_feet_come_along_after_a_teleport_or_a_silence(time, x):
    poses = s.trackers(np.zeros(2), x=np.array([0, x]))
    before, after = positions(procedural().solve(stream(poses, [0, time])))
    assert_allclose(after - [x, 0, 0], before, atol=1e-6)


def test_the_silent_are_forgotten():
    solver = BodySolver(BodySettings(forget_after=2))
    solver.solve([s.frame(WALK[:2], 0.0)])
    solver.age(1.5)
    solver.solve([s.frame(WALK[:1], 1.5)])
    solver.age(1.5)
    assert solver.players == [("vr", "0")]


def test_a_player_is_lost_until_their_head_is_seen():
    poses, solver = s.trackers(np.zeros(2)), procedural()
    poses.confidence("head")[1] = rig.LOST
    (first,) = solver.solve([s.frame(poses, 0.0)])
    assert first.poses.is_valid()
    assert (first.poses.confidences[0] > rig.LOST).all()
    assert (first.poses.confidences[1] == rig.LOST).all()
    (second,) = solver.solve([s.frame(s.trackers(np.zeros(2)), 0.02)])
    assert_allclose(second.poses.positions[1], first.poses.positions[0], atol=1e-3)


@pytest.mark.filterwarnings("error")
def test_wild_trackers_give_valid_rigid_bodies():
    solver, bones = procedural(), []
    for time, poses in s.wild(80):
        (solved,) = solver.solve([s.frame(poses.only(rig.THREE_POINTS), time)])
        assert solved.poses.is_valid()
        bones.append(solved.poses.offsets())
    assert np.ptp(bones[20:], axis=0).max() < 1e-6


def test_misshapen_frames_and_unknown_methods_are_named():
    with pytest.raises(MocapError, match=r"'vr' needs poses of shape \(1, 22\)"):
        procedural().solve([s.frame(WALK[0], 0.0, ids=["a"])])
    with pytest.raises(MocapError, match="one name and one height"):
        procedural().solve([dataclasses.replace(s.frame(WALK[:1], 0.0), heights=np.ones(2))])
    with pytest.raises(MocapError, match="did you mean 'procedural'"):
        BodySolver(BodySettings(method="procedual"))
    assert settings.fields(BodySettings)["method"].metadata["choices"] == tuple(METHODS)


def test_a_given_height_sizes_the_body():
    heights = np.array([1.1, 1.9])
    scripts = {height: s.trackers(T[:5], height=height) for height in heights}
    for height, motion in s.perform(T[:5], scripts, height=heights, method="procedural").items():
        assert_allclose(size(motion), height / s.HEIGHT, rtol=0.01)
        assert s.knees(motion).max() < 15


def test_an_unknown_height_is_estimated():
    t = s.ticks(9, 30)
    hop = np.maximum(2.5 * (t - 3) - 4.9 * (t - 3) ** 2, 0)
    looks_down = s.trackers(t, z=-0.06 * s.ease(t, 2, 2.5))
    looks_down.rotation("head")[:] = quat.from_euler("y", s.ease(t, 2, 2.5)[:, None])
    steady = {
        "stands": s.trackers(t, z=0.005 * np.sin(t)),
        "jumps": s.trackers(t, z=hop),
        "crouches": s.trackers(t, z=-0.4 * s.ease(t, 2, 3)),
        "looks down": looks_down,
        "walks": s.walker(t, 1.3),
    }
    corrected = {
        "joins crouching": s.trackers(t, z=-0.5 * s.ease(t, 3, 2)),
        "joins in the air": s.trackers(t, z=0.3 * s.ease(t, 0.3, 0)),
        "joins on tiptoe": s.trackers(t, z=0.07 * s.ease(t, 2.5, 2)),
    }
    did = s.perform(t, steady | corrected, height=0.0, method="procedural")
    for name, motion in did.items():
        assert size(motion)[-1] == pytest.approx(1, abs=0.02), name
    for name in steady:
        assert np.ptp(size(did[name])) < 1e-9, name


def test_a_height_is_measured_on_request_once_the_player_stands_still():
    t, solver = s.ticks(7, 30), procedural()
    # Both claim to be 20 cm taller than they are, and walk until 2.5 s.
    poses = Poses.stack([s.walker(t, 1.0, stop=2)] * 2)
    bodies = []
    for n, time in enumerate(t):
        if n == 30:
            solver.calibrate([("vr", "0"), ("vr", "nobody")])
        claimed = s.HEIGHT + (0.2 if time < 5 else -0.05)
        bodies.append(solver.solve([s.frame(poses[:, n], time, height=claimed)])[0].poses)
    asked, other = (size(Motion("", t, Poses.stack(bodies)[:, n])) * s.HEIGHT for n in (0, 1))
    assert_allclose(asked[t < 2.5], s.HEIGHT + 0.2, rtol=0.01)
    assert_allclose(asked[(t > 4.3) & (t < 5)], s.HEIGHT, rtol=0.015)
    assert_allclose(other[t < 5], s.HEIGHT + 0.2, rtol=0.01)
    assert asked[-1] == pytest.approx(s.HEIGHT - 0.05, rel=0.01)
