"""A replay's timing, and the shelf, with no ROS."""

import numpy as np
import pytest

from harness.takes import START_NS, write_walk
from mocap_core.errors import MocapError
from mocap_core.takes import Take
from mocap_stage.takes.run import Run, Stamps, Transport
from mocap_stage.takes.schedule import GAP_NS, Schedule
from mocap_stage.takes.shelf import Shelf

NOW_NS = 1_800_000_000 * 10**9


@pytest.fixture(scope="module")
def take(tmp_path_factory):
    with Take(write_walk(tmp_path_factory.mktemp("takes") / "walk")) as opened:
        yield opened


def play(take, stamps, times_s, position_s=0.0, speed=1.0, paused=False):
    """For each frame: when it was sent, its new origin, and the recorded frame that it is from."""
    start = Transport(START_NS + round(position_s * 1e9), speed, paused)
    run = Run(
        Schedule(take, take.types, take.types, start.position_ns - GAP_NS, speed),
        *(start, stamps, NOW_NS),
    )
    return [
        (time_s, run.origin(item, item.frame.origin), item.frame.origin.sequence)
        for time_s in times_s
        for item in run.advance(round(time_s * 1e9))
    ]


def stamps_of(sent):
    return np.array([origin.stamp_ns - NOW_NS for _, origin, _ in sent]) / 1e9


@pytest.mark.parametrize("speed", [1, 4])
def test_a_performance_keeps_its_intervals_and_a_viewing_keeps_to_the_clock(take, speed):
    times = np.arange(0, 2.1 / speed, 0.001)
    moved, shown = (play(take, s, times, speed=speed) for s in (Stamps.AS_MOVED, Stamps.AS_SHOWN))
    assert stamps_of(moved) == pytest.approx(np.arange(60) / 30)
    assert stamps_of(shown) == pytest.approx([time_s for time_s, _, _ in shown], abs=0.0011)
    assert [origin.sequence for _, origin, _ in moved] == list(range(60))
    assert {origin.source for _, origin, _ in moved} == {"replay/suit"}
    assert moved[0][1].epoch != shown[0][1].epoch


def test_slow_motion_still_moves_sixty_times_a_second(take):
    sent = play(take, Stamps.AS_SHOWN, np.arange(0, 2, 0.001), position_s=1, speed=0.1)
    assert np.diff(stamps_of(sent)) == pytest.approx(1 / 60, abs=1e-6)
    assert (sent[0][2], sent[-1][2]) == (30, 36)


@pytest.mark.parametrize(("position_s", "frame"), [(0, 0), (1.02, 30)])
def test_a_pause_repeats_one_pose_with_fresh_stamps(take, position_s, frame):
    sent = play(take, Stamps.AS_MOVED, np.arange(0, 1, 0.01), position_s, paused=True)
    assert {recorded for _, _, recorded in sent} == {frame}
    assert len(sent) >= 15
    assert stamps_of(sent) == pytest.approx([time_s for time_s, _, _ in sent])


def test_a_stalled_replay_neither_bursts_nor_skips(take):
    sent = play(take, Stamps.AS_MOVED, [0, 5, *np.arange(5.01, 7, 0.01)])
    assert [recorded for _, _, recorded in sent] == list(range(60))
    assert sum(time_s == 5 for time_s, _, _ in sent) <= 8


@pytest.mark.parametrize("name", ["..", "../x", "/x", "a\\b", ".x", "a\0", "a\nb", "é" * 81])
def test_no_name_leads_off_the_shelf(tmp_path, name):
    write_walk(tmp_path / "x", 2)
    (tmp_path / "shelf").mkdir()
    write_walk(tmp_path / "shelf" / "walk", 2)
    shelf = Shelf(tmp_path / "shelf")
    for use in (shelf.place_for, shelf.find, lambda name: shelf.rename("walk", name)):
        with pytest.raises(MocapError, match="cannot be a take's name"):
            use(name)


def test_the_shelf_lists_newest_first_and_never_overwrites(tmp_path):
    write_walk(tmp_path / "old", 31)
    (write_walk(tmp_path / "new", 31, first=90) / "metadata.yaml").unlink()
    (tmp_path / "notes").mkdir()
    shelf = Shelf(tmp_path)
    with pytest.raises(MocapError, match="already a take named 'old'"):
        shelf.rename("new", "old")
    shelf.rename("new", "Akt 2, Zoë")
    listed = [(each.path.name, each.about.duration_ns) for each in shelf.takes()]
    assert listed == [("Akt 2, Zoë", 10**9), ("old", 10**9)]
    with pytest.raises(MocapError, match="did you mean 'old'"):
        shelf.find("olde")
