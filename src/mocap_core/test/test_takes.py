"""Takes on disk: ours as others read them, and others' as we do."""

import contextlib
import resource
import shutil
import sqlite3
import struct
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
import yaml
from mcap.data_stream import RecordBuilder
from mcap.reader import make_reader
from mcap.records import Channel, Chunk, Message, Schema
from mcap.writer import MCAP0_MAGIC, CompressionType, Writer
from numpy.testing import assert_allclose
from rosbags.rosbag2 import CompressionMode, StoragePlugin

from harness.takes import FIXTURE, START_NS, read_whole, typestore, write_walk
from mocap_core.errors import MocapError
from mocap_core.frames import Origin
from mocap_core.motion import Motion
from mocap_core.motion_files import read_all, read_motions, read_recording, write_motions
from mocap_core.poses import Poses
from mocap_core.takes import Take, TakeWriter, motion_chunks, write_take, writer
from mocap_core.takes.bodies import SKELETONS, encode_bodies
from mocap_core.timeline import Timeline


def walk(name="Ada", seconds=4, rate=30, late=0):
    times = np.arange(seconds * rate) / rate + late
    poses = Poses.t_pose(len(times))
    poses.positions[..., 0] += times[:, None]
    return Motion(name, times, poses)


def frame(number, source="suit", name="Ada"):
    stamp_ns = START_NS + number * 10**9 // 30
    return stamp_ns, encode_bodies(
        Origin(source, 1, number, stamp_ns), "0", [name], Poses.t_pose(1)
    )


def assert_is_the_walk(motion, frames):
    assert (motion.performer, len(motion.times)) == ("Ada", frames)
    assert_allclose(motion.times, np.arange(frames) / 30, atol=1e-8)
    assert_allclose(motion.poses.position("hips")[:, 0], motion.times, atol=1e-5)


@pytest.fixture
def take(tmp_path):
    write_take(tmp_path / "take", [[walk()]])
    return tmp_path / "take"


def test_the_fixture_opens_whole():
    theirs = read_whole(FIXTURE)
    with Take(FIXTURE) as ours:
        entries = list(ours.read(ours.types))
        assert (ours.world, ours.warnings) == ("mocap", [])
    assert len(entries) == sum(map(len, theirs.values())) == 605
    assert {"cue", "shot", "basket"} <= {event.kind for event in theirs["/mocap/events"]}
    motions = read_motions(FIXTURE)
    assert {motion.performer for motion in motions} == {"Shooter", "Herald"}
    assert sum(len(m.times) for m in motions) == len(theirs["/mocap/skeletons"])


def test_rosbags_reads_what_we_write(tmp_path):
    write_take(tmp_path / "take", [[walk(), walk("Zoë", late=0.51)]])
    messages = read_whole(tmp_path / "take")["/mocap/skeletons"]
    assert [sum(m.names == [name] for m in messages) for name in ("Ada", "Zoë")] == [120, 120]
    assert messages[-1].positions[0] == pytest.approx(119 / 30 + 0.51)
    ada, zoe = read_motions(tmp_path / "take" / "take_0.mcap")
    assert_is_the_walk(ada, 120)
    assert zoe.times[0] == pytest.approx(0.51)


def test_the_metadata_is_what_rosbag2_requires(take):
    bag = yaml.safe_load((take / "metadata.yaml").read_text())["rosbag2_bagfile_information"]
    assert set(bag) == {
        *("version", "storage_identifier", "duration", "starting_time", "message_count"),
        *("topics_with_message_count", "compression_format", "compression_mode"),
        *("relative_file_paths", "files", "custom_data", "ros_distro"),
    }
    assert (bag["version"], bag["message_count"], bag["files"][0]["message_count"]) == (9, 120, 120)
    assert all(isinstance(value, str) for value in bag["custom_data"].values())
    topic = bag["topics_with_message_count"][0]["topic_metadata"]
    assert topic["type_description_hash"] == typestore().hash_rihs01(topic["type"])
    with (take / "take_0.mcap").open("rb") as file:
        reader = make_reader(file, validate_crcs=True)
        (channel,) = reader.get_summary().channels.values()
        *_, inner = reader.iter_metadata()
    assert yaml.safe_load(channel.metadata["offered_qos_profiles"]) == topic["offered_qos_profiles"]
    assert yaml.safe_load(inner.metadata["serialized_metadata"]) == bag


@pytest.mark.parametrize("storage", [StoragePlugin.MCAP, StoragePlugin.SQLITE3])
@pytest.mark.parametrize("compression", [None, CompressionMode.FILE, CompressionMode.MESSAGE])
def test_we_read_what_rosbags_writes(tmp_path, storage, compression):
    bag = write_walk(tmp_path / "bag", storage=storage, version=8, compression=compression)
    assert_is_the_walk(*read_motions(bag), 60)
    with Take(bag) as take:
        assert take.world == "lab"
        assert len(list(take.read(take.types, START_NS + 10**9))) == 30


def test_a_split_bag_is_read_in_order_of_time_with_no_metadata(tmp_path):
    (tmp_path / "bag").mkdir()
    for number, first in ((10, 30), (9, 0)):
        part = write_walk(tmp_path / f"p{number}", 30, topic="/sources/skeletons", first=first)
        next(part.glob("*.mcap")).rename(tmp_path / "bag" / f"bag_{number}.mcap")
    assert_is_the_walk(*read_all([tmp_path / "bag"], pytest.fail), 60)


@pytest.mark.parametrize(
    "options",
    [
        {"use_chunking": False},
        *({"chunk_size": 3000, "compression": each} for each in CompressionType),
    ],
)
def test_messages_in_no_chunk_or_out_of_order_come_in_order(tmp_path, options):
    with (tmp_path / "bag.mcap").open("wb") as file:
        mcap = Writer(file, **options)
        mcap.start("ros2")
        channel = mcap.register_channel("/x", "cdr", mcap.register_schema(SKELETONS.type, "", b""))
        for number in np.arange(40).reshape(4, 10)[:, ::-1].ravel().tolist():
            time_ns, data = frame(number)
            mcap.add_message(channel, time_ns, data, time_ns)
        mcap.finish()
    assert len(read_motions(tmp_path / "bag.mcap")[0].times) == 40


def test_fields_of_a_later_mcap_are_passed_over(tmp_path):
    def record(content, more=b""):
        content.write(builder := RecordBuilder())
        data = builder.end()
        return struct.pack("<BQ", data[0], len(data) - 9 + len(more)) + data[9:] + more

    time_ns, data = frame(0)
    inner = (
        record(Schema(1, b"", "", SKELETONS.type), b"new")
        + record(Channel(1, "/x", "cdr", {}, 1), b"newer")
        + record(Message(1, time_ns, data, time_ns, 0))
    )
    chunk = Chunk("", inner, time_ns, time_ns, 0, len(inner))
    (tmp_path / "bag.mcap").write_bytes(MCAP0_MAGIC + record(chunk, b"newest"))
    assert read_motions(tmp_path / "bag.mcap")[0].performer == "Ada"


def test_a_damaged_index_is_done_without(take):
    file = take / "take_0.mcap"
    with file.open("rb") as stream:
        chunk = make_reader(stream).get_summary().chunk_indexes[3]
    place = struct.pack("<QQ", chunk.chunk_start_offset, chunk.chunk_length)
    assert file.read_bytes().count(place) == 1
    file.write_bytes(file.read_bytes().replace(place, bytes(16)))
    assert_is_the_walk(*read_motions(take), 120)


def test_reading_a_bag_that_was_written_with_a_log_adds_no_file(tmp_path):
    [file] = write_walk(tmp_path / "bag", storage=StoragePlugin.SQLITE3).glob("*.db3")
    with contextlib.closing(sqlite3.connect(file)) as base:
        base.execute("PRAGMA journal_mode = WAL")  # As rosbag2's resilient profile does
    assert_is_the_walk(*read_motions(tmp_path / "bag"), 60)
    assert {path.name for path in file.parent.iterdir()} == {file.name, "metadata.yaml"}


def test_a_worlds_name_is_text_even_without_quotes(take):
    file = take / "metadata.yaml"
    file.write_text(file.read_text().replace("mocap_world: mocap", "mocap_world: off"))
    with Take(take) as opened:
        assert opened.world == "off"


def test_a_file_cut_anywhere_loses_less_than_a_second(take):
    file = take / "take_0.mcap"
    whole = file.read_bytes()
    with file.open("rb") as stream:
        chunks = make_reader(stream).get_summary().chunk_indexes
    for cut in range(0, len(whole), 211):
        file.write_bytes(whole[:cut])
        begun = [chunk for chunk in chunks if chunk.chunk_start_offset < cut]
        try:
            with Take(take) as opened:
                last_ns = list(opened.read(opened.types))[-1].time_ns
        except MocapError:
            assert len(begun) <= 1
        else:
            assert 0 <= begun[-1].message_end_time - last_ns < 10**9


def test_damage_in_the_middle_costs_one_chunk_and_is_reported(take):
    file = take / "take_0.mcap"
    with file.open("rb") as stream:
        chunk = make_reader(stream).get_summary().chunk_indexes[3]
    content = bytearray(file.read_bytes())
    content[chunk.chunk_start_offset + chunk.chunk_length - 20] ^= 0xFF
    file.write_bytes(content)
    recording = read_recording(take)
    assert 104 <= len(recording.motions[0].times) <= 105
    assert "damaged" in recording.warnings[0]


def test_a_writer_that_never_closes_leaves_a_bag_that_others_open(tmp_path):
    abandoned = TakeWriter(tmp_path / "take", "mocap")
    for number in range(100):
        abandoned.add(SKELETONS, *frame(number))
        if number == 40:
            abandoned.checkpoint()
    copy = shutil.copytree(tmp_path / "take", tmp_path / "copy")
    abandoned.close()
    assert len(read_whole(copy)["/mocap/skeletons"]) == len(read_motions(copy)[0].times) >= 85


def test_a_full_disk_is_named_and_leaves_a_whole_take(tmp_path):
    script = (
        "import os, pathlib, sys\n"
        "from mocap_core.takes import TakeWriter, bodies\n"
        "writer = TakeWriter(pathlib.Path(sys.argv[1]), 'mocap')\n"
        "try:\n"
        "    for n in range(999): writer.add(bodies.SKELETONS, n * 10**8, os.urandom(999))\n"
        "finally:\n"
        "    writer.close()\n"
    )
    ended = subprocess.run(
        [sys.executable, "-B", "-c", script, tmp_path / "take"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000)),
        capture_output=True,
        text=True,
        check=False,
    )
    assert ended.stderr.endswith("take: File too large\n")
    with (tmp_path / "take" / "take_0.mcap").open("rb") as file:
        count = len(list(make_reader(file).iter_messages()))
    assert count >= 40
    assert f"\n  message_count: {count}\n" in (tmp_path / "take" / "metadata.yaml").read_text()


def test_a_long_take_is_split_and_read_as_one(tmp_path, monkeypatch):
    monkeypatch.setattr(writer, "FILE_NS", 10**9)
    write_take(tmp_path / "take", [[walk()]])
    assert len(list(tmp_path.glob("take/*.mcap"))) >= 3
    assert len(read_whole(tmp_path / "take")["/mocap/skeletons"]) == 120
    assert_is_the_walk(*read_motions(tmp_path / "take"), 120)
    write_motions(tmp_path / "alone.mcap", [walk()])
    assert_is_the_walk(*read_motions(tmp_path / "alone.mcap"), 120)


def test_chunks_take_no_more_memory_from_a_longer_take(tmp_path):
    peaks = []
    for seconds in (10, 40):
        write_take(tmp_path / str(seconds), [[walk(seconds=seconds)]])
        with Take(tmp_path / str(seconds)) as take:
            tracemalloc.start()
            frames = sum(len(motion.times) for (motion,) in motion_chunks(take, 100))
            peaks.append(tracemalloc.get_traced_memory()[1])
            tracemalloc.stop()
        assert frames == 30 * seconds
    assert peaks[1] < 1.2 * peaks[0]


def test_namesakes_stay_apart_and_bad_frames_are_left_out(tmp_path):
    written = TakeWriter(tmp_path / "take", "mocap")
    for number in (0, 1, 1, 2):
        for source in ("suit", "camera"):
            written.add(SKELETONS, *frame(number, source))
    written.add(SKELETONS, START_NS, frame(3)[1][:-9])
    written.close()
    recording = read_recording(tmp_path / "take")
    assert [(m.performer, len(m.times)) for m in recording.motions] == [("Ada", 3), ("Ada 2", 3)]
    assert "left out" in recording.warnings[0]


def test_nothing_is_overwritten_and_a_failure_leaves_nothing(take, tmp_path):
    with pytest.raises(MocapError, match="never overwritten"):
        write_take(take, [[walk("Bo")]])
    assert_is_the_walk(*read_motions(take), 120)
    broken = walk()
    broken.poses.positions[5] = np.nan
    with pytest.raises(MocapError, match="no valid poses"):
        write_take(tmp_path / "new", [[walk()], [broken]])
    assert not (tmp_path / "new").exists()


def test_a_newer_take_is_refused_and_damaged_metadata_is_not_needed(take):
    file = take / "metadata.yaml"
    file.write_text(file.read_text().replace("take_version: '1'", "take_version: '2'"))
    with pytest.raises(MocapError, match="version 2, and this mocap reads version 1"):
        read_motions(take)
    file.write_text("rosbag2_bagfile_information: [")
    assert_is_the_walk(*read_motions(take), 120)


@pytest.mark.parametrize("speed", [0.1, 4])
def test_stamps_at_another_speed_are_paced_by_their_arrival(speed):
    timeline, arrivals = Timeline(), 1000 + np.arange(600) / 60
    mapped = np.array([timeline.map(990 + (now - 1000) * speed, now) for now in arrivals[:150]])
    assert_allclose(np.diff(mapped)[5:], 1 / 60, atol=1e-6)
    assert Timeline().map(999.7, 1000) == 999.7
