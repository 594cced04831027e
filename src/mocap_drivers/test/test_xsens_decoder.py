"""The decoder on values measured from real MVN, packed here and not by the simulator."""

import lzma
import random
import re
import struct

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from harness.captures import assert_sound
from mocap_core import fingers, quat, rig
from mocap_core.arrays import X, Y, Z, unit
from mocap_drivers.decoding.seats import MOST_SENDERS
from mocap_drivers.udp import Datagram
from mocap_drivers.xsens.decoder import Decoder

MS = 1_000_000
START = 1_700_000_000_000 * MS

# One real sample, which MVN sent as both types: segment id, type 01, type 02.
MEASURED = {
    "hips": (
        1,
        (41.0732, 104.8348, 6.8977, -8.5028, -14.7993, 0.5644),
        (0.0690, 0.4107, 1.0483, 0.9890, -0.0047, -0.0729, -0.1288),
    ),
    "right_upper_arm": (
        9,
        (22.3005, 157.0019, -1.2789, -7.7373, 6.6793, 79.4363),
        (-0.0128, 0.2230, 1.5700, 0.7636, 0.6395, -0.0889, 0.0017),
    ),
    "left_lower_arm": (
        14,
        (65.8233, 126.9407, 21.7467, 61.8618, -64.0311, -126.6921),
        (0.2175, 0.6582, 1.2694, 0.5698, -0.5278, -0.2109, -0.5935),
    ),
}

# A real actor's T-pose, in wire order.
BACK = [(0, 0, 1.052), *[(-0.012, 0, z) for z in (1.165, 1.290, 1.405, 1.520, 1.680, 1.787)]]
ARM = np.array([(-0.012, y, 1.610) for y in (-0.035, -0.197, -0.542, -0.824)])
LEG = np.array([(0, -0.092, 1.052), (0, -0.092, 0.576), (0, -0.092, 0.109), (0.201, -0.092, 0.02)])
T_POSE = np.concatenate([BACK, ARM, ARM * [1, -1, 1], LEG, LEG * [1, -1, 1]])


def item(id, values):
    return struct.pack(f">i{len(values)}f", id, *values)


BODY = [item(id, (*position, 1, 0, 0, 0)) for id, position in enumerate(T_POSE, start=1)]


def datagram(items=BODY, kind="02", ms=27837, sample=None, part=0x80, who=0, counts=(23, 0, 0)):
    payload = b"".join(items)
    sample = round(ms * 0.24) if sample is None else sample
    header = (f"MXTP{kind}".encode(), sample, part, len(items), ms, who, *counts, 0, len(payload))
    return struct.pack(">6sIBBIBBBBHH", *header) + payload


def metadata(text, who=0):
    return datagram([struct.pack(">i", len(text.encode())) + text.encode()], "12", ms=0, who=who)


class Port:
    def __init__(self):
        self.decoder, self.problems = Decoder("suit", native=True), []

    def send(self, *datagrams, at=0, sender="mvn"):
        arrival_ns = START + round(at * MS)
        self.capture = self.decoder.decode([Datagram(d, sender, arrival_ns) for d in datagrams])
        self.problems += map(str, self.capture.problems)
        return self.capture.bodies

    def play(self, *samples):
        """From (time code, arrival), the stamps and epochs of what came out. All in ms."""
        origins = [f.origin for ms, at in samples for f in self.send(datagram(ms=ms), at=at)]
        epochs = list(dict.fromkeys(origin.epoch for origin in origins))
        return [(round((o.stamp_ns - START) / MS), epochs.index(o.epoch)) for o in origins]


@pytest.fixture
def port():
    return Port()


@pytest.mark.parametrize(("kind", "size"), [("01", 668), ("02", 760)])
def test_both_types_give_the_measured_values(port, kind, size):
    items = list(BODY) if kind == "02" else [item(id, [0] * 6) for id in range(1, 24)]
    for id, euler, quaternion in MEASURED.values():
        items[id - 1] = item(id, quaternion if kind == "02" else euler)
    data = datagram(items, kind)
    assert (len(data), data[6:16].hex()) == (size, f"{6681:08x}80{23:02x}{27837:08x}")
    (frame,) = port.send(data)
    for joint, (_, _, (*position, w, x, y, z)) in MEASURED.items():
        assert_allclose(frame.poses.position(joint), [position], atol=1e-4)
        assert quat.angle_between(frame.poses.rotation(joint), np.array([x, y, z, w])) < 2e-4


@pytest.mark.parametrize("items", [BODY, BODY[::-1]])
def test_a_real_t_pose_has_the_shape_of_the_rig(port, items):
    (frame,) = port.send(datagram(items))
    assert_allclose(frame.poses[0].offsets()[1:], rig.REST_OFFSETS[1:] * 1.13, atol=0.1)
    heights = [1.052, 1.165, 1.405, 1.520, 1.680, 1.787]
    assert_allclose(frame.poses.positions[0, :6, 2], heights, atol=1e-6)
    assert_allclose(frame.poses.position("left_toes"), [[0.201, 0.092, 0.02]], atol=1e-6)
    assert (frame.poses.confidences == rig.MEASURED).all()


def test_the_spine_is_midway_between_l5_and_l3_whatever_their_signs(port):
    items = list(BODY)
    for id, degrees, sign in ((2, 10, 1), (3, 30, -1)):
        x, y, z, w = sign * Rotation.from_euler("y", degrees, degrees=True).as_quat()
        items[id - 1] = item(id, (*T_POSE[id - 1], w, x, y, z))
    (frame,) = port.send(datagram(items))
    assert quat.angle_between(frame.poses.rotation("spine"), quat.about(Y, np.radians(20))) < 1e-6


def test_a_real_take_has_steady_bones(port, data):
    text = lzma.decompress((data / "xsens/upper-body.mvnx.xz").read_bytes()).decode()
    pattern = r'type="normal">\s*<orientation>(.*?)</orientation>\s*<position>(.*?)</position>'
    offsets = []
    for number, fields in enumerate(re.findall(pattern, text)):
        wxyz, xyz = (np.array(field.split(), float).reshape(23, -1) for field in fields)
        items = [item(id, row) for id, row in enumerate(np.hstack([xyz, wxyz]), start=1)]
        (frame,) = port.send(datagram(items, ms=17 * number), at=17 * number)
        offsets.append(frame.poses[0].offsets())
    assert len(offsets) == 112
    assert np.ptp(offsets, axis=0).max() < 0.001


def test_characters_of_one_sample_share_a_frame_and_have_their_names(port):
    port.send(metadata("color:ff0000\nname:Zoë: the lead\ncount:2\n", who=1), metadata("count:2"))
    (frame,) = port.send(datagram(who=0), datagram(who=1))
    assert (frame.ids, frame.names) == (("0", "1"), ("suit 1", "Zoë: the lead"))


def test_names_and_other_types_do_not_look_like_a_restart(port):
    (first,) = port.send(datagram(ms=5000))
    others = [datagram([bytes(40)], kind, ms=0, part=0) for kind in ("13", "20", "25", "99")]
    (second,) = port.send(metadata("name:Ada"), *others, datagram(ms=5025), at=25)
    assert second.origin == first.origin._replace(sequence=1, stamp_ns=START + 25 * MS)
    assert not port.problems


def parts(**header):
    cuts = ((0x00, BODY[:10]), (0x01, BODY[10:11]), (0x82, BODY[11:]))
    return [datagram(items, part=part, **header) for part, items in cuts]


def test_split_samples_are_joined_in_any_order_and_never_mixed(port):
    a, b, c = parts()
    assert not port.send(c, a, a, parts(who=1)[1], parts(ms=27900)[1])
    assert not port.send(b, sender="another")
    (frame,) = port.send(b)
    assert_allclose(frame.poses.positions, Port().send(datagram())[0].poses.positions)


def test_incomplete_samples_are_forgotten(port):
    for ms in range(100):
        port.send(*parts(ms=ms)[:2])
    assert not port.send(parts(ms=0)[2])
    assert port.send(parts(ms=99)[2])


@pytest.mark.parametrize("kept", [17, 22], ids=["the old header", "no size"])
def test_the_headers_counts_and_size_are_not_needed(port, kept):
    new = datagram()
    assert port.send(new[:kept] + bytes(24 - kept) + new[24:])[0].ids == ("0",)


def turned(position, axis, degrees):
    x, y, z, w = Rotation.from_euler(axis, degrees, degrees=True).as_quat()
    return item(24, (*position, w, x, y, z))  # Beyond the body, ids mean nothing


@pytest.mark.parametrize("props", [0, 2])
def test_props_and_fingers_that_hold_nothing_are_lost_and_the_body_is_not(port, props):
    extras = [item(24, [0] * 7)] * (props + 40)
    (frame,) = port.send(datagram(BODY + extras, counts=(23, props, 40)))
    assert_allclose(frame.poses.position("right_hand"), [T_POSE[10]], atol=1e-6)
    (hands,) = port.capture.hands
    assert not hands.confidences.any()
    assert_allclose(hands.rotations, quat.identity(1, 2, 15))
    assert not port.capture.objects


@pytest.mark.parametrize("header", ["new", "old"])
def test_props_come_before_the_left_hand_and_then_the_right(port, header):
    body = [*BODY[:14], item(15, (*T_POSE[14], np.cos(0.25), np.sin(0.25), 0, 0)), *BODY[15:]]
    # Each segment of the left glove is turned by its own number of degrees; of the right, twice.
    left = [turned((0, 1, n), "x", np.degrees(0.5) + n) for n in range(20)]
    right = [turned((0, -1, n), "y", 2 * n) for n in range(20)]
    props = [turned((1, 2, 3), "z", 90), turned((4, 5, 6), "z", 0)]
    data = datagram(body + props + left + right, counts=(23, 2, 40))
    (frame,) = port.send(data if header == "new" else data[:17] + bytes(7) + data[24:])

    (hands,), (objects,), ((native, own),) = (
        getattr(port.capture, part) for part in ("hands", "objects", "native")
    )
    assert (hands.origin, hands.ids) == (frame.origin, frame.ids)
    assert hands.confidences.tolist() == [[1, 1]]
    # A finger's knuckle includes its metacarpal's turn.
    degrees = np.radians([1, 1, 1, 5, 1, 1, 9, 1, 1, 13, 1, 1, 17, 1, 1])
    expected = np.array([quat.about(X, degrees), quat.about(Y, 2 * degrees)])
    assert quat.angle_between(hands.rotations[0], expected)[:, 3:].max() < 1e-6
    bends = quat.angle_between(hands.rotations[0, :, 1:3], quat.IDENTITY)
    assert_allclose(bends, np.radians([[1, 1], [2, 2]]), atol=1e-6)
    assert fingers.JOINTS[3] == "index_proximal"

    assert (objects.ids, objects.kinds) == (("0/prop1", "0/prop2"), ("prop", "prop"))
    assert_allclose(objects.positions, [(1, 2, 3), (4, 5, 6)])
    assert_allclose(quat.rotate(objects.rotations, X), [Y, X], atol=1e-6)

    assert (own.rig, len(native.joints)) == ("xsens63", 63)
    knuckle = native.joints.index("RightSecondPP")
    assert native.joints[native.parents[knuckle]] == "RightSecondMC"
    assert_allclose(own.poses.positions[0, knuckle], (0, -1, 5))


@pytest.mark.parametrize("degrees", [(0, 0, 0), (-20, 10, -50)])
def test_an_avatars_thumb_points_where_the_actors_does(port, degrees):
    # In a real actor's T-pose, where every segment is identity, the left thumb's joints are at:
    bones = np.diff([(0.0163, 0.7484, 1.3924), (0.0163, 0.7841, 1.3924)], axis=0) * [[1], [-1]]
    turns = [Rotation.from_euler("xyz", np.multiply(degrees, n), degrees=True) for n in (1, 2, 3)]
    glove = [turned((0, 0, 0), "x", 0)] * 20
    glove[1:4] = [item(24, (0, 0, 0, *np.roll(turn.as_quat(), 1))) for turn in turns]
    port.send(datagram(BODY + glove * 2, counts=(23, 0, 40)))
    avatars, thumbs = Rotation.identity(2), unit(np.array([X + Y, X - Y]))
    for joint, turn in enumerate(turns):
        avatars *= Rotation.from_quat(port.capture.hands[0].rotations[0, :, joint])
        assert_allclose(avatars.apply(thumbs), unit(turn.apply(bones)), atol=1e-6)


def test_native_joints_are_the_segments_unchanged_and_only_on_request(port):
    port.send(datagram())
    ((native, own),) = port.capture.native
    assert_allclose(own.poses.positions, [T_POSE], atol=1e-6)
    ids = [0, 1, 2, 3, 4, 5, 6, 5, 8, 9, 10, 5, 12, 13, 14, 1, 16, 17, 18, 1, 20, 21, 22]
    assert [parent + 1 for parent in native.parents] == ids
    assert (own.rig, native.joints[2], native.joints[13]) == ("xsens23", "L3", "LeftForeArm")
    assert not Decoder("suit").decode([Datagram(datagram(), "mvn", 0)]).native


def test_a_tracked_object_has_its_name_and_speed(port):
    port.send(metadata("name:sword", who=2))
    for ms, height in ((1000, 1.0), (1025, 1.1)):
        port.send(datagram([turned((0, 0, height), "z", 0)], ms=ms, who=2), at=ms)
    (objects,) = port.capture.objects
    assert (objects.ids, objects.kinds) == (("2",), ("sword",))
    assert_allclose(objects.velocities, [4 * Z], atol=1e-5)


@pytest.mark.parametrize(
    ("samples", "lost"),
    [
        ([0, 1, 2, 4, 5, 9], 4),
        ([0, 4, 8, 16, 20, 20, 12, 32], 3),
        ([round(2.4 * n) for n in range(40)], 0),
        ([500, 501, 502, 0, 1, 2], 0),
    ],
    ids=["every sample", "every fourth", "thinned to 100 Hz", "a loop"],
)
def test_gaps_in_the_counter_are_loss_but_its_stride_is_not(port, samples, lost):
    for at, sample in enumerate(samples):
        port.send(datagram(ms=sample * 1000 // 240, sample=sample), at=at)
        lost -= port.capture.lost
    assert lost == 0


def test_a_counter_that_wraps_loses_nothing(port):
    for n in range(6):
        assert port.send(datagram(ms=1000 + 4 * n, sample=(n - 3) % 2**32), at=4 * n)
        assert not port.capture.lost


def test_a_tracked_object_is_no_body_and_disturbs_none(port):
    assert port.play((1000, 0)) == [(0, 0)]
    assert not port.send(datagram(BODY[:1], ms=1025, counts=(1, 0, 0)), at=25)
    assert port.play((1025, 25)) == [(25, 0)]
    assert not port.problems


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (datagram(kind="05"), 'enable "Position + Orientation (Quaternion)"'),
        (b"", "not from MVN"),
        (datagram(kind="xx"), "not from MVN"),
        (datagram()[:500], "23 items, but is 500 bytes"),
        (datagram(BODY[:5]), "neither a body nor a tracked object"),
        (metadata("name:Ada")[:-2], "ends before"),
        (datagram([BODY[0], *BODY[:-1]]), "not the body's segments"),
        (datagram([item(1, (np.nan, 0, 0, 1, 0, 0, 0)), *BODY[1:]]), "NaN"),
        (datagram([item(1, [0] * 7), *BODY[1:]]), "not of length 1"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_datagram_is_named_and_the_next_is_used(port, data, cause):
    assert len(port.send(data, datagram())) == 1
    assert [cause in problem for problem in port.problems] == [True]


def test_stamps_follow_the_device_not_the_network(port):
    assert port.play((1000, 0), (1025, 41), (1050, 52), (1200, 260)) == [
        (ms, 0) for ms in (0, 25, 50, 200)
    ]


def test_the_counter_restores_what_the_time_code_rounds_away(port):
    samples = range(6681, 6700)
    frames = [
        port.send(datagram(ms=n * 1000 // 240, sample=n), at=(n - 6681) * 5)[0] for n in samples
    ]
    assert_allclose(np.diff([frame.origin.stamp_ns for frame in frames]), 1e9 / 240, atol=1)


def test_repeats_and_stragglers_are_dropped(port):
    played = port.play((1000, 0), (1000, 1), (1050, 50), (1025, 51), (1075, 75))
    assert played == [(0, 0), (50, 0), (75, 0)]


@pytest.mark.parametrize("ms", [0, 60_000])
def test_a_restart_or_a_seek_is_a_new_epoch_on_the_same_clock(port, ms):
    assert port.play((9000, 0), (ms, 25), (ms + 25, 50)) == [(0, 0), (25, 1), (50, 1)]


def test_a_short_step_back_is_followed_once_it_is_no_straggler(port):
    samples = [(1000, 0), *((700 + at, at) for at in range(25, 150, 25))]
    assert port.play(*samples) == [(0, 0), (100, 1), (125, 1)]


def test_all_characters_restart_in_one_epoch(port):
    port.send(datagram(ms=9000), datagram(ms=9000, who=1))
    first, second = (port.send(datagram(ms=0, who=who), at=25)[0] for who in (0, 1))
    assert first.origin.epoch == second.origin.epoch


def test_a_paused_performer_stays_and_resumes_in_the_present(port):
    paused = [(1000, at) for at in range(0, 2001, 25)]
    assert port.play(*paused, (1025, 2025)) == [(at, 0) for at in [*range(0, 2001, 100), 2025]]


def test_ros_time_going_back_is_a_new_epoch(port):
    played = port.play((1000, 0), (1025, -60_000), (1050, -59_975))
    assert played == [(0, 0), (-60_000, 1), (-59_975, 1)]


def test_two_senders_are_two_sources_and_a_restarted_one_is_the_same(port):
    def source(sender, at):
        return [f.origin.source for f in port.send(datagram(ms=at), at=at, sender=sender)]

    assert source("a", 0) + source("b", 400) + source("a again", 700) == ["suit", "suit-2", "suit"]
    assert sum(len(source(number, 700)) for number in range(50)) == MOST_SENDERS - 2


@pytest.mark.filterwarnings("error")
def test_garbage_neither_raises_nor_gets_through(port):
    chance = random.Random(2)
    euler = datagram([item(id, [1] * 6) for id in range(1, 24)], "01")
    gloved = datagram(BODY + BODY[:21] * 2, counts=(23, 2, 40))
    seeds = [datagram(), euler, gloved, datagram(BODY[:1]), metadata("name:Ada\n"), *parts()]
    frames = []
    for at in range(5000):
        data = bytearray(chance.choice(seeds))
        for _ in range(chance.randrange(5)):
            data[chance.randrange(chance.choice([24, len(data)]))] = chance.randrange(256)
        if chance.random() < 0.1:
            data = data[: chance.randrange(len(data))] + chance.randbytes(chance.randrange(40))
        frames += port.send(bytes(data), at=at)
        assert_sound(port.capture)
    assert min(len(frames), len(port.problems)) > 100
    assert all(frame.poses.is_valid() for frame in frames)
    assert (np.diff([frame.origin.stamp_ns for frame in frames]) >= 0).all()
    assert [at for at, _ in port.play((0, 6000), (25, 6025))] == [6000, 6025]
