import json

import numpy as np
import pytest
from numpy.testing import assert_allclose

from harness.gateway import body_frame
from mocap_core import rig
from mocap_core.errors import MocapError
from mocap_core.placement import Placement
from mocap_core.poses import Poses
from mocap_drivers import calibration_file
from mocap_drivers.calibration import Calibration, measure
from mocap_drivers.capture import Capture
from mocap_drivers.pipeline import Pipeline
from mocap_drivers.settings import SourceSettings
from mocap_drivers.stances import STANCES

ASKEW = Placement((2, -1, 0.3), 130)


def standing(stance, size=1.0):
    offsets = size * rig.REST_OFFSETS
    return Poses.from_rotations(offsets[0], STANCES[stance], offsets)[None]


def held(poses):
    return [body_frame(frame / 30, poses) for frame in range(30)]


def corrected(calibration, poses):
    pipeline = Pipeline(SourceSettings())
    pipeline.calibrate(calibration)
    return pipeline.apply(Capture(trackers=held(poses)[:1])).trackers[0]


@pytest.mark.parametrize("stance", STANCES)
def test_floor_facing_and_height_are_put_right(stance):
    seen = ASKEW.apply(standing(stance, 0.8))
    found = corrected(measure(held(seen), stance, height=1.925), seen).poses
    assert_allclose(found.positions, standing(stance, 1.1).positions, atol=0.01)
    assert_allclose(np.abs(found.rotations), np.abs(standing(stance).rotations), atol=1e-9)


def test_three_points_give_the_height_by_the_floor_or_the_floor_by_the_height():
    points = Placement((2, -1, 0), 130).apply(standing("t", 1.1)).only(rig.THREE_POINTS)
    assert_allclose(corrected(measure(held(points), "t"), points).heights, [1.58 * 1.1])
    seated_origin = Placement((0, 0, -1.2)).apply(points)
    found = corrected(measure(held(seated_origin), "t", height=1.925), seated_origin)
    assert_allclose(found.poses.position("left_hand"), [[0, 0.73 * 1.1, 1.42 * 1.1]], atol=1e-9)


@pytest.mark.parametrize("height", [0, 1.925])
def test_trackers_on_waist_and_feet_do_not_pass_for_bones(height):
    points = standing("t", 1.05).only([*rig.THREE_POINTS, "hips", "left_foot", "right_foot"])
    found = measure(held(points), "t", height)
    assert found.scale == 1
    assert found.head_height == pytest.approx(1.58 * (1.1 if height else 1.05))


def pair(other):
    return ASKEW.apply(Poses.stack([standing("t")[0], other.apply(standing("t"))[0]]))


def test_several_performers_keep_their_places_among_each_other():
    both = pair(Placement((0, 2, 0)))
    hips = corrected(measure(held(both), "t"), both).poses.position("hips")
    assert_allclose(hips, [[0, -1, 0.95], [0, 1, 0.95]], atol=1e-9)


@pytest.mark.parametrize(
    ("frames", "stance", "height", "cause"),
    [
        ([], "t", 0, "no performer"),
        (held(standing("n")), "t", 0, "not in a T pose"),
        (held(standing("t")), "n", 0, "not in an N pose"),
        (held(standing("t")) + held(ASKEW.apply(standing("t"))), "t", 0, "is moving"),
        (held(pair(Placement((0, 2, 0), 180))), "t", 0, "face different ways"),
        (held(pair(Placement((0, 2, 0)))), "t", 1.8, "there are 2"),
    ],
)
def test_a_bad_stance_is_refused_with_its_cause(frames, stance, height, cause):
    with pytest.raises(MocapError, match=cause):
        measure(frames, stance, height)


def test_a_saved_calibration_comes_back_and_version_1_still_opens(tmp_path):
    calibration = Calibration(1.1, 30.0, (1.0, 2.0, 3.0), 1.5, {"rest": [1, 2]})
    path = calibration_file.default_path("/mocap", "vmc", "../Zoë")
    assert calibration_file.load(path) == Calibration()
    calibration_file.save(path, calibration)
    assert path.parent.name == "mocap"
    assert calibration_file.load(path) == calibration
    version_1 = (
        '{"version": 1, "scale": 1.1, "turn": 30, "shift": [1, 2, 3], "head_height": 1.5,\r\n'
        '"device": {"rest": [1, 2]}}'
    )
    path.write_text(version_1, encoding="utf-16")
    assert calibration_file.load(path) == calibration


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"version": 2}, "is version 2"), ({"scale": 0}, "delete it"), ({"shift": 1}, "delete it")],
)
def test_a_file_that_cannot_be_used_is_named(tmp_path, change, cause):
    path = tmp_path / "suit.json"
    calibration_file.save(path, Calibration())
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(MocapError, match=rf"suit\.json.*{cause}"):
        calibration_file.load(path)
