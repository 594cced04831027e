"""The serial protocols, against real frames and published values."""

import json
import struct

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from harness.needs import missing
from mocap_drivers.capture import Capture
from mocap_drivers.imu import witmotion, xbus
from mocap_drivers.imu.decoder import Decoder
from mocap_drivers.imu.settings import PROTOCOLS
from mocap_drivers.imu.simulator import Sensed, encode

START, MS = 10**12, 10**6
YAW_QUATERNION = bytes.fromhex("55 59 82 5A 00 00 00 00 82 5A 66")
YAW_ANGLES = bytes.fromhex("55 53 00 00 00 00 00 40 00 00 E8")
TURN = Rotation.from_euler("ZYX", [114.68, 16.08, 60.99], degrees=True)
SENSED = Sensed(TURN.as_quat(), np.array([0.5, -2, 7]), np.array([-3.0, 1, 9]))


def decode(pieces, protocol="auto"):
    decoder, capture = Decoder("s", protocol), Capture()
    for number, piece in enumerate(pieces):
        capture.extend(decoder.decode(piece, START + number * 10 * MS))
    return capture


def degrees_from(turn, reading):
    return np.degrees((turn.inv() * Rotation.from_quat(reading.orientation)).magnitude())


def mtdata2(*packets):
    return xbus.message(0x36, b"".join(struct.pack(">HB", k, len(v)) + v for k, v in packets))


def timed(counter, ticks):
    clock = (0x1020, struct.pack(">H", counter % 2**16)), (0x1060, struct.pack(">I", ticks % 2**32))
    return mtdata2(*clock, (0x2010, struct.pack(">4f", 1, 0, 0, 0)))


@pytest.fixture
def real(data):
    """Frames of a real MTi, with the values that their origin decodes."""
    path = data.parent / "formats/samples/xbus-mtdata2.bin"
    if not path.exists():
        missing("the samples of real devices")
    stream, listed = path.read_bytes(), json.loads(path.with_suffix(".expected.json").read_text())
    return [(stream[each["offset"] :][: each["length"]], each) for each in listed]


def test_real_xbus_values_in_all_four_number_formats(real):
    keys = {
        "packet_counter": xbus.COUNTER,
        "sample_time_fine": xbus.TIME,
        "status_word": xbus.STATUS_WORD,
        "matrix": xbus.MATRIX,
        "free_acceleration": xbus.FREE_ACCELERATION,
        "quaternion_wxyz": xbus.QUATERNION,
        "magnetic_field": xbus.MAGNETIC_FIELD,
        "euler_rpy_deg": xbus.EULER,
        "acceleration": xbus.ACCELERATION,
        "rate_of_turn": xbus.RATE_OF_TURN,
    }
    for frame, expected in real:
        wholes, reals, _ = xbus.fields(xbus.payload(frame))
        for name in expected.keys() - {"offset", "length", "ids"}:
            assert_allclose((wholes | reals)[keys[name]], expected[name], rtol=1e-12)


def test_real_xbus_readings_byte_by_byte(real):
    stream = b"\xfa\xff\x36\x09\xfa" + b"".join(frame for frame, _ in real)
    capture = decode([bytes([byte]) for byte in stream], "xbus")
    assert len(capture.readings) == 10
    for reading, (_, expected) in zip(capture.readings, real, strict=True):
        turn = Rotation.from_quat(reading.orientation)
        if "matrix" in expected:
            assert_allclose(turn.as_matrix().T.ravel(), expected["matrix"], atol=1e-5)
            assert reading.acceleration is None
        else:
            assert_allclose(turn.apply(reading.acceleration), [0, 0, 9.81], atol=0.1)
    assert ["not valid" in str(problem) for problem in capture.problems] == [True]


@pytest.mark.parametrize(
    ("world", "axes"),
    [
        (0, np.eye(3)),
        (4, [[0, 1, 0], [1, 0, 0], [0, 0, -1]]),
        (8, [[0, 1, 0], [-1, 0, 0], [0, 0, 1]]),
    ],
)
def test_xbus_world_frames_and_long_messages(world, axes):
    columns = (axes @ TURN.as_matrix()).T.ravel()
    frame = mtdata2((0x7777, bytes(250)), (0x2023 | world, struct.pack(">9d", *columns)))
    assert frame[3] == 0xFF
    assert degrees_from(TURN, *decode([frame], "xbus").readings) < 1e-6


def test_xbus_stamps_follow_the_sensor_through_wraps_gaps_and_restarts():
    def sample(number):
        return timed(65534 + number, 2**32 - 250 + 100 * number)

    pieces = [sample(0), b"", sample(1) + sample(2), sample(2) + sample(1), b"", sample(5)]
    capture = decode([*pieces, timed(0, 10**6), timed(1, 10**6 + 100)], "xbus")
    assert [(each.stamp_ns - START) / MS for each in capture.readings] == [0, 10, 20, 50, 60, 70]
    assert capture.lost == 2
    soon_restarted = decode([timed(n % 30, n % 30 * 100) for n in range(60)], "xbus")
    assert len(soon_restarted.readings) > 50


def test_commands_are_the_published_ones():
    enter, _, leave = xbus.configuration(115200)
    assert (enter.hex(), leave.hex()) == ("faff3000d1", "faff1000f1")
    outputs = xbus.set_outputs({0x1020: 0xFFFF, 0x1060: 0xFFFF, 0x2010: 100, 0xE020: 0xFFFF})
    assert outputs == bytes.fromhex("FA FF C0 10 1020FFFF 1060FFFF 20100064 E020FFFF 03")
    commands = [command.hex() for command in witmotion.configuration(115200)]
    assert commands == ["ffaa6988b5", "ffaa020e02", "ffaa030900", "ffaa000000"]
    assert witmotion.configuration(9600)[2].hex() == "ffaa030700"  # 80 of its 87 frames a second


@pytest.mark.parametrize("frame", [YAW_QUATERNION, YAW_ANGLES])
def test_witmotion_frames(frame):
    readings = decode([frame] * 3, "witmotion").readings
    assert len(readings) == 3
    assert degrees_from(Rotation.from_euler("z", 90, degrees=True), readings[0]) < 0.01


def test_a_real_ble_sensors_quaternion_and_angles_agree():
    def words(*values):
        return np.rint(np.array(values) * 32768).astype("<i2").tobytes()

    angles = np.array([60.99, 16.08, 114.68]) / 180
    motion = b"\x55\x61" + words(0, 0, 1 / 16, 90 / 2000, 0, 0, *angles)
    registers = b"\x55\x71\x51\x00" + words(0.5202, 0.1696, 0.4881, 0.6799, 0, 0, 0, 0)
    first, second = decode([motion + registers + motion[:2]], "witmotion_ble").readings
    assert degrees_from(TURN, first) < 0.01 and degrees_from(TURN, second) < 0.05
    assert_allclose(first.acceleration, [0, 0, 9.80665])
    assert_allclose(first.angular_velocity, [np.pi / 2, 0, 0], atol=1e-3)


def test_a_witmotion_cycle_is_one_prompt_sample_even_after_a_lost_frame():
    cycle = encode("witmotion", SENSED, 0, 100)
    readings = decode([cycle, cycle, cycle[:22], cycle, cycle, cycle], "witmotion").readings
    assert len(readings) == 6
    assert readings[-1].stamp_ns == START + 50 * MS
    assert readings[-1].orientation is not None


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_each_protocol_is_recognised_and_found_again_after_noise(protocol):
    random, frames = (
        np.random.default_rng(0),
        [encode(protocol, SENSED, n, 100) for n in range(100)],
    )
    for number in range(10, 90, 10):
        frames[number] = frames[number][:7] + b"\x55\xfa\xff\x36" + random.bytes(20)
    stream = frames[0][5:] + b"".join(frames[1:])
    cuts = sorted(random.integers(len(stream), size=150))
    capture = decode([stream[a:b] for a, b in zip([0, *cuts], [*cuts, None], strict=True)])
    assert 84 <= len(capture.readings) <= 95
    assert sum("noisy bytes" in str(problem) for problem in capture.problems) >= 7
    assert (np.diff([reading.stamp_ns for reading in capture.readings]) > 0).all()
    for reading in capture.readings[1:]:
        assert degrees_from(TURN, reading) < 0.02
        assert_allclose(reading.angular_velocity, SENSED.angular_velocity, atol=1e-3)
        assert_allclose(reading.acceleration, SENSED.acceleration, atol=3e-3)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("protocol", [*PROTOCOLS, "auto"])
def test_fuzzing(protocol, real):
    random, pieces = np.random.default_rng(3), []
    seeds = [frame for frame, _ in real] + [encode(each, SENSED, 0, 100) for each in PROTOCOLS] * 4
    for _ in range(600):
        piece, at = bytearray(seeds[random.integers(len(seeds))]), random.integers(16)
        piece[random.integers(len(piece))] = random.integers(256)
        if piece[0] == 0xFA:  # A sound checksum lets the damage through to the fields
            piece[at * 8 : at * 8 + 4] = random.choice([b"\x7f\xa0\x01\x01", b"\x7f\xf0\x01\x01"])
            piece = xbus.message(0x36, bytes(piece[4:-1]))
        pieces += [bytes(piece), random.choice([b"", bytes(piece[:at]), random.bytes(40)])]
    readings = decode(pieces, protocol).readings
    assert len(readings) > 5
    for _, _, orientation, *vectors in readings:
        assert orientation is None or abs(np.linalg.norm(orientation) - 1) < 1e-6
        assert all(vector is None or np.isfinite(vector).all() for vector in vectors)
