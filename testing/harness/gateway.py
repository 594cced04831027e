"""A real gateway on a loopback port, with no ROS, for testing clients."""

import asyncio
import contextlib
import threading
import time

import numpy as np

from harness.needs import free_port
from mocap_core import kinematics, quat, rig
from mocap_core.frames import (
    AUDIENCE,
    NANOSECONDS,
    BodyFrame,
    FaceFrame,
    HandFrame,
    ObjectFrame,
    Origin,
)
from mocap_core.poses import Poses
from mocap_relay import clock, tokens
from mocap_relay.gateway.server import Gateway
from mocap_relay.office.house import Outlets
from mocap_relay.settings import GatewaySettings


def dancers(time, count=1):
    """Asymmetric, smooth poses as a closed form of time, standing 2 m apart along y."""
    joint, body = np.arange(rig.COUNT)[:, None], np.arange(count)[:, None, None]
    phase = 1.7 * joint + 2.3 * np.arange(3) + body
    local = quat.from_rotvec(0.3 * np.sin((1.5 + joint % 4) * (time % 3600) + phase))
    root = np.stack(
        [np.full(count, np.sin(time % 3600)), 2.0 * np.arange(count), np.full(count, 0.95)], -1
    )
    return Poses.from_rotations(root, kinematics.to_world(local))


def body_frame(time, poses, names=None, source="troupe", epoch=1):
    names = tuple(names or (f"dancer {index}" for index in range(len(poses))))
    ids = tuple(map(str, range(len(poses))))
    return BodyFrame(Origin(source, epoch, 0, round(time * NANOSECONDS)), ids, names, poses)


def ball_frame(time, position):
    origin = Origin("game", 1, 0, round(time * NANOSECONDS))
    arrays = np.array([0.24]), np.array([position], float), quat.identity(1), np.zeros((1, 3))
    return ObjectFrame(origin, ("ball",), ("basketball",), *arrays)


def event(sequence, kind="cue", stream="test#1", performer="", **details):
    message = {"stream": stream, "sequence": sequence, "time": clock.now(), "kind": kind}
    return {**message, "performer": performer, "details": details}


class LiveGateway:
    """Runs on its own thread while its `with` lasts. Keywords are `GatewaySettings`.

    `own_bodies` collects (world, name, body) for what performers send up. `link` is
    `feeding_edges` or `following_relay`, to put it on NATS. `prop_requests`, `prop_moves` and
    `voices` collect what the relay would publish.
    """

    def __init__(self, worlds=("mocap",), link=None, venue=None, **settings):
        self.settings = GatewaySettings(**{"port": free_port(), **settings})
        self.url = self.settings.url
        self.own_bodies = []
        self._worlds, self._link = worlds, link
        self._venues = dict.fromkeys(worlds, venue) if venue else None
        self.prop_requests, self.prop_moves, self.voices = [], [], []
        self._sequence = 0
        self._tasks = []

    def __enter__(self):
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        try:
            self._await(self._start())
        except BaseException:
            self._stop_loop()
            raise
        return self

    def __exit__(self, *_):
        self.stop_dancing()
        self._await(self._stack.aclose())
        self._stop_loop()

    def call(self, function, *arguments):
        """Runs a function on the gateway's thread, and returns its result."""

        async def call():
            return function(*arguments)

        return self._await(call())

    def put(self, frame, world="mocap"):
        self.call(self._put, frame, world)

    def dance(self, count=1, rate=60, names=None, world="mocap", ball=False):
        """Keeps `dancers(capture time, count)` on stage, and perhaps a ball over the first."""

        async def keep_dancing():
            while True:
                now = round(clock.now(), 4)
                poses = dancers(now, count)
                self._put(body_frame(now, poses, names), world)
                if ball:
                    self._put(ball_frame(now, poses.position("head")[0] + [0, 0, 0.5]), world)
                await asyncio.sleep(1 / rate)

        self._tasks.append(self.call(asyncio.ensure_future, keep_dancing()))

    def embody_audience(self, world="mocap"):
        """Puts the audience's heads and hands on stage, with no body node to fill in the rest."""

        async def keep_showing():
            while True:
                if sample := self.gateway.offices[world].house.crowd.sample(now := clock.now()):
                    origin = Origin(AUDIENCE, 1, 0, round(now * NANOSECONDS))
                    self._put(BodyFrame(origin, *sample), world)
                await asyncio.sleep(1 / 30)

        self._tasks.append(self.call(asyncio.ensure_future, keep_showing()))

    def stop_dancing(self):
        while self._tasks:
            self.call(self._tasks.pop().cancel)

    def raise_event(self, kind="cue", world="mocap", **details):
        self._sequence += 1
        message = event(self._sequence, kind, **details)
        self.call(self.gateway.worlds[world].add_event, message, clock.now())

    def set_fact(self, key, value, world="mocap"):
        self.call(self.gateway.worlds[world].set_fact, key, value)

    def drop_connections(self):
        """Cuts every client off without a word, as a failing network does."""
        self.call(lambda: [each._transport.abort() for each in self.gateway._connections])

    def token(self, role="spectator", name="", world="", seconds=3600):
        grant = tokens.Grant(tokens.Role(role), name, world, time.time() + seconds)
        return tokens.sign(grant, tokens.read_secret(self.settings.secret_file))

    async def _start(self):
        if self.settings.secret_file:
            tokens.read_secret(self.settings.secret_file, create=True)
        self._stack = contextlib.AsyncExitStack()
        gateway = Gateway(self.settings, self._worlds, venues=self._venues)
        self.gateway = await self._stack.enter_async_context(gateway)
        for name, world in self.gateway.worlds.items():
            world.on_own_body = lambda *sent, name=name: self.own_bodies.append((name, *sent))
            gateway.offices[name].house.outlets = Outlets(
                voice=self.voices.append,
                prop_request=self.prop_requests.append,
                prop_move=lambda *move: self.prop_moves.append(move),
            )
        if self._link:
            await self._stack.enter_async_context(self._link(self.gateway))

    def _put(self, frame, world):
        place = self.gateway.worlds[world]
        puts = {BodyFrame: place.scene.put_bodies, ObjectFrame: place.scene.put_objects}
        puts |= {HandFrame: place.put_hands, FaceFrame: place.put_faces}
        puts[type(frame)](frame, clock.now())
        self.gateway.pacers[world].poke()

    def _await(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result(30)

    def _stop_loop(self):
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()
