from mocap_core.frames import NANOSECONDS, Continuity, Origin, Stamper, Step


def test_stamps_never_decrease_within_an_epoch():
    stamper = Stamper("suit")
    first, jittered, rewound = (stamper.next(int(s * NANOSECONDS)) for s in (10, 9.9, 2))
    assert (jittered.epoch, jittered.sequence, jittered.stamp_ns) == (
        first.epoch,
        1,
        first.stamp_ns,
    )
    assert rewound.epoch != first.epoch
    assert (rewound.sequence, rewound.stamp_ns) == (0, 2 * NANOSECONDS)


def test_continuity_tells_late_frames_from_rewinds_and_new_epochs():
    continuity = Continuity()
    frames = [(1, 10), (1, 10.1), (1, 10.1), (1, 10.05), (1, 3), (2, 3.1), (2, 3.2)]
    steps = [continuity.step("a", Origin("s", e, 0, int(t * NANOSECONDS))) for e, t in frames]
    assert steps == [
        *(Step.RESTART, Step.NEXT, Step.STALE, Step.STALE),
        *(Step.RESTART, Step.RESTART, Step.NEXT),
    ]
