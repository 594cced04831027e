"""The decoder on documents written here, and on the simulator's."""

import copy
import json
import math
import random
import tracemalloc

import lz4.frame
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from harness.captures import assert_same_but_for_the_chest, assert_sound, basketball
from mocap_core import quat, rig
from mocap_core.arrays import X, Y, Z, unit
from mocap_core.axes import UNITY
from mocap_core.errors import MocapError
from mocap_core.poses import Poses
from mocap_drivers.rokoko import joints
from mocap_drivers.rokoko.decoder import Decoder
from mocap_drivers.rokoko.simulator import StudioSettings, expression, simulate
from mocap_drivers.simulated_fingers import curls
from mocap_drivers.udp import Datagram

S = 0.707
LEFT_ARM, RIGHT_ARM = (-0.5, -0.5, 0.5, -0.5), (0.5, -0.5, 0.5, 0.5)

# Rokoko's Unity plug-in's rest rotations, on our T-pose: joint, rig's joint, left and right.
LIMBS = [
    ("Shoulder", "shoulder", (0, 0, S, -S), (0, 0, S, S)),
    ("UpperArm", "upper_arm", LEFT_ARM, RIGHT_ARM),
    ("LowerArm", "lower_arm", LEFT_ARM, RIGHT_ARM),
    ("Hand", "hand", LEFT_ARM, RIGHT_ARM),
    ("UpLeg", "upper_leg", (0, S, 0, S), (0, -S, 0, S)),
    ("Leg", "lower_leg", (0, S, 0, S), (0, -S, 0, S)),
    ("Foot", "foot", (0, S, -S, 0), (0, -S, S, 0)),
    ("Toe", "toes", (0, S, -S, 0), (0, -S, S, 0)),
    ("ThumbProximal", "hand", (-0.561, -0.701, 0.43, -0.092), (0.561, -0.701, 0.43, 0.092)),
    *(
        (f"Thumb{bone}", "hand", (-0.653, -0.653, 0.271, -0.271), (0.653, -0.653, 0.271, 0.271))
        for bone in ("Medial", "Distal")
    ),
    *(
        (finger + bone, "hand", LEFT_ARM, RIGHT_ARM)
        for finger in ("Index", "Middle", "Ring", "Little")
        for bone in ("Proximal", "Medial", "Distal")
    ),
]


def posed(position, rotation):
    return {
        "position": dict(zip("xyz", map(float, position), strict=True)),
        "rotation": dict(zip("xyzw", map(float, rotation), strict=True)),
    }


def actor(name="Ada", **meta):
    rests = {"hip": ("hips", (0, 0, 0, 1)), "chest": ("upper_chest", (0, 0, 1, 0))}
    rests |= {joint: (joint, (0, 0, 1, 0)) for joint in ("spine", "neck", "head")}
    for bone, joint, *sides in LIMBS:
        for side, rest in zip(rig.SIDES, sides, strict=True):
            rests[side + bone] = f"{side}_{joint}", rest
    places = dict(zip(rig.JOINTS, Poses.t_pose().positions[:, [1, 2, 0]] * (-1, 1, 1), strict=True))
    body = {bone: posed(places[joint], rest) for bone, (joint, rest) in rests.items()}
    return {"name": name, "meta": {"hasBody": True, "hasGloves": True, **meta}, "body": body}


def document(*actors, at_s=0.0, version="3,0", **scene):
    scene = {"timestamp": at_s, "actors": list(actors), "props": [], **scene}
    return {"version": version, "fps": 60, "scene": scene}


@pytest.fixture
def send():
    decoder = Decoder("suit", native=True)

    def send(*documents, at_s=0.0, sender="studio"):
        sent = (
            each if isinstance(each, bytes) else json.dumps(each).encode() for each in documents
        )
        return decoder.decode([Datagram(data, sender, round(at_s * 1e9)) for data in sent])

    return send


@pytest.mark.parametrize("version", [3, "3,0", 3.0])
@pytest.mark.parametrize("pack", [bytes, lz4.frame.compress])
def test_the_plug_ins_t_pose_is_ours(send, version, pack):
    capture = send(pack(json.dumps(document(actor("Zoë"), version=version)).encode()))
    (body,), (hands,) = capture.bodies, capture.hands
    assert body.ids == body.names == hands.ids == ("Zoë",)
    assert_allclose(body.poses.positions[0], Poses.t_pose().positions, atol=1e-9)
    assert quat.angle_between(body.poses.rotations, quat.IDENTITY).max() < 0.002
    assert quat.angle_between(hands.rotations, quat.IDENTITY).max() < 0.003
    assert body.poses.confidences[0].tolist() == [1, 1, 0.5, *[1] * 19]
    assert hands.confidences.tolist() == [[1, 1]]


def test_at_rest_every_bone_runs_down_its_own_y():
    """So the rest rotations belong to a T-pose that faces our +x, with its left on our left."""
    along = quat.rotate(joints.REST, UNITY.vectors_in(-Y))
    expected = {
        "spine": Z,
        "head": Z,
        "leftLeg": -Z,
        "rightUpLeg": -Z,
        "leftFoot": X,
        "rightToe": X,
    }
    expected |= {"leftShoulder": Y, "leftHand": Y, "rightLowerArm": -Y, "rightRingDistal": -Y}
    for name, direction in expected.items():
        assert_allclose(along[joints.NAMES.index(name)], direction, atol=1e-9)


def test_a_yaw_in_unity_turns_to_the_right(send):
    turned = actor()
    for name in ("head", "leftIndexMedial", "leftIndexDistal"):
        rest = Rotation.from_quat([*turned["body"][name]["rotation"].values()])
        yawed = Rotation.from_quat([0, S, 0, S]) * rest
        turned["body"][name] = posed((1, 2, 3), yawed.as_quat())
    capture = send(document(turned))
    assert_allclose(capture.bodies[0].poses.position("head"), [(3, -1, 2)])
    assert_allclose(quat.rotate(capture.bodies[0].poses.rotation("head"), X), [-Y], atol=1e-9)
    assert_allclose(quat.rotate(capture.hands[0].rotations[0, 0, 3:6], X), [X, -Y, X], atol=1e-9)
    ((native, own),) = capture.native
    unchanged = UNITY.rotations_in(unit(np.array([0, S, -S, 0])))
    assert_allclose(own.poses.rotations[0, native.joints.index("leftFoot")], unchanged)


def test_only_what_an_actor_wears_is_published(send):
    face = {"faceId": "x", "jawOpen": 25, "eyeBlinkLeft": 130.5, "mouthLeft": -3, "future": 1}
    one_glove = actor("Bo", hasBody=False, hasLeftGlove=False, hasFace=True) | {"face": face}
    capture = send(document(actor(hasGloves=False, hasFace=False) | {"face": face}, one_glove))
    (bodies,), (hands,), (faces,) = capture.bodies, capture.hands, capture.faces
    assert (bodies.ids, hands.ids, faces.ids) == (("Ada",), ("Bo",), ("Bo",))
    assert hands.confidences.tolist() == [[0, 1]]
    weights = dict(zip(faces.shapes, faces.weights[0], strict=True))
    assert len(weights) == 52
    assert {shape: w for shape, w in weights.items() if w} == {"jawOpen": 0.25, "eyeBlinkLeft": 1}


def test_missing_and_broken_joints_are_lost(send):
    hurt = actor()
    del hurt["body"]["leftToe"]
    hurt["body"]["head"]["position"]["x"] = math.nan
    hurt["body"]["rightHand"]["rotation"] = dict.fromkeys("xyzw", 0)
    (body,) = send(document(hurt)).bodies
    lost = [rig.JOINTS[joint] for joint in np.flatnonzero(body.poses.confidences[0] == rig.LOST)]
    assert lost == ["head", "right_hand", "left_toes"]
    assert_allclose(body.poses.positions[0], Poses.t_pose().positions, atol=1e-3)


def test_props_have_their_speed(send):
    for at_s, height in ((0, 1), (0.1, 1.5)):
        props = [{"name": "ball", **posed((0, height, 2), (0, 0, 0, 1))}, {"name": "unplaced"}]
        (objects,) = send(document(at_s=at_s, props=props), at_s=at_s).objects
    assert objects.ids == objects.kinds == ("ball",)
    assert_allclose([*objects.positions, *objects.velocities], [(2, 0, 1.5), 5 * Z])


def test_namesakes_do_not_overwrite_each_other(send):
    assert send(document(actor(), actor())).bodies[0].ids == ("Ada", "Ada 2")
    assert send(document(actor()), sender="another").bodies[0].origin.source == "suit-2"


def test_repeats_stragglers_gaps_and_a_rewind(send):
    times = [10, 10.02, 10.04, 10.04, 10.1, 10.06, 0]
    capture = send(*(document(actor(), at_s=at_s) for at_s in times))
    assert [frame.origin.sequence for frame in capture.bodies] == [0, 1, 2, 3, 0]
    assert capture.lost == 2


@pytest.mark.parametrize("stuck", [5e6, None])
def test_without_a_useful_time_every_frame_counts_as_it_arrives(send, stuck):
    stamps = [
        send(document(actor(f"take {n}"), at_s=stuck), at_s=n / 100).bodies[0].origin.stamp_ns
        for n in range(3)
    ]
    assert stamps == [0, 10**7, 2 * 10**7]


@pytest.mark.parametrize(
    ("sent", "cause"),
    [
        ({"version": 2, "timestamp": 0, "actors": [], "faces": []}, "JSON v2; choose JSON v3"),
        ({"version": 3, "trackers": []}, "JSON v2; choose JSON v3"),
        (document(version=4, newtons=[{}]), "JSON v4"),
        (document(actors=[1]), "not a list of objects"),
        (document(*[{}] * 65), "more than 64 actors"),
        (document({"name": "Bo", "meta": {"hasBody": True}}), "'Bo' has no usable hip"),
        ([], "not from Rokoko"),
        (b"", "not JSON"),
        (b"\xff\xfe", "not JSON"),
        (b"[" * 60000, "not JSON"),
        (lz4.frame.compress(b"{}")[:6] + bytes(20), "LZ4 frame is broken"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_datagram_is_named_and_the_next_is_used(send, sent, cause):
    capture = send(sent, document(actor(), at_s=0.01))
    assert [cause in str(problem) for problem in capture.problems] == [True]
    assert len(capture.bodies) == 1


def test_decompression_is_bounded(send):
    data = lz4.frame.compress(b" " * 14_000_000)
    tracemalloc.start()
    (problem,) = send(data).problems
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert "more than 1 MiB" in str(problem)
    assert len(data) < 65507 and peak < 5 << 20


@pytest.mark.filterwarnings("error")
def test_garbage_neither_raises_nor_gets_through(send):
    chance = random.Random(3)
    prop = {"name": "ball", **posed((0, 1, 2), (0, 0, 0, 1))}
    seed = document(actor() | {"face": {"jawOpen": 1}}, props=[prop])
    odd = [None, True, "", "\ud800", "nan", [], [{}], {}, math.nan, -math.inf, 1e308, 10**400, 0]
    bodies = problems = 0
    for number in range(600):
        sent = json.loads(json.dumps(seed))
        for _ in range(chance.randrange(8)):
            item, key = sent, "scene"
            while isinstance(item[key], dict | list) and item[key] and chance.random() < 0.9:
                item = item[key]
                key = chance.choice(list(item) if isinstance(item, dict) else range(len(item)))
            item[key] = copy.deepcopy(chance.choice(odd))
        data = bytearray(chance.choice([bytes, lz4.frame.compress])(json.dumps(sent).encode()))
        if chance.random() < 0.3:
            start = chance.randrange(chance.choice([16, len(data)]))
            data[start : start + chance.choice([1, 10**5])] = chance.randbytes(1)
        capture = send(bytes(data), at_s=number / 60)
        assert_sound(capture)
        bodies, problems = bodies + len(capture.bodies), problems + len(capture.problems)
    assert min(bodies, problems) > 100


@pytest.mark.parametrize(("rate", "compress"), [(60, True), (10, False)])
def test_a_real_clip_comes_through(send, data, rate, compress):
    motion, poses, times = basketball(data), [], []
    settings = StudioSettings(rate=rate, lz4=compress, fingers=True, face=True, props=True)
    for at_s, (datagram,) in simulate([motion], settings):
        assert datagram.startswith(b"{") != compress
        capture = send(datagram, at_s=at_s)
        assert capture.bodies[0].origin.stamp_ns == pytest.approx(at_s * 1e9, abs=2)
        assert quat.angle_between(capture.hands[0].rotations, curls(at_s)).max() < 1e-5
        assert_allclose(capture.faces[0].weights[0], expression(at_s), atol=1e-5)
        poses.append(capture.bodies[0].poses[0])
        assert_allclose(
            capture.objects[0].positions[0], poses[-1].position("right_hand"), atol=0.002
        )
        times.append(at_s)
    assert times[-1] == pytest.approx(motion.duration, abs=1 / rate)
    assert_same_but_for_the_chest(poses, motion.at(np.array(times)), 7.5)


def test_the_simulator_refuses_more_actors_than_a_datagram_holds(data):
    with pytest.raises(MocapError, match="do not fit"):
        next(simulate([basketball(data)] * 12, StudioSettings(lz4=False)))
