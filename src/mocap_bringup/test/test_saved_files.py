"""Every reader of text, on files as people save them: the same result as from a clean file."""

import codecs
import json
import re
import unicodedata

import numpy as np
import pytest

from harness.exporters import EXPORTERS, stroll
from mocap_bringup.cli import main
from mocap_bringup.show import load_show
from mocap_core import rig, unity_stage
from mocap_core.errors import MocapError
from mocap_core.motion_files import read_all, read_motions
from mocap_core.motion_files.csv_format import COLUMNS
from mocap_core.takes import metadata
from mocap_drivers import calibration_file
from mocap_drivers.gestures import examples, library
from mocap_drivers.headset import recording as headset
from mocap_drivers.headset.settings import HeadsetSettings
from mocap_drivers.kinect.recordings import read_any_recording, read_tape
from mocap_sports.training.labels import read_labels

NAME = "Zoë B"
STROLL = stroll(4)
POSES = np.concatenate([STROLL.poses.positions, STROLL.poses.rotations], axis=-1)
SPINE = [[0, 0.025 * joint, 2] for joint in range(25)]
"""A Kinect's joints, of which only the trunk's length matters here."""

SHOW = f"""\
# Opening night
sources:
  - {{type: xsens, port: 9763}}
  - type: bvh  # The ghost
    file: takes/{NAME}.bvh
    performer: {NAME}
    speed: 0.5

games: [basketball]
"""

SEGMENTS = dict(
    zip(("Pelvis", "L5", "L3", "T12", "T8", "Neck", "Head"), (0, 1, 2, 2, 3, 4, 5), strict=True)
)
for side, arm, leg in (("Left", 6, 14), ("Right", 10, 18)):
    for n, part in enumerate(("Shoulder", "UpperArm", "ForeArm", "Hand")):
        SEGMENTS[side + part] = arm + n
    for n, part in enumerate(("UpperLeg", "LowerLeg", "Foot", "Toe")):
        SEGMENTS[side + part] = leg + n


def cells(values, delimiter=","):
    return delimiter.join(f"{value:.6f}" for value in np.ravel(values))


def mvnx():
    frames = [
        f'<frame index="{n}" type="normal">\n'
        f"<orientation>{cells(pose[:, [6, 3, 4, 5]], ' ')}</orientation>\n"
        f"<position>{cells(pose[:, :3], ' ')}</position>\n</frame>\n"
        for n, pose in enumerate(POSES[:, [*SEGMENTS.values()]])
    ]
    segments = "".join(f'<segment label="{label}"/>\n' for label in SEGMENTS)
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n<mvnx xmlns="http://www.xsens.com/mvn/mvnx">\n'
        f'<subject label="{NAME}" frameRate="30">\n<segments>{segments}</segments>\n'
        f'<frames><frame type="tpose"/>\n{"".join(frames)}</frames></subject></mvnx>\n'
    )


def table(header, rows):
    return "".join(f"{line}\n" for line in [*header, *rows])


def gestures():
    wave = stroll(40)
    keys = examples.make_example(wave.times, wave.poses).round(3).tolist()
    saved = {"format": library.FORMAT, "version": 1, "gestures": {NAME: [keys]}}
    return json.dumps(saved, indent=1, ensure_ascii=False)


def described(motion):
    return motion.performer, motion.times, vars(motion.poses)


def motions(path):
    recording = read_any_recording(path)
    return [described(motion) for motion in recording.motions], recording.warnings


def tape(path):
    read = read_tape(path)
    return [(frame.time_ns, frame.bodies[0].positions) for frame in read.frames], read.warnings


def about(path):
    found = metadata.read_about(path.parent)
    assert found.performers == (NAME,)
    return found


HEADSET_COLUMNS = ["t", *(f"head_{part}" for part in ("x", "y", "z", "qx", "qy", "qz", "qw"))]
CALIBRATION = {"scale": 1.5, "turn": 0.5, "shift": [1, 2, 0], "head_height": 1.6, "device": NAME}
BAG = metadata.describe([metadata.Tally("a.mcap", 5, 9)], "hall", [NAME])

READERS = {
    "show": (SHOW, load_show),
    "bvh": (EXPORTERS["plain"].bvh(STROLL).replace("Hips", "Zoë:Hips"), motions),
    "mvnx": (mvnx(), motions),
    "csv": (
        table([",".join(COLUMNS)], (f"{n / 30},{NAME},{cells(POSES[n])}" for n in range(4))),
        motions,
    ),
    "unity": (
        table([], unity_stage.encode([NAME] * 4, POSES[..., :3], POSES[..., 3:], 1, 4)),
        motions,
    ),
    "kinect csv": (
        table([], (f"{n * 333333},{cells([[*at, 2] for at in SPINE])}," for n in range(4))),
        tape,
    ),
    "kinect json": (
        table([], (json.dumps({"t_ms": 33 * n, "joints": SPINE}) for n in range(4))),
        tape,
    ),
    "headset": (
        table([",".join(HEADSET_COLUMNS)], (f"{n / 90},0.{n},1.6,0,0,0,0,1" for n in range(4))),
        lambda path: described(headset.read_recording(path, HeadsetSettings())),
    ),
    "labels": (
        f"clip,event,time,performer\nwalk,catch,1.5,{NAME}\nrun,catch,2.25,\n",
        lambda path: [label[:5] for label in read_labels(path)],
    ),
    "calibration": (
        json.dumps({"version": 1, **CALIBRATION}, indent=1, ensure_ascii=False),
        calibration_file.load,
    ),
    "gestures": (gestures(), library.read),
    "take": (metadata.as_yaml(BAG), about),
}

SAVED = {
    "byte-order mark": lambda text: codecs.BOM_UTF8 + text.encode(),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 with no mark": lambda text: text.encode("utf-16-be"),
    "blank lines": lambda text: ("\n" + text.replace("\n", " \n\n")).encode(),
    "no last line break": lambda text: text.rstrip().encode(),
}

TABLES = ("csv", "kinect csv", "headset", "labels")
JSON_LINES = ("unity", "kinect json")


def on_keys(change):
    return lambda text: re.sub(r'"\w+":|\w+:', lambda key: change(key[0]), text)


TYPED = {
    "semicolons": (TABLES, lambda text: text.replace(",", ";").replace(".", ",")),
    "tabs as delimiters": (TABLES, lambda text: text.replace(",", "\t")),
    "padded cells": (TABLES, lambda text: text.replace(",", " , ")),
    "quoted cells": (TABLES, lambda text: re.sub(r"[^,\n]+", r'"\g<0>"', text)),
    "empty rows": (TABLES, lambda text: text.replace("\n", "\n,,\n")),
    "no-break spaces": (TABLES, lambda text: text.replace("Zoë ", "Zoë\xa0")),
    "header in capitals": (
        TABLES,
        lambda text: re.sub(".+", lambda m: m[0].upper(), text, count=1),
    ),
    "header as a comment": (("csv", "headset"), lambda text: f"# {text}"),
    "comments": ((*TABLES, "bvh"), lambda text: text + '# cut here,"or there\n'),
    "joined files": (("csv", "kinect csv", "headset"), lambda text: f"{text}\ufeff{text}"),
    "title": (
        (*TABLES, *JSON_LINES, "bvh"),
        lambda text: f"Take 3, Zoë's clip, the event\n\n{text}",
    ),
    "decimal commas": (("bvh", "mvnx"), lambda text: re.sub(r"\.(\d\d)", r",\1", text)),
    "tabs in a line": (
        ("show", "bvh", "mvnx", *JSON_LINES),
        lambda text: re.sub(r"(?<=[:,\d]) | +(?=#)|$", "\t", text, flags=re.MULTILINE),
    ),
    "keys in capitals": (("show", *JSON_LINES), on_keys(str.upper)),
    "an array": (JSON_LINES, lambda text: "[" + ",\n".join(text.splitlines()) + "]"),
    "backslashes": (("show",), lambda text: text.replace("/", "\\")),
    "accents as on macOS": (("csv",), lambda text: unicodedata.normalize("NFD", text)),
}


@pytest.fixture
def read(tmp_path):
    (folder := tmp_path / "Répétition générale (2)").mkdir()

    def read(reader, content):
        path = folder / (metadata.FILE_NAME if reader == "take" else f"prise de {NAME}")
        path.write_bytes(content)
        return READERS[reader][1](path)

    return read


@pytest.mark.parametrize("reader", READERS)
def test_how_it_was_saved_makes_no_difference(read, reader):
    text = READERS[reader][0]
    clean = read(reader, text.encode())
    for habit, save in SAVED.items():
        np.testing.assert_equal(read(reader, save(text)), clean, habit)


@pytest.mark.parametrize("habit", TYPED)
def test_how_it_was_typed_makes_no_difference(read, habit):
    readers, change = TYPED[habit]
    for reader in readers:
        text = READERS[reader][0]
        clean = read(reader, text.encode())
        np.testing.assert_equal(read(reader, change(text).encode()), clean, reader)


@pytest.mark.parametrize("reader", ["bvh", "mvnx", "csv"])
def test_the_clean_files_hold_the_motion(read, reader):
    [(_, times, poses)], warnings = read(reader, READERS[reader][0].encode())
    np.testing.assert_allclose(times, STROLL.times, atol=1e-6)
    wrist = poses["positions"][:, rig.index("left_hand")]
    np.testing.assert_allclose(wrist, STROLL.poses.position("left_hand"), atol=1e-4)
    assert not warnings


@pytest.mark.parametrize(
    "reader", ["show", "bvh", "mvnx", "csv", "labels", "calibration", "gestures"]
)
def test_a_code_page_is_not_guessed(read, reader):
    text = READERS[reader][0]
    line = text[: text.index("ë")].count("\n") + 1
    with pytest.raises(MocapError, match=f":{line}: not Unicode text; .* save it as UTF-8"):
        read(reader, text.encode("cp1252"))


@pytest.mark.parametrize(
    ("reader", "old", "new", "cause"),
    [
        ("show", "0.5", "0,5", ":7: speed: expected a number, not '0,5'; write numbers with a"),
        ("show", "port: 9763", "yaw: 22,5", ":3: ',5' starts a new key; write numbers with a"),
        ("show", "    speed", "\tspeed", ":7: YAML does not allow a tab in indentation"),
        ("show", "takes/", "t" * 300, ":5: file: expected a path"),
        ("csv", "0.1,", "0,1,", ":5: 157 cells, but the header has 156"),
        ("labels", "walk", '"walk', ":2: a quotation mark is never closed"),
        ("mvnx", 'index="2"', 'index="0"', ":37: the frames are out of order"),
        ("mvnx", "<position>", "<position>1 ", ":29: <position> has 70 values"),
        ("calibration", "1.5", "1,5", ":3: not a calibration"),
    ],
)
def test_what_is_ambiguous_or_broken_is_named(read, reader, old, new, cause):
    with pytest.raises(MocapError, match=re.escape(cause)):
        read(reader, READERS[reader][0].replace(old, new, 1).encode())


def test_times_in_milliseconds_are_warned_of(read):
    text = table([",".join(COLUMNS)], (f"{n * 33},{NAME},{cells(POSES[n])}" for n in range(4)))
    assert "are 33 s apart" in read("csv", text.encode())[1][0]


def test_a_folder_from_a_mac_plays_under_the_names_that_are_typed(tmp_path, capsys):
    apart = unicodedata.normalize("NFD", NAME)
    (file := tmp_path / f"{apart}.BVH").write_text(READERS["bvh"][0], "utf-8")
    (tmp_path / f"._{apart}.BVH").write_bytes(b"\0\5\x16\7")
    assert [motion.performer for motion in read_all([tmp_path], pytest.fail)] == [NAME]
    assert main(["convert", str(file), out := f"{tmp_path}/é 1.CSV", "--performer", NAME]) == 0
    assert read_motions(out)[0].performer == NAME
    assert main(["convert", str(file), out, "--performer", apart]) == 2
    assert "accents" in capsys.readouterr().err
