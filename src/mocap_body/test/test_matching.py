"""Motion matching's search, transitions and database."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from mocap_body.matching import back, database, features, playback, search
from mocap_body.settings import BodySettings
from mocap_body.solver import BodySolver
from mocap_core import kinematics, quat, rig
from mocap_core.arrays import Y
from mocap_core.errors import MocapError


@pytest.fixture(scope="module")
def found(matching_database):
    return database.load(matching_database)


def test_the_search_is_nearly_as_good_as_trying_every_frame(found):
    keys, random = features.keys(found.vectors.astype(np.float32)), np.random.default_rng(0)
    entries = np.unique(found.blocks)
    queries = keys[random.choice(entries, 50)] + random.normal(0, 0.03, (50, keys.shape[1]))
    best = np.array([np.linalg.norm(keys[entries] - query, axis=1).min() for query in queries])
    chosen = search.Index(keys, found.blocks).nearest(queries)
    ratios = np.linalg.norm(keys[chosen] - queries, axis=1) / best
    assert np.median(ratios) == pytest.approx(1, abs=1e-3)
    assert ratios.mean() < 1.05


def test_a_jump_keeps_the_pose_and_its_speed_and_then_fades(found):
    entries = np.random.default_rng(0).choice(np.flatnonzero(found.left > 60), (2, 20))
    staying, arrived = np.zeros((2, 20), playback.MEMORY)
    playback.start(staying, entries[0])
    playback.start(arrived, entries[1])
    jumping = staying.copy()
    playback.jump(jumping, found, entries[1])

    def after(seconds):
        for state in (staying, jumping, arrived):
            playback.advance(state, found, np.full(20, seconds))
        return (playback.pose(s, found)[:, database.ROTATIONS] for s in (staying, jumping, arrived))

    old, now, new = after(0.001)
    assert np.abs(new - old).max() > 0.5
    assert_allclose(now, old, atol=5e-4)
    _, now, new = after(0.8)
    assert_allclose(np.abs(now), np.abs(new), atol=1e-3)


@pytest.mark.parametrize(
    ("in_knees", "above", "gain"),
    [(0, 0.06, 0.06), (0.04, 0.06, 0.02), (0.1, 0.06, 0), (0, -0.05, 0)],
)
def test_a_bowing_clip_straightens_by_what_its_knees_cannot_give(in_knees, above, gain):
    rotations, offsets = quat.identity(1, rig.COUNT), rig.REST_OFFSETS[None]
    rotations[:, 1 : rig.index("left_upper_leg")] = quat.about(Y, np.radians(35))

    def head():
        return kinematics.forward(np.zeros(3), rotations, offsets)[:, rig.index("head"), 2]

    bowed, upright = head(), offsets[:, 1 : rig.index("head") + 1, 2].sum(axis=1)
    risen = back.straighten(rotations, offsets, bowed, bowed + above, upright + in_knees)
    assert_allclose(risen, gain, atol=0.003)
    assert_allclose(head(), bowed + risen)


def test_without_a_database_the_error_says_how_to_make_one(tmp_path):
    with pytest.raises(MocapError, match="mocap train matching FOLDER"):
        BodySolver(BodySettings(method="matching"))
    with pytest.raises(MocapError, match=r"mocap train matching --out .*ours\.npz"):
        BodySolver(BodySettings(method="matching", database=tmp_path / "ours.npz"))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "version 2, and this mocap reads version 1"),
        ({"format": "mocap-motion"}, "not a database"),
        ({"blocks": np.full((1, search.BLOCK), 10**7)}, "damaged"),
        ({"offsets": np.full((22, 3), np.nan)}, "damaged"),
        ({"poses": np.zeros(3)}, "damaged"),
    ],
)
def test_a_database_that_cannot_be_used_is_refused(matching_database, tmp_path, change, message):
    with np.load(matching_database) as arrays:
        np.savez(tmp_path / "changed.npz", **{**arrays, **change})
    with pytest.raises(MocapError, match=message):
        database.load(tmp_path / "changed.npz")


@pytest.mark.parametrize("size", [0, 5000])
def test_a_database_cut_short_is_refused(matching_database, tmp_path, size):
    (tmp_path / "short.npz").write_bytes(matching_database.read_bytes()[:size])
    with pytest.raises(MocapError, match="damaged"):
        database.load(tmp_path / "short.npz")
