"""Spectators of a `World` with no sockets between, so that a test controls time."""

import json

from harness.gateway import body_frame, dancers
from mocap_relay import protocol
from mocap_relay.client import Interest
from mocap_relay.client.mirror import Mirror
from mocap_relay.gateway.spectator import Spectator

START = 1_800_000_000.0


class Seat:
    """Decodes all that it is sent. While `reading` is false, it acknowledges nothing."""

    def __init__(self, world, now=START, seen=None, smooth=False, rank=0, **interest):
        self.world, self.now = world, now
        self.mirror = Mirror(smooth=smooth)
        self.mirror.begin(seen or {})
        self.reading = True
        self.state, self.frames, self.events, self.texts = [], [], [], []
        self.spectator = Spectator(self._receive, Interest(**interest), rank=rank)
        world.join(self.spectator, now, seen)

    def acknowledge(self, now):
        if self.reading and self.state:
            self.world.acknowledge(self.spectator, protocol.time_of(self.state[-1].payload), now)

    def count(self, name, since=0.0):
        """How many new poses of a performer came."""
        shown = (f for f in self.frames if name in f.names and f.time >= since)
        return sum(frame.fresh[frame.names.index(name)] for frame in shown)

    def _receive(self, packet):
        if packet.payload.startswith(b"{"):
            self.texts.append(json.loads(packet.payload))
            if event := self.mirror.on_text(self.texts[-1], self.now):
                self.events.append(event)
        else:
            self.state.append(packet)
            self.frames += self.mirror.on_state(packet.payload, self.now)


def perform(world, seats, seconds, count=1, start=START, rate=60, poses=None):
    """Plays `poses(time)`, or some dancers, and returns the time of the frame that is next."""
    frames = round(seconds * rate)
    for frame in range(frames):
        time = round(start + frame / rate, 4)
        world.scene.put_bodies(
            body_frame(time, poses(time) if poses else dancers(time, count)), time
        )
        for seat in seats:
            seat.now = time
        world.tick(time)
        for seat in seats if frame % max(rate // 10, 1) == 0 else ():
            seat.acknowledge(time)
    return start + frames / rate
