"""Named messages against bytes that were written out from the specification."""

import io
import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import Image

from mocap_relay import jpeg, named
from mocap_relay.named import Move, Named
from mocap_relay.protocol import Malformed

GOLDEN = json.loads((Path(__file__).parents[3] / "testing/golden/world.json").read_text())


def golden(key):
    case = GOLDEN[key]
    message = Named.from_bytes(bytes.fromhex(case["hex"]))
    assert (round(message.time * 1e4), message.name) == (case["time"], case["name"])
    assert message.to_bytes() == bytes.fromhex(case["hex"])
    return case, message


@pytest.mark.parametrize("key", ["voice", "own_voice"])
def test_voice(key):
    case, message = golden(key)
    opus = bytes.fromhex(case["opus"])
    assert named.voice(message.time, case["name"], case["level"], opus) == message


def test_hands():
    case, message = golden("hands")
    expected = np.array([case["right"].get(str(joint), case["others"]) for joint in range(15)])
    left, right = named.unpack_hands(message.content)
    assert left is None
    assert_allclose(right, expected, atol=1e-6)
    assert named.pack_hands((None, expected)) == message.content
    assert named.pack_hands((None, -expected)) == message.content


def test_face():
    case, message = golden("face")
    assert named.unpack_face(message.content, GOLDEN["shapes"]) == pytest.approx(case["weights"])
    assert named.pack_face({0: 7.0, 1: 0.0, 2: 0.2}) == message.content


def test_move():
    case, message = golden("move")
    move = Move(tuple(case["position"]), tuple(case["rotation"]), case["size"])
    assert (Move.from_bytes(message.content), move.to_bytes()) == (move, message.content)


@pytest.mark.parametrize(
    ("read", "data"),
    [
        (Named.from_bytes, b"\x06"),
        (Named.from_bytes, b"\x06" + bytes(6) + b"\x09\x00Ann"),
        (named.unpack_hands, b""),
        (named.unpack_hands, b"\x03" + bytes(45)),
        (Move.from_bytes, bytes(31)),
        (Move.from_bytes, Move((0, 0, 0), (0, 0, 0, 0), 1).to_bytes()),
        (Move.from_bytes, Move((0, np.nan, 0), (0, 0, 0, 1), 1).to_bytes()),
        (Move.from_bytes, Move((0, 0, 0), (0, 0, 0, 1), -1).to_bytes()),
    ],
)
def test_malformed_messages_are_refused(read, data):
    with pytest.raises(Malformed):
        read(data)


@pytest.mark.parametrize("options", [{}, {"progressive": True}, {"comment": b"\xff\xc0 a decoy"}])
def test_a_jpegs_size_is_the_one_that_pillow_wrote(options):
    file = io.BytesIO()
    Image.new("RGB", (80, 120)).save(file, "JPEG", **options)
    assert jpeg.size_of(file.getvalue()) == (80, 120)
    assert jpeg.size_of(file.getvalue()[:30]) is jpeg.size_of(file.getvalue()[2:]) is None
