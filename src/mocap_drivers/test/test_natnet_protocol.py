"""NatNet's layouts: on real Motive packets, and against the independent `natnet` package."""

import json
import random
import struct

import numpy as np
import pytest
from numpy.testing import assert_allclose

from harness.captures import assert_sound
from harness.needs import missing
from mocap_core.motion import Motion
from mocap_core.poses import Poses
from mocap_drivers.natnet import protocol
from mocap_drivers.natnet.decoder import Decoder
from mocap_drivers.natnet.definitions import read_definitions
from mocap_drivers.natnet.protocol import Message
from mocap_drivers.natnet.settings import NatNetSettings
from mocap_drivers.natnet.simulator import VERSIONS, Motive, MotiveSettings
from mocap_drivers.udp import BadPacket, Datagram

natnet = pytest.importorskip("natnet")

SECOND = 10**9
each_version = pytest.mark.parametrize(
    "version", [tuple(map(int, text.split("."))) for text in VERSIONS], ids=VERSIONS
)


@pytest.fixture
def samples(data):
    folder = data.parent / "formats" / "samples"
    if not (folder / "natnet3.expected.json").exists():
        missing("the real NatNet samples")
    expected = json.loads((folder / "natnet3.expected.json").read_text())
    return {name[8:-4]: ((folder / name).read_bytes(), expected[name]) for name in expected}


def theirs(kind, payload, version):
    buffer = natnet.packet_buffer.PacketBuffer(payload)
    return kind.read_from_buffer(buffer, natnet.Version(*version)), len(payload) - buffer.pointer


def motive(version, **options):
    motion = Motion("Zoë", np.arange(2.0), Poses.t_pose(2))
    settings = MotiveSettings(version="{}.{}".format(*version), props=True, rate=10, **options)
    server = Motive([motion, motion], settings)
    asked = (Message.CONNECT, Message.REQUEST_DEFINITIONS)
    answers = [server.answer(protocol.pack(message), "us", 0) for message in asked]
    return [*answers, *(frame for _, frame in server.frames())]


def test_a_real_greeting(samples):
    data, expected = samples["serverinfo"]
    assert protocol.read_server_info(data[4:]) == (
        expected["app"],
        tuple(expected["natnet_version"][:2]),
        expected["clock_hz"],
        (expected["group"], expected["data_port"]),
    )


@pytest.mark.parametrize("name", ["frame", "frame-occluded"])
def test_real_frames(samples, name):
    data, expected = samples[name]
    frame, (body,) = protocol.read_frame(data[4:], (3, 0)), expected["rigid_bodies"]
    keys = ("frame_number", "timestamp_s", "mid_exposure_ticks", "transmit_ticks", "params")
    assert [frame.number, *frame[3:]] == [expected[key] for key in keys]
    assert (frame.rigid_bodies["id"].tolist(), frame.skeletons) == ([body["id"]], {})
    assert_allclose(
        frame.rigid_bodies["values"], [body["position"] + body["quaternion_xyzw"]], 1e-6
    )


def test_a_real_rigid_body_is_an_object_stamped_at_its_exposure(samples):
    packets = [samples[name][0] for name in ("serverinfo", "modeldef", "frame")]
    decoder = Decoder(NatNetSettings(name="optical"))
    capture = decoder.decode([Datagram(data, "motive", 100 * SECOND) for data in packets])
    (objects,) = capture.objects
    assert (objects.ids, objects.kinds, capture.problems) == (("2",), ("RaceQuad",), [])
    assert_allclose(objects.positions, [(-0.734304, 0.174447, 1.447131)], atol=1e-6)
    assert_allclose(objects.rotations, [(0.043704, -0.054594, 0.509948, -0.857358)], atol=1e-6)
    farthest_marker = struct.unpack_from("<3f", packets[1], 0x45)
    assert objects.sizes[0] == pytest.approx(2 * np.linalg.norm(farthest_marker))
    latency_s = (1416497748722 - 1416497730518) / 3312787
    assert objects.origin.stamp_ns / SECOND == pytest.approx(100 - latency_s, abs=1e-8)


@each_version
def test_another_decoder_reads_the_simulator_as_ours_does(version):
    greeting, assets, _, frame, *_ = (data[4:] for data in motive(version, fingers=True))
    info, _ = theirs(natnet.ServerInfo, greeting, version)
    assert (info.nat_net_protocol_version.major, info.nat_net_protocol_version.minor) == version

    (other, left), ours = (
        theirs(natnet.DataDescriptions, assets, version),
        read_definitions(assets, version),
    )
    assert left == 0
    assert [each.name for each in other.rigid_bodies] == ["Zoë's prop"] * 2
    bones = other.skeletons[1].rigid_body_descriptions
    assert len(bones) == 51
    assert [(b.name, b.id_num, b.parent_id, b.pos) for b in bones] == [
        (b.name, b.id, b.parent, tuple(b.offset)) for b in ours.skeletons[1].bones
    ]

    (other, left), ours = (
        theirs(natnet.DataFrame, frame, version),
        protocol.read_frame(frame, version),
    )
    assert left == (12 if version >= (4, 1) else 4)  # It knows neither the end mark nor PTP time
    assert other.suffix.timestamp == ours.seconds == 0.1
    bones = other.skeletons[1].rigid_bodies
    assert [bone.id_num for bone in bones] == [2 << 16 | number for number in range(1, 52)]
    assert [[*bone.pos, *bone.rot] for bone in bones] == ours.skeletons[2]["values"].tolist()


def ints(*values):
    return struct.pack(f"<{len(values)}i", *values)


def led(lead, data, version):
    return ints(lead) + (ints(len(data)) if version >= (4, 1) else b"") + data


@each_version
def test_definitions_of_every_other_kind_are_passed_over(version):
    """Packed here from the layouts in OptiTrack's PacketClient."""
    rest = struct.pack("<4f", 0, 1, 0, 0) if version >= (4, 2) else b""
    marker = struct.pack("<3fi", 0.25, 0, 0, 7) + (b"tip\0" if version >= (4, 0) else b"")
    kinds = [
        (0, b"all\0" + ints(2) + b"a\0b\0"),
        (3, ints(1) + b"serial\0" + bytes(4 * (5 + 144 + 12)) + ints(2, 0, 2) + b"Fx\0Fy\0"),
        (4, ints(1) + b"DAQ\0serial\0" + ints(1, 0, 1) + b"volts\0"),
        (5, b"Prime 13\0" + bytes(28)),
        *([(6, b"trained\0" + ints(1, 9, 0, 0))] if version >= (4, 1) else []),
        (1, b"wand\0" + ints(5, -1) + bytes(12) + rest + ints(1) + marker),
    ]
    each = [led(*kind, version) for kind in kinds]
    # The other decoder reads three of a force plate's four corners, so it is spared that one.
    spared = ints(len(each) - 1) + b"".join(each[:1] + each[2:])
    assert theirs(natnet.DataDescriptions, spared, version)[1] == 0
    payload = ints(len(each)) + b"".join(each)
    ((wand,), _) = read_definitions(payload, version)
    assert (wand.name, wand.id, wand.parent, wand.markers.tolist()) == (
        "wand",
        5,
        -1,
        [[0.25, 0, 0]],
    )
    assert wand.rest.tolist() == ([0, 1, 0, 0] if rest else [0, 0, 0, 1])


@each_version
def test_a_frame_with_something_in_every_section(version):
    pose = struct.pack("<i8fH", 5, 1, 2, 3, 0, 0, 0, 1, 0.001, 1)
    channels = ints(1, 2, 1, 0, 2, 0, 0)
    sections = [b"set\0" + ints(2) + bytes(24), bytes(12), pose, ints(3, 1) + pose]
    sections += [ints(9, 1) + pose + ints(0)] if version >= (4, 1) else []
    sections += [bytes(26), channels, channels]
    precision = ints(77, 88) if version >= (4, 1) else b""
    tail = ints(1, 2) + struct.pack("<d3Q", 1.5, 10, 20, 30) + precision + b"\2\0" + ints(0)
    payload = ints(42) + b"".join(led(1, data, version) for data in sections) + tail
    assert theirs(natnet.DataFrame, payload, version)[0].suffix.stamp_transmit == 30
    frame = protocol.read_frame(payload, version)
    assert (frame.number, *frame[3:]) == (42, 1.5, 10, 30, protocol.DEFINITIONS_CHANGED)
    assert frame.rigid_bodies.tobytes() == frame.skeletons[3].tobytes() == pose


def test_natnet_2_is_refused_by_name():
    with pytest.raises(BadPacket, match=r"speaks NatNet 2\.10; this driver reads 3 and 4"):
        protocol.read_server_info(bytes(260) + bytes([2, 10, 0, 0]))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("version", [(3, 0), (4, 2)])
def test_garbage_neither_raises_nor_gets_through(samples, version):
    chance, decoder = random.Random(4), Decoder(NatNetSettings(name="optical", native=True))
    greeting, assets, *frames = motive(version, fingers=True)
    real = [data for data, _ in samples.values()]
    poisons = [struct.pack("<f", value) for value in (np.nan, np.inf, 3e38, 0)]
    poisons += [ints(-1), ints(2**31 - 1), b"\1\0\x80\x7f"]
    bodies = problems = 0
    for at in range(500):
        data = bytearray(chance.choice([greeting, *[assets] * 3, *real, *frames]))
        for _ in range(chance.randrange(6)):
            start = chance.randrange(chance.choice([64, len(data)]))
            data[start : start + 4] = chance.choice([*poisons, chance.randbytes(4)])
        if chance.random() < 0.1:
            data = data[: chance.randrange(len(data))] + chance.randbytes(chance.randrange(40))
        packets = [greeting, assets] * (at % 8 == 0) + [bytes(data)]
        capture = decoder.decode([Datagram(each, "motive", at * SECOND) for each in packets])
        assert_sound(capture)
        bodies, problems = bodies + len(capture.bodies), problems + len(capture.problems)
    assert min(bodies, problems) > 100
