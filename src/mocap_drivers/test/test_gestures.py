"""Gestures, on real Kinect recordings and on other people's movement."""

import json

import numpy as np
import pytest

from harness.processes import wait_for
from mocap_core import quat, rig
from mocap_core.arrays import Z
from mocap_core.errors import MocapError
from mocap_core.frames import BodyFrame, Origin
from mocap_core.motion import Motion
from mocap_core.motion_files import read_motions
from mocap_core.poses import Poses
from mocap_drivers.gestures import library
from mocap_drivers.gestures.examples import make_example
from mocap_drivers.gestures.lesson import Lesson
from mocap_drivers.gestures.matching import learn
from mocap_drivers.gestures.spotter import Spotter, find
from mocap_drivers.kinect.recordings import read_any_recording

NAMES = ("wavehand", "balancinghands", "drawlines", "comehere", "demopoint", "chickenwing")


@pytest.fixture(scope="module")
def takes(data):
    files = sorted(data.glob("kinect/*.csv"))
    return {file.stem.split("_")[-1]: read_any_recording(file).motions[0] for file in files}


@pytest.fixture(scope="module")
def gestures(takes):
    return [learn(name, [example(takes[name])]) for name in NAMES]


def example(motion):
    return make_example(motion.times, motion.poses)


def played(motion, speed=1.0, noise=0.0, rate=30, warp=0.0):
    """`noise` is metres on each axis of each joint. `warp` is how far the speed wanders."""
    times = np.arange(0, motion.duration / speed, 1 / rate)
    poses = motion.at(times * speed + warp * np.sin(2 * times * speed) / 2)
    poses.positions[:] += np.random.default_rng(1).normal(0, noise, poses.positions.shape)
    return Motion(motion.performer, times, poses)


def names(found):
    return [each.gesture for each in found]


def frames_of(*motions, epoch=1, start_ns=0):
    ids = tuple(map(str, range(len(motions))))
    return [
        BodyFrame(
            Origin("stage", epoch, row, start_ns + round(time * 1e9)),
            ids,
            tuple(f"player {id}" for id in ids),
            Poses.stack([motion.poses[row] for motion in motions]),
        )
        for row, time in enumerate(motions[0].times)
    ]


@pytest.mark.parametrize("name", NAMES)
def test_found_once_faster_slower_and_noisier(takes, gestures, name):
    (plain,) = find(gestures, takes[name])
    for speed, noise, warp in (
        (0.5, 0, 0),
        (2, 0, 0),
        (1, 0.05, 0),
        (0.6, 0.03, 0.3),
        (1.6, 0.03, 0.3),
    ):
        found = find(gestures, played(takes[name], speed, noise, warp=warp))
        assert names(found) == [name]
        assert abs(found[0].stamp_ns * speed - plain.stamp_ns) < 0.4e9


@pytest.mark.parametrize("name", [*NAMES, "joints"])
def test_quiet_on_the_other_recordings(takes, gestures, name):
    others = [each for each in gestures if each.name != name]
    for speed, noise in ((1, 0), (0.5, 0.03), (2, 0.03)):
        assert find(others, played(takes[name], speed, noise)) == []


def test_quiet_on_other_movement(data, gestures):
    motions = read_motions(data / "cmu/corpus/val/13.npz")
    assert sum(motion.duration for motion in motions) > 60
    assert [found for motion in motions for found in find(gestures, motion)] == []


def test_one_actors_examples_find_other_actors(data):
    clips = {
        actor: read_motions(data / f"hdm05/corpus/{actor}.npz") for actor in ("train/bd", "val/tr")
    }
    taught = learn("arms", [example(m) for m in clips["train/bd"] if "rotateArms" in m.performer])
    found = {motion.performer: len(find([taught], motion)) for motion in clips["val/tr"]}
    assert found == {clip: "rotateArms" in clip for clip in found}
    assert any(found.values())


@pytest.mark.parametrize("rate", [15, 30, 50, 120, 240])
def test_whatever_the_rate_size_place_and_facing(takes, gestures, rate):
    motion = played(takes["comehere"], rate=rate)
    offsets = motion.poses[0].offsets() * np.linspace(0.6, 0.9, rig.COUNT)[:, None]
    turn = quat.about(Z, 2 + motion.times)[:, None]
    root = np.outer(motion.times, [1, -2, 0]) + np.array([40, 7, 0.6])
    child = Poses.from_rotations(root, quat.multiply(turn, motion.poses.rotations), offsets)
    (found,) = find(gestures, Motion("child", motion.times, child))
    assert (found.gesture, found.performer) == ("comehere", "child")
    assert found.distance < 0.3


def test_half_a_gesture_its_mirror_and_a_held_pose_are_not_it(takes, gestures):
    wave = takes["wavehand"]
    other_side = [
        rig.index(j.replace("left", "#").replace("right", "left").replace("#", "right"))
        for j in rig.JOINTS
    ]
    mirror = Poses(
        wave.poses.positions[:, other_side] * [1, -1, 1],
        wave.poses.rotations,
        wave.poses.confidences,
    )
    assert find(gestures, Motion("", wave.times, mirror)) == []
    assert find(gestures, Motion("", wave.times[:55], wave.poses[:55])) == []
    for row in range(0, len(wave.times), 20):
        assert find(gestures, Motion("", wave.times, wave.poses[[row] * len(wave.times)])) == []


def test_only_the_limbs_that_move_count(takes, gestures):
    assert gestures[0].limb_names == ["right arm"]
    for joint, expected in (("left_foot", ["wavehand"]), ("right_hand", [])):
        wave = played(takes["wavehand"])
        wave.poses.confidence(joint)[:] = rig.LOST
        assert names(find(gestures, wave)) == expected


def test_each_performer_and_each_repeat_raises_one_event(takes, gestures):
    motions = [played(takes[name], takes[name].duration / 4.99) for name in NAMES]
    spotter, found = Spotter(gestures), []
    frames = frames_of(*motions) + frames_of(*motions, start_ns=5 * 10**9)
    frames += frames_of(*motions, epoch=2)
    for frame in frames:
        found += spotter.feed([frame, frame])
    found += spotter.sweep() + spotter.sweep()
    expected = [(f"player {n}", name) for n, name in enumerate(NAMES)] * 3
    assert sorted((each.performer, each.gesture) for each in found) == sorted(expected)


def test_examples_that_differ_widen_the_limit(takes):
    wave, lines = example(takes["wavehand"]), example(takes["drawlines"])
    assert learn("", [wave]).limit == learn("", [wave, wave]).limit < learn("", [wave, lines]).limit


def test_stillness_is_trimmed_and_is_no_gesture(takes):
    wave = takes["wavehand"]
    assert 3.3 < library.seconds(example(wave)) < 4 < wave.duration
    with pytest.raises(MocapError, match="nothing moved"):
        make_example(wave.times[:20], wave.poses[:20])
    with pytest.raises(MocapError, match="too little"):
        make_example(wave.times[:0], wave.poses[:0])


def test_a_lesson_says_what_went_wrong(takes):
    wave = takes["wavehand"]
    whole = frames_of(wave, wave)
    for performer, frames, words in (
        ("", [], "nobody"),
        ("", whole, "name one of these performers: player 0, player 1"),
        ("playr 1", whole, "did you mean 'player 1'"),
        ("player 1", whole[:50] + whole[80:], "dropped out"),
    ):
        lesson = Lesson(performer, delay=1, seconds=6, now_s=0)
        lesson.note(frames_of(wave, wave, wave), 0.5)
        lesson.note(frames, 2)
        with pytest.raises(MocapError, match=words):
            lesson.example()
    with pytest.raises(MocapError, match="delay"):
        Lesson("", float("nan"), 1, 0)


def test_the_file_keeps_examples_and_warns_of_doubtful_ones(tmp_path, takes):
    file, wave = tmp_path / "gestures.json", example(takes["wavehand"])
    name = "héllo"
    assert library.add(file, name, [wave]) == [f"stored example 1 of {name!r}: 3.6 s of right arm"]
    assert "unlike the others" in library.add(file, name, [example(takes["comehere"])])[0]
    assert "could be taken for" in library.add(file, "twin", [wave])[0]
    library.remove(file, name, 2)
    library.remove(file, "twin")
    ((kept, (keys,)),) = library.read(file).items()
    assert kept == name
    assert np.abs(keys - wave).max() < 1e-3


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"version": 2}, "newer"),
        ({"format": "other"}, "not a gesture file"),
        ({"gestures": []}, "damaged"),
        ({"gestures": {"a": [[[0.5] * 30] * 9]}}, "damaged"),
        ({"gestures": {"a": [[[float("nan")] * 30] * 9]}}, "damaged"),
    ],
)
def test_a_file_that_cannot_be_used_is_left_alone(tmp_path, gestures, change, words):
    text = json.dumps({"format": library.FORMAT, "version": 1, "gestures": {}} | change)
    (file := tmp_path / "gestures.json").write_text(text)
    with pytest.raises(MocapError, match=words):
        library.add(file, "wave", gestures[0].examples)
    assert file.read_text() == text


def test_the_node_learns_live_and_from_its_file(processes, world, probe, takes, tmp_path):
    from mocap_core.ros import qos, state, topics
    from mocap_msgs.msg import Event
    from mocap_msgs.srv import RecordGesture

    file, events, epochs = tmp_path / "gestures.json", [], iter(range(10**6))
    node = processes.node("mocap_drivers", "gestures", world, file=file)
    publish = state.skeleton_publisher(probe, topics.SKELETONS)
    probe.create_subscription(Event, topics.EVENTS, events.append, qos.EVENTS)
    client = probe.create_client(RecordGesture, "gestures/record")
    assert client.wait_for_service(30)

    def perform(name, epoch):
        for frame in frames_of(played(takes[name], 1.5), epoch=epoch):
            publish(frame)

    def record():
        call = client.call_async(RecordGesture.Request(gesture="wave", seconds=1.0))
        wait_for(lambda: perform("wavehand", 0) or call.done(), "the answer")
        return call.result().success

    def seen(name, gesture):
        perform(name, next(epochs))
        return [each for each in events if json.loads(each.details)["gesture"] == gesture]

    wait_for(record, "an example")
    event = wait_for(lambda: seen("wavehand", "wave"), "a wave")[0]
    assert (event.kind, event.performer) == ("gesture", "player 0")
    library.add(file, "come", [example(takes["comehere"])])
    node.wait_for_output("watching for wave, come")
    file.write_text("{")
    node.wait_for_output("keeping the gestures")
    wait_for(lambda: seen("comehere", "come"), "the second gesture")
    node.terminate()
    assert node.wait(10) == 0
    assert "Traceback" not in node.output
