"""What each spectator is sent, with time under the test's control."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from harness.gateway import ball_frame, body_frame, dancers
from harness.seats import START, Seat, perform
from mocap_core import rig
from mocap_core.poses import Poses
from mocap_relay.client import Interest, View
from mocap_relay.gateway.scene import MAX_OCCUPANTS
from mocap_relay.gateway.world import World


@pytest.fixture
def stage():
    return World("w")


def assert_true_to_life(seat, count, joints=slice(None)):
    """Every pose that the seat was ever shown is the dancer's at its capture time."""
    assert seat.frames
    for frame in seat.frames:
        for row in np.flatnonzero(frame.fresh):
            truth = dancers(frame.times[row], count).positions[int(frame.names[row].split()[1])]
            assert_allclose(frame.poses.positions[row, joints], truth[joints], atol=0.01)


def standing_at(*places):
    def poses(time):
        dancing = dancers(time, len(places))
        dancing.positions[...] += np.array(places)[:, None] - dancing.positions[:, :1]
        return dancing

    return poses


def test_a_late_joiner_gets_the_present_at_once_and_then_the_same_bytes(stage):
    early = Seat(stage)
    now = perform(stage, [early], 1, count=3)
    late = Seat(stage, now)
    assert_allclose(late.frames[0].poses.positions, early.frames[-1].poses.positions)
    assert late.mirror.facts["rig"]["joints"] == list(rig.JOINTS)
    perform(stage, [early, late], 0.5, count=3, start=now)
    assert all(a is b for a, b in zip(early.state[-30:], late.state[1:], strict=True))
    assert_true_to_life(late, 3)


@pytest.mark.parametrize(
    ("source", "asked", "expected"), [(240, None, 60), (60, 20, 20), (90, 25, 25), (30, 50, 30)]
)
def test_rates_thin_frames_out(stage, source, asked, expected):
    seat = Seat(stage, rate=asked)
    perform(stage, [seat], 3, rate=source)
    assert seat.count("dancer 0", since=START + 1) == pytest.approx(2 * expected, abs=1)
    assert_true_to_life(seat, 1)


def test_a_jittery_source_at_the_gateways_rate_loses_nothing(stage):
    seat, random = Seat(stage), np.random.default_rng(0)
    for frame in range(300):
        now = perform(stage, [seat], 1 / 60, start=START + frame / 60 + random.uniform(0, 0.014))
    assert seat.count("dancer 0") == 300
    assert now > START + 4.9


def test_after_a_hiccup_only_the_last_tenth_of_a_second_is_sent(stage):
    seat = Seat(stage)
    now = perform(stage, [seat], 1 / 60)
    for time in now + np.arange(20) / 60:
        stage.scene.put_bodies(body_frame(time, dancers(time)), time)
    stage.tick(time)
    assert len(seat.state) == 2
    assert seat.count("dancer 0", since=now - 0.001) in (6, 7)
    assert seat.frames[-1].time == pytest.approx(time, abs=1e-3)


def test_the_rate_falls_with_distance_and_out_of_view(stage):
    seat = Seat(stage, view=View((0, 0, 1), (1, 0, 0)))
    places = standing_at((5, 0, 1), (30, 0, 1), (-5, 0, 1), (-1, 0, 1))
    perform(stage, [seat], 3, poses=places)
    rates = [seat.count(f"dancer {n}", since=START + 1) / 2 for n in range(4)]
    assert rates == pytest.approx([60, 20, 15, 60], abs=1)


def test_chosen_performers_come_with_the_objects(stage):
    seat = Seat(stage, performers=frozenset(["dancer 1"]))
    stage.scene.put_objects(ball_frame(START, [1, 2, 3]), START)
    perform(stage, [seat], 0.5, count=3)
    assert seat.frames[-1].names == ("dancer 1",)
    assert [(thing.kind, thing.size) for thing in seat.frames[-1].objects] == [("basketball", 0.24)]


def test_a_joint_mask_keeps_the_chain_and_saves_bytes(stage):
    whole, masked = Seat(stage), Seat(stage, joints=frozenset(["left_hand"]))
    now = perform(stage, [whole, masked], 1, count=10)
    chain = [0, 1, 2, 3, 6, 7, 8, 9]
    assert np.flatnonzero(masked.frames[-1].poses.confidences[0]).tolist() == chain
    assert_true_to_life(masked, 10, chain)
    assert len(masked.state[-1].payload) < 0.55 * len(whole.state[-1].payload)

    masked.frames.clear()
    stage.change_interest(masked.spectator, Interest(), now)
    perform(stage, [whole, masked], 0.2, count=10, start=now)
    assert_true_to_life(masked, 10)


def test_a_budget_lowers_every_rate_smoothly_and_is_kept(stage):
    seat = Seat(stage, budget=12_000)
    now = perform(stage, [seat], 4, count=20)
    seat.state.clear()
    perform(stage, [seat], 4, count=20, start=now)
    assert 9_000 < sum(len(packet.framed) for packet in seat.state) / 4 <= 12_000
    for row in range(20):
        gaps = np.diff([f.times[row] for f in seat.frames if f.fresh[row] and f.time > now])
        assert gaps.max() < 2 * np.median(gaps) < 0.25
    assert_true_to_life(seat, 20)


@pytest.mark.parametrize(("budget", "count"), [(500, 30), (4000, 100)])
def test_a_crowd_takes_turns_within_a_tight_budget(stage, budget, count):
    seat = Seat(stage, budget=budget)
    perform(stage, [seat], 20, count=count, rate=20)
    assert 0.6 * budget < sum(len(packet.framed) for packet in seat.state) / 20 < 1.06 * budget
    assert np.diff([frame.time for frame in seat.frames]).max() < 1
    assert len(seat.frames[-1].names) == count
    turns = [seat.count(f"dancer {number}") for number in range(count)]
    assert min(turns) >= 0.7 * max(turns) - 1


def test_a_stall_does_not_renew_a_budget(stage):
    seat, now = Seat(stage, budget=4000), START
    for step in range(40):
        seat.reading = step % 3 == 0
        now = perform(stage, [seat], 0.3, count=30, start=now, rate=20)
    assert sum(len(packet.framed) for packet in seat.state) < 4000 * 13


def test_performers_who_are_no_longer_chosen_leave_and_can_come_back(stage):
    seat = Seat(stage)
    now = perform(stage, [seat], 0.2, count=3)
    for chosen, shown in ((frozenset(["dancer 1"]), 1), (None, 3)):
        stage.change_interest(seat.spectator, Interest(performers=chosen), now)
        now = perform(stage, [seat], 0.2, count=3, start=now)
        assert len(seat.frames[-1].names) == shown
    assert_true_to_life(seat, 3)


def test_a_moving_camera_does_not_renew_its_budget(stage):
    seat, now = Seat(stage, budget=5_000), START
    for step in range(50):
        stage.change_interest(
            seat.spectator, Interest(budget=5_000, view=View((step / 50, 0, 0), (0, 1, 0))), now
        )
        now = perform(stage, [seat], 0.2, count=10, start=now)
    assert sum(len(packet.framed) for packet in seat.state) <= 5_000 * 10.5


def test_two_sources_at_30_hz_fit_4_kb_a_second(stage):
    seat = Seat(stage, budget=4000)
    for step in range(600):
        now = START + step / 60
        stage.scene.put_bodies(body_frame(now, dancers(now), ["ab"[step % 2]], "ab"[step % 2]), now)
        stage.tick(now)
        seat.acknowledge(now)
    assert (seat.count("a"), seat.count("b")) == (300, 300)


def test_dead_reckoning_skips_only_what_the_client_predicts_within_the_tolerance(stage):
    def strolling(time):
        poses = dancers(START + 0.05 * (time - START))
        poses.positions[..., 1] += 0.5 * (time - START)
        return poses

    seat = Seat(stage, tolerance=0.01)
    perform(stage, [seat], 4, poses=strolling)
    assert len(seat.frames) < 80
    times = np.array([frame.time for frame in seat.frames])
    for time in START + np.arange(10, 240) / 60:
        last = np.searchsorted(times, time + 0.001) - 1
        a, b = (seat.frames[index].poses.positions for index in (last - 1, last))
        guess = b + (b - a) * min(time - times[last], 0.1) / (times[last] - times[last - 1])
        assert np.linalg.norm(guess - strolling(time).positions, axis=-1).max() < 0.01 + 0.008


def test_a_still_performer_costs_a_heartbeat_and_a_nod_is_sent_at_once(stage):
    seat = Seat(stage, tolerance=0.005)
    now = perform(stage, [seat], 2, poses=lambda _: Poses.t_pose(1))
    assert len(seat.frames) == 5
    nodding = Poses.t_pose(1)
    nodding.rotation("head")[0] = [0, np.sin(0.05), 0, np.cos(0.05)]
    perform(stage, [seat], 0.2, start=now - 0.008, poses=lambda _: nodding)
    assert seat.frames[5].time == pytest.approx(now - 0.008, abs=1e-3)


def test_a_last_pose_that_the_rate_passed_over_still_arrives(stage):
    seat = Seat(stage, rate=10)
    now = perform(stage, [seat], 1.05)
    seat.acknowledge(now)
    stage.tick(now + 0.7)
    assert seat.frames[-1].time == pytest.approx(now - 1 / 60, abs=1e-3)


def test_a_stalled_spectator_is_skipped_and_resumes_from_the_present(stage):
    seats = stalled, other = Seat(stage), Seat(stage)
    stopped = perform(stage, seats, 1, count=2)
    stalled.reading = False
    resumed = perform(stage, seats, 8, count=2, start=stopped)
    assert 0 < stalled.count("dancer 0", since=stopped) <= 0.4 * 60
    assert other.count("dancer 0") == 9 * 60

    stalled.reading, stale = True, len(stalled.frames)
    stalled.acknowledge(resumed)
    assert stalled.frames[stale].time == pytest.approx(resumed - 1 / 60, abs=1e-3)
    perform(stage, seats, 1, count=2, start=resumed)
    assert stalled.count("dancer 0", since=resumed - 0.001) == 60
    assert_true_to_life(stalled, 2)


def test_a_long_line_is_not_taken_for_a_stall(stage):
    seat, now = Seat(stage), START
    seat.reading = False
    for step in range(300):
        now = perform(stage, [seat], 1 / 60, start=now)
        sent = (int.from_bytes(packet.payload[1:7], "little") for packet in seat.state)
        arrived = [ticks for ticks in sent if ticks / 1e4 < now - 0.6]
        if arrived and step % 6 == 0:
            stage.acknowledge(seat.spectator, arrived[-1], now)
    assert seat.count("dancer 0", since=START + 2.001) == 179


def test_performers_leave_by_silence_and_their_slots_are_reused_cleanly(stage):
    seat = Seat(stage)
    now = perform(stage, [seat], 0.5, count=2) + 1.1
    seat.acknowledge(now)
    stage.tidy(now)
    small = Poses.from_rotations(np.ones((1, 3)), Poses.t_pose(1).rotations, rig.REST_OFFSETS / 2)
    stage.scene.put_bodies(body_frame(now, small, ["Zoë"], source="other"), now)
    stage.tick(now)
    assert seat.texts[-1]["removed"] == [0, 1]
    assert seat.frames[-1].names == ("Zoë",)
    assert_allclose(seat.frames[-1].poses.positions, small.positions, atol=0.003)


def test_a_crowd_beyond_the_limit_is_cut_off_with_a_warning(stage, caplog):
    seat = Seat(stage)
    perform(stage, [seat], 2 / 60, poses=lambda _: Poses.t_pose(MAX_OCCUPANTS + 5))
    assert len(seat.frames[-1].names) == MAX_OCCUPANTS
    assert caplog.text.count("at most") == 1


def test_a_looping_bag_from_last_year_plays_in_the_present(stage):
    seat = Seat(stage)
    for step in range(240):
        now, stamp = START + step / 60, START - 3e7 + step % 80 / 60
        stage.scene.put_bodies(body_frame(stamp, dancers(stamp)), now)
        stage.tick(now)
        seat.acknowledge(now)
        assert seat.frames[-1].time == pytest.approx(now, abs=0.002)
    assert [n for n, packet in enumerate(seat.state) if packet.payload[10] & 0x02] == [0, 80, 160]


@pytest.mark.parametrize("seed", range(6))
def test_whatever_spectators_do_they_are_never_shown_a_wrong_pose(stage, seed):
    random, now, seats = np.random.default_rng(seed), START, []
    interests = [
        *(Interest(), Interest(rate=0.7), Interest(rate=12), Interest(tolerance=0.05)),
        *(Interest(budget=1500), Interest(performers=frozenset(["dancer 2"]))),
    ]
    for _ in range(60):
        if len(seats) < 5:
            seats.append(Seat(stage, now, **vars(interests[random.integers(len(interests))])))
        seat = seats[random.integers(len(seats))]
        seat.reading = random.random() < 0.7
        stage.change_interest(seat.spectator, interests[random.integers(len(interests))], now)
        now = perform(stage, seats, random.uniform(0.02, 0.4), int(random.integers(1, 5)), now)
        stage.tidy(now)
    for seat in seats:
        assert_true_to_life(seat, 4)
