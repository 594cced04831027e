"""The network's file and inputs, label files, and how the evaluation counts."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose
from pytest import approx

from mocap_core.errors import MocapError
from mocap_core.motion_files import write_motions
from mocap_sports.basketball import network
from mocap_sports.evaluation import detection, folds
from mocap_sports.training import examples
from mocap_sports.training.labels import Label, read_labels
from mocap_sports.training.recordings import Clip, read_corpus, steps_of
from mocap_sports.training.scripted import scripted_shot


@pytest.fixture(scope="module")
def shot():
    return scripted_shot(np.random.default_rng(3))


def test_the_game_gives_the_network_what_training_did_wherever_the_player_is(mime, shot):
    model = network.load()
    trained = model.predict(network.inputs(examples.lagged_features(shot.motion)))
    moved = mime.placed(shot.motion, (3, -2, 0), 70)
    assert_allclose([model.has_ball(past) for _, past in steps_of(moved)], trained, atol=1e-3)
    assert trained[round(120 * (shot.release_s - 0.15))] > 0.9
    assert trained[round(120 * (shot.release_s + 0.15))] < 0.1


def test_mirrored_features_are_those_of_a_left_hander(mime):
    left, right = (mime.shot(hand=hand, hz=30, seconds=1.3) for hand in ("left", "right"))
    mirrored = network.mirrored(examples.lagged_features(right))
    assert_allclose(mirrored, examples.lagged_features(left), atol=1e-6)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 2}, "has version 2"),
        ({"output": [1, 2]}, "not a model"),
        ({"output": None}, "not a model"),
        ({"hidden": "x"}, "not a model"),
    ],
)
def test_a_model_that_does_not_fit_is_refused(tmp_path, change, cause):
    file = tmp_path / "model.json"
    file.write_text(json.dumps(json.loads(network.SHIPPED.read_text()) | change))
    with pytest.raises(MocapError, match=cause):
        network.load(file)


@pytest.mark.parametrize(
    "text",
    [
        "clip,event,time\na.bvh,shot_release,1.5\n",
        '\ufeffMonday\r\n\r\nClip; Event ;Time;Note\r\n;;;\r\n"a.bvh";Shot_Release;1,5;good\r\n',
        "version\tclip\tevent\tframe\tfps\n# warm-up\n1\ta.bvh\tshot_release\t90\t60",
    ],
)
def test_labels_are_read_as_spreadsheets_write_them(tmp_path, text):
    (file := tmp_path / "labels.csv").write_text(text)
    assert [label[:3] for label in read_labels(file)] == [("a.bvh", "shot_release", 1.5)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a.csv,shot_release,1", "no header"),
        ("clip,event,time", "no labels"),
        ("clip,event,time\na.csv,shot_release,soon", "line 2: time must be a number"),
        ("clip,event,time\na.csv,shot_release,1,5", "4 cells, but the header has 3"),
        ("clip,event,frame\na.csv,shot_release,5", "needs the recording's fps"),
        ("clip,event,time,version\na.csv,shot_release,1,2", "has version 2"),
        ("clip,event,time\na.csv,shot_relese,1", "did you mean 'shot_release'"),
        ("clip,event,time\na.csv,shot_release,9", "needs a time within"),
        ("clip,event,time,performer\na.csv,catch,0.1,Bo", "unknown performer 'Bo'"),
        ("clip,event,time\nb.csv,catch,1", "b.csv"),
    ],
)
def test_a_bad_label_is_named(mime, tmp_path, text, cause):
    write_motions(tmp_path / "a.csv", [mime.shot(hz=30, seconds=0.3)])
    (file := tmp_path / "labels.csv").write_text(text)
    with pytest.raises(MocapError, match=cause):
        examples.from_labels(file)


def test_a_corpus_clip_has_its_labels_and_its_contact_flag(data):
    (clip,) = (each for each in read_corpus(data, "ballplay") if each.name.startswith("pass"))
    assert clip.times_of("pass_release") == approx([19 / 60])
    assert clip.contact.tolist() == [1] * 19 + [0] * 32


class Shipped:
    def model_for(self, clip):
        return None


@pytest.mark.parametrize(("late_s", "found"), [(0.1, 1), (0.25, 0)])
def test_a_shot_counts_only_if_it_is_on_time(shot, late_s, found):
    label = Label("a", "shot_release", shot.release_s + late_s, None, "", "")
    figure, *_ = detection.shots("Shots", [Clip("a", "a", shot.motion, [label])], Shipped(), 1)
    assert (figure.value, figure.low, len(figure.notes)) == (found, 1, 1 - found)


def test_a_shot_without_a_label_is_a_false_one(shot):
    figure, *_ = detection.false_shots([Clip("a", "a", shot.motion, [])], Shipped())
    assert figure.value == approx(600 / shot.motion.duration)


def test_no_fold_learns_from_the_clips_that_it_scores(mime, monkeypatch, tmp_path):
    motion, learnt = mime.shot(hz=30, seconds=0.2), []

    def note(chosen):
        learnt.append({each.clip.name for each in chosen})
        return network.load()

    monkeypatch.setattr(folds, "fit", note)
    monkeypatch.setattr(examples, "SCRIPTED_SHOTS", 0)
    sets = {
        "ballplay": [Clip(name, "ballplay", motion, []) for name in "abcde"],
        "cmu": [Clip(name, name[:2], motion, []) for name in ("06_01", "06_02", "07_01")],
        "accad": [Clip("walk", "Female1", motion, [])],
    }
    split = folds.Folds(sets, tmp_path)
    for clip in sets["ballplay"] + sets["cmu"]:
        assert clip.name not in learnt[int(split.model_for(clip.name).stem[-1])]
    assert split.model_for("06_14") == split.model_for("06_01")
    assert all(len(names) >= 5 and "walk" in names for names in learnt)
    folds.Folds(sets, tmp_path)
    assert len(learnt) == folds.COUNT
