"""The relay's feed and an edge's copy of it, over a link that loses messages."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from harness.gateway import ball_frame, body_frame, dancers, event
from harness.seats import START, Seat
from mocap_relay.gateway.world import World
from mocap_relay.link.edge import Follower
from mocap_relay.link.feed import Feed
from mocap_relay.protocol import Malformed
from mocap_relay.upstream import OwnBody


class Network:
    """One relay and two edges, whose clocks are `skew` seconds ahead."""

    def __init__(self, loss=0.0, skew=0.0):
        self.loss, self.skew, self.random = loss, skew, np.random.default_rng(5)
        self.down, self.asked, self.up, self.step = [], [], [], 0
        self.names = None
        self.restart_relay()
        self.edges = [World("w"), World("w")]
        self.followers = [Follower(edge, self.asked.append, self.up.append) for edge in self.edges]
        self.seats = [Seat(edge, START + skew) for edge in self.edges]

    def restart_relay(self):
        self.relay = World("w")
        self.feed = Feed(self.relay, self.down.append, START)
        self.direct = Seat(self.relay)

    def run(self, steps, events=True):
        for _ in range(steps):
            self.step += 1
            now = round(START + self.step / 60, 4)
            self.relay.scene.put_bodies(
                body_frame(now, dancers(now, 3), self.names, epoch=self.step // 100), now
            )
            self.relay.scene.put_objects(ball_frame(now, [1, 2, self.step / 100]), now)
            if events and self.step % 5 == 0:
                self.relay.add_event(event(self.step // 5, n=self.step // 5), now)
            self.relay.tick(now)
            self.direct.acknowledge(now)
            while self.asked:
                self.feed.on_resync(self.asked.pop(), now)
            for follower, edge, seat in zip(self.followers, self.edges, self.seats, strict=True):
                for message in self.down:
                    if self.random.random() >= self.loss:
                        follower.on_down(message, now + self.skew)
                if self.step % 30 == 1:
                    follower.check(now + self.skew)
                edge.tidy(now + self.skew)
                edge.tick(now + self.skew)
                seat.acknowledge(now + self.skew)
            self.down.clear()
        return now


@pytest.mark.parametrize("skew", [0, 500, -500])
def test_an_edge_shows_exactly_what_the_relay_does(skew):
    network = Network(skew=skew)
    network.relay.set_fact("score/basketball", {"points": [2]})
    now = network.run(250)
    for seat in network.seats:
        assert seat.mirror.facts == network.direct.mirror.facts
        assert seat.frames[-1].time == pytest.approx(now + skew, abs=0.002)
        for ours, theirs in zip(seat.frames[-200:], network.direct.frames[-200:], strict=True):
            assert_allclose(ours.poses.positions, theirs.poses.positions, atol=1e-5)
            assert_allclose(ours.objects[0].position, theirs.objects[0].position, atol=1e-5)
        assert sum(bool(packet.payload[10] & 0x02) for packet in seat.state[-200:]) == 2

    sent = []
    network.relay.on_own_body = lambda name, body: sent.append((name, body.time))
    network.edges[0].on_own_body("Zoë", OwnBody(True, now + skew - 0.05, dancers(now)[0]))
    network.feed.on_up(network.up.pop(), now)
    assert sent == [("Zoë", pytest.approx(now - 0.05, abs=0.002))]


def test_lost_messages_cost_some_frames_but_no_event_and_no_wrong_pose():
    network = Network(loss=0.05)
    network.run(600)
    network.loss = 0
    network.run(60, events=False)
    for seat in network.seats:
        assert [each.details["n"] for each in seat.events] == list(range(1, 121))
        assert seat.count("dancer 0") > 200
        for frame in seat.frames:
            assert frame.names == ("dancer 0", "dancer 1", "dancer 2")
            assert_allclose(frame.poses.positions, dancers(frame.times[0], 3).positions, atol=0.01)


def test_a_rename_leaves_no_ghost_on_an_edge():
    network = Network()
    network.run(30)
    network.names = ["Zoë", "dancer 1", "dancer 2"]
    network.run(2)
    assert network.seats[0].frames[-1].names == tuple(network.names)


def test_edges_follow_a_relay_that_restarts():
    network = Network()
    network.run(60)
    network.restart_relay()
    now = network.run(60)
    for seat in network.seats:
        assert seat.frames[-1].time == pytest.approx(now, abs=0.002)
        assert [each.details["n"] for each in seat.events] == list(range(1, 25))


def test_damaged_link_messages_are_refused():
    network = Network()
    now = network.run(10)
    for handle in (network.followers[0].on_down, network.feed.on_resync, network.feed.on_up):
        for data in (b"", b"\xff" * 40, b"[]"):
            with pytest.raises(Malformed):
                handle(data, now)
    assert network.run(10) == pytest.approx(network.seats[0].frames[-1].time, abs=0.002)
