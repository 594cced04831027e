"""The C# codec against the golden bytes, and against Python's decoder on damaged ones."""

import json
import random
from pathlib import Path

import numpy as np
import pytest

from mocap_core import rig
from mocap_relay.codec.decoder import Decoder
from mocap_relay.protocol import TICKS_PER_SECOND, Malformed

GOLDEN = json.loads((Path(__file__).parents[2] / "testing/golden/protocol.json").read_text())
WORLD = json.loads((Path(__file__).parents[2] / "testing/golden/world.json").read_text())


def ticks(record):
    return round(record["time"] * TICKS_PER_SECOND)


def shown(records, newest):
    """Those of (slot, time, anything) that are newer than their slot's last."""
    for slot, time, record in records:
        if time > newest.get(slot, -np.inf):
            newest[slot] = time
            yield record


@pytest.mark.parametrize("name", GOLDEN["streams"])
def test_golden_streams(csharp, name):
    stream, newest = GOLDEN["streams"][name], {}
    [results] = csharp("decode", [[message["hex"] for message in stream]])
    for message, result in zip(stream, results, strict=True):
        assert result["ticks"] == message["time"]
        wanted = shown(((each["slot"], each["time"], each) for each in message["records"]), newest)
        for expected, record in zip(wanted, result["records"], strict=True):
            assert ticks(record) == expected["time"]
            for key in ("slot", "cut", "predicted"):
                assert record[key] == expected[key]
            for key, values in record["pose"].items():
                np.testing.assert_allclose(values, expected[key], atol=1e-4, rtol=0)


def test_golden_malformed_messages(csharp):
    cases = GOLDEN["malformed"]
    for case, [result] in zip(cases, csharp("decode", [[c["hex"]] for c in cases]), strict=True):
        assert "error" in result, case["why"]


def test_golden_messages_to_the_gateway(csharp):
    def by_joint(body):
        spread = {}
        for key in ("positions", "rotations", "confidences"):
            values = dict(zip(body["joints"], body[key], strict=True))
            spread[key] = [values.get(joint) for joint in range(rig.COUNT)]
        return body | spread

    messages = [*map(by_joint, GOLDEN["upstream"]), GOLDEN["acknowledgement"]]
    for message, sent in zip(messages, csharp("send", messages), strict=True):
        ours, golden = bytes.fromhex(sent), bytes.fromhex(message["hex"])
        assert (len(ours), ours[:14]) == (len(golden), golden[:14])
        # The client normalises each rotation, which may change its last bits.
        joint = np.dtype([("pose", "<f4", 7), ("confidence", "u1")])
        ours, golden = np.frombuffer(ours[14:], joint), np.frombuffer(golden[14:], joint)
        np.testing.assert_allclose(ours["pose"], golden["pose"], atol=1e-4, rtol=0)
        assert ours["confidence"].tolist() == golden["confidence"].tolist()


def damaged(message, rng):
    data = bytearray(message)
    at = rng.randrange(min(len(data), rng.choice([20, len(data)])))
    match rng.randrange(5):
        case 0:
            del data[at:]
        case 1:
            data.insert(at, rng.randrange(256))
        case 2:
            data[at:] = rng.randbytes(len(data) - at)
        case _:
            data[at] ^= 1 << rng.randrange(8)
    return bytes(data)


def test_damaged_messages_get_the_same_verdict_as_in_python(csharp):
    rng = random.Random(6)
    streams = [[bytes.fromhex(m["hex"]) for m in stream] for stream in GOLDEN["streams"].values()]
    sessions = []
    for _ in range(1000):
        *before, last = rng.choice(streams)[: rng.randint(1, 3)]
        sessions.append([*before, damaged(last, rng)])

    outcomes = csharp("decode", [[message.hex() for message in session] for session in sessions])

    refused = 0
    for session, results in zip(sessions, outcomes, strict=True):
        decoder, newest = Decoder(), {}
        for message, result in zip(session, results, strict=True):
            try:
                expected = decoder.decode(message)
            except Malformed:
                assert "error" in result, message.hex()
                refused += 1
                break
            assert "error" not in result, message.hex()
            order = zip(expected.slots, expected.stamps, range(len(expected.slots)), strict=True)
            for index, record in zip(shown(order, newest), result["records"], strict=True):
                positions = np.array(record["pose"]["positions"])
                assert record["slot"] == expected.slots[index]
                assert ticks(record) == expected.stamps[index]
                assert np.allclose(positions[0], expected.poses.positions[index, 0], atol=1e-4)
    assert 100 < refused < 900


def test_golden_named_messages(csharp):
    read = csharp("golden", WORLD)
    assert read["voice"] == WORLD["voice"]["name"]
    assert read["picture"] == [WORLD["picture"]["name"], WORLD["picture"]["jpeg"]]
    hands = WORLD["hands"]
    assert read["left"] == hands["left"]
    right = [hands["right"].get(str(joint), hands["others"]) for joint in range(15)]
    np.testing.assert_allclose(read["right"], right, atol=1e-6)
    assert read["weights"] == pytest.approx(WORLD["face"]["weights"])
    assert bytes.fromhex(read["move"]) == bytes.fromhex(WORLD["move"]["hex"])
