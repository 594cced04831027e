"""Files as the first release stored them, which every later one must open. Never rewrite them."""

from pathlib import Path

from numpy.testing import assert_allclose

from mocap_bringup.show import load_show
from mocap_core.motion_files import read_motions
from mocap_drivers import calibration_file
from mocap_drivers.gestures import library
from mocap_sports.score import Scoreboard
from mocap_stage.casting import saved

STORED = Path(__file__).parents[3] / "testing/golden/stored"


def test_a_show():
    show = load_show(STORED / "show.yaml")
    assert (list(show.worlds), show.gateway.port) == (["mocap", "archive"], 3001)
    assert (show.sources[0].settings.position, show.sources[0].settings.yaw) == ((1, 2, 0), 90)


def test_a_calibration():
    found = calibration_file.load(STORED / "calibration.json")
    assert (found.scale, found.turn, found.shift, found.head_height) == (1.05, 90, (1, 2, 0.1), 1.6)


def test_a_cast():
    role = saved.load(STORED / "cast.json", [])["Hamlet"]
    assert (role.name, role.source, role.understudy, role.yaw) == ("Zoë", "suit", "idle", 180)


def test_a_score():
    tally = Scoreboard.load(STORED / "score.json", "basketball").tallies["Zoë"]
    assert (tally.points, tally.attempts) == (5, 3)


def test_gestures():
    (gesture,) = library.learn_all(library.read(STORED / "gestures.json"))
    assert gesture.name == "shot"
    assert "right arm" in gesture.limb_names


def test_a_motion():
    (motion,) = read_motions(STORED / "motion.npz")
    assert (motion.performer, motion.duration) == ("Zoë", 0.5)
    assert_allclose(motion.poses.position("hips"), [[0, 0, 0.95]] * 2, atol=1e-6)
