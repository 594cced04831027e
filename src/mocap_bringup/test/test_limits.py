"""Files beyond docs/limits.md, and files that lie, through the real commands under a memory cap."""

import contextlib
import http.server
import io
import lzma
import sqlite3
import threading
import zipfile

import lz4.frame
import numpy as np
import pytest
import zstandard
from mcap.data_stream import RecordBuilder
from mcap.records import Channel, Chunk, DataEnd, Footer, Header, Message, Schema
from mcap.writer import MCAP0_MAGIC
from rosbags.rosbag2 import StoragePlugin

from harness.capped import capped
from harness.exporters import EXPORTERS, stroll
from harness.takes import write_walk
from mocap_core.frames import Origin
from mocap_core.motion import Motion
from mocap_core.motion_files import read_motions, write_motions
from mocap_core.takes.bodies import SKELETONS, encode_bodies

MB = 2**20
STROLL = stroll(12)
BVH = EXPORTERS["plain"].bvh(STROLL)
HUGE = 400 * MB
"""More than the cap leaves."""


@pytest.fixture(scope="module")
def mocap(tmp_path_factory):
    with capped(XDG_CACHE_HOME=str(tmp_path_factory.mktemp("cache")), no_proxy="*") as run:
        yield run


@pytest.fixture
def refused(mocap, tmp_path):
    """The one line with which a command refuses. FILE stands for a file with this content."""

    def refused(content, command="convert FILE OUT.csv"):
        if content is not None:
            (tmp_path / "FILE").write_bytes(content.encode() if type(content) is str else content)
        before = set(tmp_path.iterdir())
        words = [tmp_path / word if word[:3].isupper() else word for word in command.split()]
        status, said = mocap(*words)
        assert (status, said.count("\n")) == (2, 1), said
        assert len(said) < 600 and set(tmp_path.iterdir()) == before
        return said

    return refused


class Endless(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        with contextlib.suppress(OSError):
            for _ in range(HUGE // MB):
                self.wfile.write(bytes(MB))


@pytest.fixture
def mirror():
    with http.server.HTTPServer(("127.0.0.1", 0), Endless) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"


def cases(**by_name):
    """Each is a function that makes the content, and the cause that must be named."""
    return pytest.mark.parametrize(("make", "cause"), by_name.values(), ids=by_name)


def aliases(first):
    return f"a0: &a0 {first}\n" + "".join(
        f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 10}]\n" for n in range(12)
    )


def merges():
    return "a0: &a0 {x: 1}\n" + "".join(
        f"a{n + 1}: &a{n + 1} {{<<: [{f'*a{n}, ' * 10}]}}\n" for n in range(12)
    )


def xz_bomb():
    return lzma.compress(bytes(MB), preset=0) * (HUGE // MB)


def zstd_bomb(stated=HUGE):
    packer, zeros = zstandard.ZstdCompressor(1).compressobj(stated), bytes(MB)
    return b"".join([*(packer.compress(zeros) for _ in range(HUGE // MB)), packer.flush()])


def lz4_bomb():
    packer, zeros = lz4.frame.LZ4FrameCompressor(), bytes(MB)
    blocks = (packer.compress(zeros) for _ in range(HUGE // MB))
    return packer.begin(HUGE) + b"".join(blocks) + packer.flush()


@cases(
    size=(lambda: "# a note\n" * 30_000, "holds more than 256 kB"),
    packed=(xz_bomb, "holds more than 256 kB"),
    brackets=(lambda: "sources: " + "[" * 20_000, "nested too deeply"),
    nesting=(lambda: "sources: " + "[" * 21 + "]" * 21, "nested too deeply"),
    aliases=(lambda: aliases("x"), "more than 100000 values"),
    long_aliases=(lambda: aliases("x" * 100_000), "more than 4000000 characters"),
    merges=(merges, "more than 100000 values"),
    long_value=(lambda: f"gateway: {{port: [{'1, ' * 2000}]}}", "expected one value"),
    sources=(lambda: f"sources: [{'scripted, ' * 257}]", "at most 256 sources"),
    worlds=(lambda: "worlds:\n" + "".join(f"  w{n}:\n" for n in range(65)), "at most 64 worlds"),
)
def test_a_show(refused, make, cause):
    assert cause in refused(make(), "check FILE")


def skeleton(joints, frames):
    root = "HIERARCHY\nROOT a\n{\nOFFSET 0 0 0\nCHANNELS 1 Xrotation\n"
    inner = "JOINT b\n{\nOFFSET 0 1 0\n" * joints + "}\n" * (joints + 1)
    return f"{root}{inner}MOTION\nFrames: {frames}\nFrame Time: 0.01\n" + "0\n" * frames


ENTITIES = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))


@cases(
    packed=(xz_bomb, "unpacks to more than"),
    bvh_depth=(lambda: skeleton(100_000, 1), "more than 2000 joints"),
    bvh_bare_joints=(lambda: skeleton(1999, 20_000), "with hardly a channel in each"),
    bvh_bare_frames=(lambda: skeleton(2, 2_000_000), "with hardly a channel in each"),
    bvh_line=(lambda: BVH + "10 " * 10**7, "the line is longer than"),
    bvh_rate=(lambda: BVH.replace("0.0333333\n", "1e-9\n"), "Frame Time must be"),
    csv_line=(lambda: "time,hips_x," + "ab," * 10**7, "the line is longer than"),
    entities=(lambda: f'<!DOCTYPE a [<!ENTITY e0 "x">{ENTITIES}]><mvnx>&e12;</mvnx>', "entities"),
    xml_depth=(lambda: "<mvnx>" + "<a>" * 5_000_000, "nested too deeply"),
    unity_depth=(lambda: '{"skeletonData":' + "[" * 10**6, "it nests too deeply"),
    unity_size=(lambda: '{"skeletonData":[' + "[]," * 10**7, "a message is longer than"),
    kinect_depth=(lambda: '{"t_ms":' + "[" * 10**6 + "\n", "expected one JSON object"),
    kinect_size=(lambda: '{"t_ms":[' + "[]," * 10**7, "the line is longer than"),
)
def test_a_recording(refused, make, cause):
    assert cause in refused(make())


@pytest.mark.parametrize(
    ("size", "cause"), [(2049 * MB, "holds more than 2048 MB"), (HUGE, "not enough memory")]
)
def test_a_recording_beyond_the_limit_or_the_machine(refused, tmp_path, size, cause):
    with (tmp_path / "FILE").open("wb") as file:
        file.truncate(size)
    assert cause in refused(None)


def test_a_frame_count_that_lies_is_only_a_warning(mocap, tmp_path):
    (tmp_path / "in").write_text(BVH.replace("Frames: 12", "Frames: 999999999999"))
    status, said = mocap("convert", tmp_path / "in", tmp_path / "out.npz")
    assert (status, "but there are 12" in said) == (0, True)
    assert len(read_motions(tmp_path / "out.npz")[0].times) == 12


@pytest.mark.parametrize(
    ("last_s", "command", "cause"),
    [
        (10**6, "convert FILE OUT.bvh", "would become 30000"),
        (10**6, "convert FILE OUT.glb", "would become 30000"),
        (10**6, "eval body FILE --rate 60 --method procedural", "would become 60000000"),
        (10**11, "convert FILE OUT", "times must be seconds"),
        (10**11, "play basketball FILE", "times must be seconds"),
    ],
)
def test_a_gap_is_not_filled_without_end(refused, tmp_path, last_s, command, cause):
    times = np.append(STROLL.times[:-1], last_s)
    write_motions(tmp_path / "gap.csv", [Motion("Ada", times, STROLL.poses)])
    assert cause in refused((tmp_path / "gap.csv").read_bytes(), command)


def npz(kind, shape, content=b"", method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(file := io.BytesIO(), "w", method) as archive:  # noqa: SIM117
        with archive.open("format.npy", "w") as entry:
            header = {"descr": kind, "fortran_order": False, "shape": shape}
            np.lib.format.write_array_header_1_0(entry, header)
            entry.write(content)
    return file.getvalue()


@cases(
    shape=(lambda: npz("<f8", (10**11,)), "holds less than its header promises"),
    empty_items=(lambda: npz("<U0", (10**11,)), "holds less than its header promises"),
    empty_rows=(lambda: npz("<f8", (10**11, 0)), "holds less than its header promises"),
    packed=(lambda: npz("|u1", (20 * MB,), bytes(20 * MB)), "unpacks to more than 1"),
    bzip2=(lambda: npz("|u1", (9,), bytes(9), zipfile.ZIP_BZIP2), "not NumPy's"),
)
def test_an_archive_as_a_recording_a_model_and_a_database(refused, tmp_path, make, cause):
    assert cause in refused(make())
    for body in ("{model: FILE}", "{method: matching, database: FILE}"):
        (tmp_path / "SHOW").write_text(f"body: {body}")
        assert cause in refused(None, "check SHOW")


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("gesture list FILE", "not a gesture file"),
        ("play basketball CLIP --set model=FILE", "not a model"),
    ],
)
def test_json_settings(refused, tmp_path, command, cause):
    (tmp_path / "CLIP").write_text(BVH)
    command = command.replace("=FILE", f"={tmp_path / 'FILE'}")
    assert cause in refused("[" * 10**6, command)
    assert "holds more than 16 MB" in refused("[" * 17 * MB, command)


def test_a_download_that_goes_on(refused, mirror):
    assert "bytes, but got more" in refused(None, f"data 09_01 --mirror {mirror}")


def serialised(*records):
    builder = RecordBuilder()
    for record in records:
        record.write(builder)
    return builder.end()


def chunk(compression, data, stated_size=1000):
    return Chunk(compression, data, 2, 1, 0, stated_size)


def mcap(*chunks, summary_start=0):
    header = serialised(Header("ros2", "test"))
    channel = Channel(1, "/skeletons", "cdr", {}, 1)
    rest = (Schema(1, b"", "", SKELETONS.type), channel, DataEnd(0), Footer(summary_start, 0, 0))
    return MCAP0_MAGIC + header + serialised(*rest[:2], *chunks, *rest[2:]) + MCAP0_MAGIC


def message(data):
    return Message(1, 1, data, 1, 0)


@cases(
    honest_chunk=(lambda: mcap(chunk("zstd", zstd_bomb(), HUGE)), "holds more than 64 MB"),
    zstd_chunk=(lambda: mcap(chunk("zstd", zstd_bomb())), "holds more than 64 MB"),
    zstd_stream=(lambda: mcap(chunk("zstd", zstd_bomb(-1))), "holds more than 64 MB"),
    lz4_chunk=(lambda: mcap(chunk("lz4", lz4_bomb())), "holds more than 64 MB"),
    chunk_as_index=(lambda: mcap(chunk("lz4", lz4_bomb()), summary_start=8), "more than 64 MB"),
    zstd_message=(lambda: mcap(message(zstd_bomb())), "holds more than 64 MB"),
    zstd_file=(zstd_bomb, "unpacks to more than"),
    compression=(lambda: mcap(chunk("bz2", b"BZh")), "neither zstd nor lz4"),
    record_length=(lambda: mcap()[:33] + b"\x06" + b"\xff" * 30, "is cut short"),
    inner_length=(lambda: mcap(chunk("", b"\x05" + b"\xff" * 30)), "is damaged"),
    array_length=(
        lambda: mcap(
            message(encode_bodies(Origin("", 0, 0, 0), [], [], STROLL.poses[:0])[:-4] + b"\xff" * 4)
        ),
        "not valid mocap22 bodies",
    ),
)
def test_a_take(refused, make, cause):
    assert cause in refused(make())


def test_chunks_that_all_overlap_are_not_all_held(refused):
    late = Message(1, 2, bytes(20 * MB), 2, 0)
    overlapping = chunk("zstd", zstandard.compress(serialised(late)))
    assert "not valid mocap22 bodies" in refused(mcap(*[overlapping] * 20))


@pytest.mark.parametrize(
    "text",
    ["[" * 500_000, merges(), aliases("x") + "custom_data: {mocap_world: *a12}", "#" * 3 * MB],
    ids=["nesting", "merges", "aliases", "size"],
)
def test_a_takes_metadata_is_done_without(mocap, tmp_path, text):
    write_motions(take := tmp_path / "take", [STROLL])
    times = "starting_time: {nanoseconds_since_epoch: 1}\nduration: {nanoseconds: 1}\n"
    (take / "metadata.yaml").write_text(text if text[0] == "[" else times + text)
    assert mocap("convert", take, tmp_path / "out.npz") == [0, ""]
    assert len(read_motions(tmp_path / "out.npz")[0].times) == 12


ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i, 0, i, i FROM n"


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        (
            f"DROP TABLE messages;CREATE VIEW messages(id, topic_id, timestamp, data) AS {ENDLESS}",
            "a view",
        ),
        (f"UPDATE messages SET data = zeroblob({64 * MB + 1})", "too large"),
        ("UPDATE messages SET data = 'text'", "damaged"),
    ],
    ids=["view", "size", "type"],
)
def test_a_sqlite_bag(refused, tmp_path, script, cause):
    [file] = write_walk(tmp_path / "FILE", 1, StoragePlugin.SQLITE3).glob("*.db3")
    with contextlib.closing(sqlite3.connect(file)) as base:
        base.executescript(f"PRAGMA synchronous = OFF; {script}")
    assert cause in refused(None)
