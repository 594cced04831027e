"""The pose codec against its specification, golden bytes, random poses and random damage."""

import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from harness.gateway import ball_frame, body_frame, dancers
from harness.seats import START, Seat, perform
from mocap_core import kinematics, quat, rig
from mocap_core.arrays import unit
from mocap_core.motion_files import read_motions
from mocap_core.poses import Poses
from mocap_relay import protocol, upstream
from mocap_relay.codec.decoder import Decoder
from mocap_relay.gateway.world import World
from mocap_relay.protocol import Malformed

GOLDEN = json.loads((Path(__file__).parents[3] / "testing/golden/protocol.json").read_text())


class ByTheBook:
    """A slow decoder that follows docs/protocol.md word for word, and shares no code with ours."""

    def __init__(self):
        self.slots = {}

    def take(self, width, signed=False):
        value, self.bits = self.bits & (1 << width) - 1, self.bits >> width
        self.used += width
        return value - (1 << width) if signed and width and value >> width - 1 else value

    def varint(self):
        byte = self.take(8)
        return byte if byte < 128 else byte - 128 + 128 * self.varint()

    def decode(self, message):
        self.bits, self.used, age = int.from_bytes(message, "little"), 0, 0
        kind, time, count = self.take(8), self.take(48), self.take(16)
        mask = self.take(24) if kind == 2 else 2**22 - 1
        for _ in range(count):
            number, flags = self.varint(), self.take(8)
            slot = self.slots.setdefault(number, {"bones": np.zeros((22, 3))})
            age = self.varint() if flags & 0x08 else age
            for joint in self.joints(self.take(24) if flags & 0x10 else 0):
                slot["bones"][joint] = [self.take(16, True) / 1000 for _ in "xyz"]
            if flags & 0x20:
                slot["confidences"] = [self.take(2) for _ in range(24)]
            if flags & 0x01:
                slot["triples"] = np.zeros((23, 3))
            sent = [0] if flags & 0x04 else self.joints(mask)
            for row in [0, *(joint + 1 for joint in sent)]:
                width = [0, 1, 2, 3, 4, 6, 10, 24][self.take(3)]
                slot["triples"][row] += [self.take(width, True) for _ in "xyz"]
            self.take(-self.used % 8)
            levels = (
                [2] if flags & 0x04 else [slot["confidences"][j] * (j in sent) for j in range(22)]
            )
            yield number, time - age, *self.pose(slot, len(levels)), levels
        assert self.used == 8 * len(message)

    @staticmethod
    def joints(mask):
        return [joint for joint in range(22) if mask >> joint & 1]

    @staticmethod
    def pose(slot, joints):
        positions, rotations = [slot["triples"][0] * 0.002], []
        for joint, parent in enumerate(rig.PARENTS[:joints]):
            step = 0.036 if joint in (9, 13, 17, 21) else 0.012
            local = Rotation.from_rotvec(slot["triples"][joint + 1] * step)
            rotations.append(rotations[parent] * local if joint else local)
            if joint:
                positions.append(positions[parent] + rotations[parent].apply(slot["bones"][joint]))
        return positions, [rotation.as_quat() for rotation in rotations]


@pytest.mark.parametrize("stream", GOLDEN["streams"])
def test_golden_bytes_decode_as_the_specification_says(stream):
    ours, book = Decoder(), ByTheBook()
    for message in GOLDEN["streams"][stream]:
        data = bytes.fromhex(message["hex"])
        records = ours.decode(data)
        assert records.time == message["time"]
        assert records.cuts.tolist() == [record["cut"] for record in message["records"]]
        assert records.predicted.tolist() == [record["predicted"] for record in message["records"]]
        for row, (expected, slowly) in enumerate(
            zip(message["records"], book.decode(data), strict=True)
        ):
            pose = records.poses[row, : len(expected["positions"])]
            quickly = records.slots[row], records.stamps[row], pose.positions, pose.rotations
            for slot, time, positions, rotations, levels in (
                slowly,
                (*quickly, 2 * pose.confidences),
            ):
                assert (slot, time) == (expected["slot"], expected["time"])
                assert_allclose(positions, expected["positions"], atol=1e-4, rtol=0)
                assert_allclose(rotations, expected["rotations"], atol=1e-4)
                assert_allclose(levels, expected["confidences"])


def test_what_the_encoder_sends_today_reads_by_the_specification():
    world = World("w")
    seat, book = Seat(world), ByTheBook()
    perform(world, [seat], 0.2, count=2)
    for packet in seat.state:
        for slot, ticks, positions, _, _ in book.decode(packet.payload):
            assert_allclose(positions, dancers(ticks / 1e4, 2).positions[slot], atol=0.01)
    assert len(seat.state) == 12


@pytest.mark.parametrize("case", GOLDEN["malformed"], ids=lambda case: case["why"])
def test_golden_malformed_messages_are_refused(case):
    with pytest.raises(Malformed):
        Decoder().decode(bytes.fromhex(case["hex"]))


@pytest.mark.parametrize("case", GOLDEN["upstream"], ids=["trackers", "skeleton"])
def test_golden_upstream_messages_both_ways(case):
    body = upstream.decode(bytes.fromhex(case["hex"]), case["time"] / 1e4)
    assert (body.whole, body.height) == (case["kind"] == 4, case["height"])
    assert_allclose(body.pose.positions[case["joints"]], case["positions"], atol=1e-6)
    assert_allclose(2 * body.pose.confidences[case["joints"]], case["confidences"])
    assert upstream.encode(body).hex() == case["hex"]


def test_golden_acknowledgement():
    case = GOLDEN["acknowledgement"]
    assert protocol.acknowledgement(case["time"]).hex() == case["hex"]


@settings(max_examples=60)
@given(st.integers(0, 2**32), st.floats(0.3, 1.3), st.floats(0, 7000), st.floats(0, 0.05))
def test_any_pose_arrives_within_the_quantisers_bound(seed, scale, reach, wobble):
    """Unrelated poses in turn, anywhere, with bones that may change in each."""
    random, world = np.random.default_rng(seed), World("w")
    seat = Seat(world)
    for frame in range(4):
        rotations = kinematics.to_world(unit(random.normal(size=(3, rig.COUNT, 4))))
        offsets = scale * rig.REST_OFFSETS + wobble * random.uniform(-1, 1, (3, rig.COUNT, 3))
        confidences = random.choice([0, 0.5, 1], (3, rig.COUNT))
        poses = Poses.from_rotations(
            random.uniform(-reach, reach, (3, 3)), rotations, offsets, confidences
        )
        perform(world, [seat], 1 / 60, start=START + frame / 60, poses=lambda _, poses=poses: poses)
        got = seat.frames[-1].poses
        # Half a step on each axis. It does not add up along a limb.
        turned = quat.angle_between(got.rotations.astype(float), poses.rotations)
        assert turned.max() < 0.018 * 3**0.5 + 1e-3
        assert turned[:, [0, 5, 8, 12, 16, 20]].max() < 0.006 * 3**0.5 + 1e-3
        assert np.linalg.norm(got.positions - poses.positions, axis=-1).max() < 0.02
        assert_allclose(got.confidences, confidences)


def test_real_motion_takes_under_40_bytes_and_lands_within_a_centimetre(data):
    (motion,) = read_motions(data / "cmu/bvh/05_02.bvh.xz")
    world = World("w")
    seat = Seat(world)
    perform(world, [seat], 8, poses=lambda time: motion.at(time - START)[None])
    got = np.array([frame.poses.positions[0] for frame in seat.frames])
    truth = motion.at(np.array([frame.time - START for frame in seat.frames])).positions
    assert len(got) == 480
    assert np.percentile(np.linalg.norm(got - truth, axis=-1).max(-1), 99) < 0.01
    assert sum(len(packet.framed) for packet in seat.state) / 480 <= 40 + 11  # A header each


def test_bones_are_sent_only_when_they_change():
    def growing(time):
        poses = Poses.t_pose(1)
        poses.position("head")[0, 2] += 0.05 * (time > START + 0.49) + 0.0004 * np.sin(time * 50)
        return poses

    world = World("w")
    seat = Seat(world)
    perform(world, [seat], 1, poses=growing)
    assert [n for n, packet in enumerate(seat.state) if packet.payload[10] & 0x10] == [0, 30]
    assert seat.frames[-1].poses.position("head")[0, 2] == pytest.approx(1.63, abs=0.002)


def test_absurd_but_finite_poses_do_no_harm():
    world = World("w")
    seat = Seat(world)
    for frame, distance in enumerate([3e38, -3e38, 0]):
        poses, now = Poses.t_pose(1), START + frame / 60
        poses.positions[0, ::2] += distance
        world.scene.put_bodies(body_frame(now, poses), now)
        world.scene.put_objects(ball_frame(now, [distance, 0, 1]), now)
        world.tick(now)
    assert all(frame.poses.is_valid() for frame in seat.frames)
    assert_allclose(seat.frames[-1].poses.positions, Poses.t_pose(1).positions, atol=0.002)
    assert_allclose(seat.frames[-1].objects[0].position, [0, 0, 1], atol=0.002)


def damaged(data, random):
    data = bytearray(data)
    for _ in range(random.integers(1, 4)):
        at = random.integers(len(data) + 1)
        data[at : at + random.integers(0, 3)] = random.bytes(random.integers(0, 3))
    return bytes(data[: random.integers(len(data) + 1)] if random.random() < 0.1 else data)


def test_damaged_state_is_refused_or_gives_a_valid_pose():
    random, refused = np.random.default_rng(3), 0
    stream = [bytes.fromhex(message["hex"]) for message in GOLDEN["streams"]["whole"]]
    for _ in range(3000):
        decoder, hurt = Decoder(), random.integers(len(stream))
        try:
            for index, message in enumerate(stream[: hurt + 2]):
                assert decoder.decode(
                    damaged(message, random) if index == hurt else message
                ).poses.is_valid()
        except Malformed:
            refused += 1
    assert 1000 < refused < 3000


def test_damaged_upstream_is_refused_or_gives_a_valid_pose():
    random, refused = np.random.default_rng(4), 0
    for case in GOLDEN["upstream"] * 1500:
        try:
            body = upstream.decode(damaged(bytes.fromhex(case["hex"]), random), START)
        except Malformed:
            refused += 1
        else:
            assert body.pose.is_valid()
            assert START - 1 <= body.time <= START
    assert 1000 < refused < 3000
