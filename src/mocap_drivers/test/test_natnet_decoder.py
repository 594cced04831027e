"""Skeletons, and the conversation with a server."""

import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from harness.captures import assert_same_but_for_the_chest, basketball
from mocap_core import quat, rig
from mocap_core.arrays import X, Y, Z, unit
from mocap_core.motion import Motion
from mocap_core.motion_files import read_motions
from mocap_core.poses import Poses
from mocap_drivers.natnet import encoding, protocol
from mocap_drivers.natnet.decoder import Decoder
from mocap_drivers.natnet.definitions import Definitions, RigidBody, SkeletonDefinition
from mocap_drivers.natnet.protocol import Frame, Message, ServerInfo
from mocap_drivers.natnet.settings import NatNetSettings
from mocap_drivers.natnet.simulator import Motive, MotiveSettings
from mocap_drivers.simulated_fingers import curls
from mocap_drivers.udp import Datagram

VERSION = (4, 2)


class Client:
    def __init__(self, **settings):
        self.decoder = Decoder(NatNetSettings(name="optical", **settings))

    def hear(self, *packets, at_s=0.0):
        return self.decoder.decode(
            [Datagram(data, "motive", round(at_s * 1e9)) for data in packets]
        )

    def asks(self, at_s):
        return [protocol.unpack(request)[0] for request in self.decoder.requests(at_s)]

    def watch(self, server, start_s=0.0):
        """A capture for each frame that the server has sent to us."""
        for at_s, frame in server.frames():
            at_s += start_s
            while requests := self.decoder.requests(at_s):
                answers = (server.answer(request, "us", at_s) for request in requests)
                self.hear(*filter(None, answers), at_s=at_s)
            if server.clients(at_s):
                yield self.hear(frame, at_s=at_s)


@pytest.mark.parametrize(
    "options",
    [
        {"version": "3.0", "rate": 60},
        {"version": "4.0", "names": "fbx", "bones": "world", "fingers": True},
        {"version": "4.1", "names": "bvh", "up": "z"},
        {"version": "4.3", "up": "z", "bones": "world", "fingers": True},
    ],
    ids=str,
)
def test_a_real_clip_comes_through(data, options):
    motion, settings = basketball(data), MotiveSettings(**{"rate": 10, "props": True} | options)
    captures = list(Client(up=settings.up).watch(Motive([motion], settings)))
    times = np.arange(len(captures)) / settings.rate
    assert times[-1] == pytest.approx(motion.duration, abs=1 / settings.rate)
    assert {(each.bodies[0].ids, each.bodies[0].names) for each in captures} == {(("06_14",),) * 2}
    assert_allclose([each.bodies[0].origin.stamp_ns / 1e9 for each in captures], times, atol=1e-6)
    truth = motion.at(times)
    assert_same_but_for_the_chest([each.bodies[0].poses[0] for each in captures], truth, 5)
    props = [each.objects[0] for each in captures]
    assert_allclose([each.positions[0] for each in props], truth.position("right_hand"), atol=1e-5)
    turns = np.array([each.rotations[0] for each in props])
    assert quat.angle_between(turns, truth.rotation("right_hand")).max() < 1e-5
    assert all(bool(each.hands) == settings.fingers for each in captures)
    for at_s, each in zip(times, captures, strict=True):
        assert all(quat.angle_between(h.rotations, curls(at_s)).max() < 1e-5 for h in each.hands)


class Export:
    """A real Motive BVH export, streamed bone for bone with nothing of the simulator's."""

    def __init__(self, file):
        head, _, motion = file.read_text().partition("MOTION")
        self.bones, above, words = [], [0], iter(head.split())
        for word in words:
            if word in ("ROOT", "JOINT", "End"):
                name, _, _, *offset = itertools.islice(words, 6)
                if word != "End":
                    id, offset = len(self.bones) + 1, np.array(offset, float)
                    self.bones.append(RigidBody(f"Take_1_{name}", id, above[-1], offset))
                above.append(len(self.bones))
            elif word == "}":
                above.pop()
        rows = np.array(motion.split()[5:], float).reshape(200, -1)[::40]
        self.roots, self.angles = rows[:, :3], rows[:, 3:].reshape(len(rows), -1, 3)

    def frame(self, row, turn=Rotation.identity()):  # noqa: B008
        rotations = Rotation.from_euler("ZXY", self.angles[row], degrees=True).as_quat()
        values = np.hstack([[bone.offset for bone in self.bones], rotations])
        root = turn * Rotation.from_quat(rotations[0])
        values[0] = *turn.apply(self.roots[row]), *root.as_quat()
        return values


def greeting():
    return encoding.encode_server_info(ServerInfo("Motive", VERSION, 1, None))


def assets(bones, name="Take_1", id=3):
    return encoding.encode_definitions(
        Definitions([], [SkeletonDefinition(name, id, bones)]), VERSION
    )


def frame(values, number=0, tracked=1, flags=0, order=slice(None), id=3):
    bones = np.zeros(len(values), protocol.POSE)
    bones["id"], bones["values"] = (id << 16) + np.arange(1, len(values) + 1), values
    bones["flags"] = tracked
    whole = Frame(number, bones[:0], {id: bones[order]}, number / 100, 0, 0, flags)
    return encoding.encode_frame(whole, VERSION)


@pytest.fixture
def export(data):
    return Export(data / "bvh-dialects/optitrack-metres.bvh")


@pytest.fixture
def client(export):
    client = Client(native=True)
    client.hear(greeting(), assets(export.bones))
    return client


def test_a_real_motive_skeleton_gives_the_body_that_its_file_does(client, export, data):
    (motion,) = read_motions(data / "bvh-dialects/optitrack-metres.bvh")
    for row, truth in enumerate(motion.poses[index] for index in range(0, 200, 40)):
        capture = client.hear(frame(export.frame(row), row, order=slice(None, None, -1)))
        pose = capture.bodies[0].poses[0]
        assert_allclose(pose.positions, truth.positions, atol=1e-4)
        assert quat.angle_between(pose.rotations, truth.rotations).max() < 1e-4
    assert pose.confidence("chest") == rig.INFERRED
    ((native, own),) = capture.native
    assert (native.joints[:3], own.rig) == (("Hips", "Spine", "Spine1"), native.name)
    assert_allclose(own.poses.positions[0, native.joints.index("Head")], pose.position("head"))


def test_with_z_up_the_bones_may_keep_their_own_y_up_axes(client, export):
    upright = Client(up="z")
    upright.hear(greeting(), assets(export.bones))
    turn = Rotation.from_matrix([[0, 0, 1], [1, 0, 0], [0, 1, 0]])
    (got,) = upright.hear(frame(export.frame(2, turn))).bodies
    (expected,) = client.hear(frame(export.frame(2))).bodies
    assert_allclose(got.poses.positions, expected.poses.positions, atol=1e-5)
    assert quat.angle_between(got.poses.rotations, expected.poses.rotations).max() < 1e-5


def at_rest(bones):
    return np.array([(*bone.offset, *bone.rest) for bone in bones])


def test_rest_rotations_are_taken_out(client, export):
    bones = [b._replace(rest=quat.about(Y, 1.0)) if "Hand" in b.name else b for b in export.bones]
    (body,) = client.hear(assets(bones), frame(at_rest(bones))).bodies
    assert quat.angle_between(body.poses.rotations, quat.IDENTITY).max() < 1e-6


@pytest.mark.parametrize("ahead", [0, 1.7], ids=["along the fingers", "spread"])
def test_an_avatars_thumb_points_where_motives_does(client, export, ahead):
    bones = list(export.bones)
    for side, out in (("Left", 1), ("Right", -1)):
        (wrist,) = (bone.id for bone in export.bones if bone.name.endswith(f"{side}Hand"))
        for finger, n in itertools.product(("Thumb", "Index", "Middle", "Ring", "Pinky"), "123"):
            offset = 0.03 * np.array([out, 0, ahead * (finger == "Thumb")])
            name, parent = f"Take_1_{side}Hand{finger}{n}", wrist if n == "1" else len(bones)
            bones.append(RigidBody(name, len(bones) + 1, parent, offset))
    (hands,) = client.hear(assets(bones), frame(at_rest(bones))).hands
    thumbs = Rotation.from_quat(hands.rotations[0, :, 0]).apply(unit(np.array([X + Y, X - Y])))
    assert_allclose(thumbs, unit(np.array([ahead * X + Y, ahead * X - Y])), atol=1e-6)
    assert quat.angle_between(hands.rotations[0, :, 1:], quat.IDENTITY).max() < 1e-6


def test_a_long_spine_keeps_steady_bones_as_it_bends(client, export):
    extra = [RigidBody(f"Take_1_Back{n}", 22 + n, 21 + n if n else 2, Y * 0.06) for n in range(3)]
    bones = [
        b._replace(parent=24, offset=Y * 0.06) if b.id == 3 else b for b in export.bones
    ] + extra
    straight, bent = at_rest(bones), at_rest(bones)
    bent[21:, 3:] = quat.about(Z, 0.15)
    frames = client.hear(assets(bones), frame(straight), frame(bent, 1)).bodies
    before, after = (each.poses[0] for each in frames)
    assert (after.confidences == rig.MEASURED).all()
    assert_allclose(before.positions[1:4, 2], [0.0802, 0.2002, 0.3202], atol=1e-4)
    assert_allclose(after.offsets(), before.offsets(), atol=0.001)
    assert abs(after.position("head")[1]) > 0.1


def test_an_upper_body_has_lost_legs(client, export):
    bones = export.bones[:13]
    (body,) = client.hear(assets(bones), frame(export.frame(0)[:13])).bodies
    assert body.poses.confidences[0].tolist() == [1, 1, 0.5, *[1] * 11, *[0] * 8]
    assert body.poses.position("left_foot")[0, 2] < 0.3


def test_bones_that_are_untracked_or_broken_are_lost(client, export):
    values, tracked = export.frame(0), np.ones(21)
    values[7, 3], tracked[16] = np.nan, 0  # The left forearm, and the left toes
    (body,) = client.hear(frame(values, tracked=tracked)).bodies
    lost = [rig.JOINTS[joint] for joint in np.flatnonzero(body.poses.confidences[0] == rig.LOST)]
    assert lost == ["left_lower_arm", "left_hand", "left_toes"]
    assert not client.hear(frame(export.frame(1), 1, tracked=0)).bodies


def test_a_server_that_never_flags_its_bones_is_followed_while_they_move(client, export):
    sent = (frame(export.frame(row), n, tracked=0) for n, row in enumerate([0, 1, 2, 2]))
    assert [len(client.hear(data).bodies) for data in sent] == [0, 1, 1, 0]


def test_the_bones_setting_overrules_the_guess(export):
    client, values = Client(bones="world"), export.frame(0)
    (body,) = client.hear(greeting(), assets(export.bones), frame(values)).bodies
    assert_allclose(body.poses.position("head"), [values[4, [2, 0, 1]]], atol=1e-6)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda bone: bone._replace(name=f"tail{bone.id}"), "no hips and limbs"),
        (lambda bone: bone._replace(parent=bone.parent or 5), "do not form one tree"),
    ],
)
def test_a_skeleton_that_is_no_body_is_named(client, export, change, cause):
    capture = client.hear(assets([*map(change, export.bones)], "Rex"), frame(export.frame(0)))
    (problem,) = map(str, capture.problems)
    assert cause in problem and "'Rex'" in problem and not capture.bodies


def test_it_calls_until_answered_and_then_only_keeps_alive(export):
    client = Client()
    assert client.decoder.requests(0) == [b"\0\0\5\0Ping\0"]
    assert [client.asks(0.1), client.asks(0.6)] == [[], [Message.CONNECT]]
    assert not client.hear(frame(export.frame(0))).has_data
    client.hear(greeting())
    assert client.asks(0.7) == [Message.REQUEST_DEFINITIONS, Message.KEEP_ALIVE]
    client.hear(frame(export.frame(0)))
    assert client.asks(1.3) == [Message.REQUEST_DEFINITIONS, Message.KEEP_ALIVE]
    assert client.hear(assets(export.bones), frame(export.frame(0), 1)).bodies
    assert client.asks(1.9) == [Message.KEEP_ALIVE]


@pytest.mark.parametrize(
    ("bones", "options"),
    [(21, {"flags": protocol.DEFINITIONS_CHANGED}), (21, {"id": 4}), (13, {})],
    ids=["flagged", "a new skeleton", "other bones"],
)
def test_definitions_are_asked_for_again_when_they_change(client, export, bones, options):
    client.hear(frame(export.frame(0)))
    assert Message.REQUEST_DEFINITIONS not in client.asks(0)
    client.hear(frame(export.frame(0)[:bones], 1, **options))
    assert Message.REQUEST_DEFINITIONS in client.asks(0)
    (body,) = client.hear(assets(export.bones, "Ada"), frame(export.frame(0), 2)).bodies
    assert body.names == ("Ada",)


def test_repeats_stragglers_and_gaps(client, export):
    numbers = [100, 101, 102, 102, 105, 103, 106, 0]
    capture = client.hear(*(frame(export.frame(0), number) for number in numbers))
    assert [each.origin.sequence for each in capture.bodies] == [0, 1, 2, 3, 4, 0]
    assert capture.lost == 2


def test_a_restarted_server_of_another_version_gives_the_same_ids():
    def server(names, version):
        motions = [Motion(name, np.array([0, 8.0]), Poses.t_pose(2)) for name in names]
        return Motive(motions, MotiveSettings(rate=2, version=version))

    client = Client()
    before = list(client.watch(server(["Ada", "Bo"], "3.1")))
    assert len(before) == 17  # Without keep-alives, the server would have dropped us
    *_, after = client.watch(server(["Cy", "Cy", "Ada"], "4.2"), start_s=8.5)
    assert (before[-1].bodies[0].ids, after.bodies[0].ids) == (
        ("Ada", "Bo"),
        ("Cy#1", "Cy#2", "Ada"),
    )
    assert before[-1].bodies[0].origin.epoch != after.bodies[0].origin.epoch
