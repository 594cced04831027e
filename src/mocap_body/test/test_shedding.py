"""A backlog is thinned to what can be solved in time."""

import pytest

from mocap_body.shedding import Shedder
from mocap_core.frames import BodyFrame, Origin
from mocap_core.poses import Poses


def frames(source, count, parts=1):
    origins = (Origin(source, 0, n, n, part, parts) for n in range(count) for part in range(parts))
    return [BodyFrame(origin, ("a",), ("",), Poses.lost(1)) for origin in origins]


@pytest.mark.parametrize(("budget_s", "frame_s"), [(0.2, 0.005), (0, 1)])
def test_nothing_is_skipped_within_the_budget_or_without_one(budget_s, frame_s):
    shedder, waiting = Shedder(budget_s), frames("one", 30)
    shedder.took(10 * frame_s, 10)
    assert shedder.thin(waiting) == waiting


def test_every_source_keeps_its_newest_frame_whole():
    shedder = Shedder(0.2)
    shedder.took(0.25, 10)
    kept = shedder.thin(frames("crowd", 9, parts=2) + frames("slow", 2))
    assert [(f.origin.source, f.origin.sequence, f.origin.part) for f in kept] == [
        *(("crowd", n, part) for n in (2, 5, 8) for part in (0, 1)),
        ("slow", 1, 0),
    ]
    assert shedder.skipped == 13
