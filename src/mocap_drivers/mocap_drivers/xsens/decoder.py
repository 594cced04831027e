"""MVN's datagrams in, frames out."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from mocap_core import quat, rig
from mocap_core.arrays import Bools, Floats, unit
from mocap_core.frames import BodyFrame, Origin, Stamper, Step
from mocap_core.poses import Poses
from mocap_drivers.capture import Capture, NativeRig
from mocap_drivers.decoding.gloves import hand_frame
from mocap_drivers.decoding.sample_order import SampleOrder
from mocap_drivers.decoding.seats import Seats, numbered
from mocap_drivers.decoding.tracked_things import UNNAMED, Thing, TrackedThings
from mocap_drivers.udp import BadPacket, Datagram
from mocap_drivers.xsens import protocol, segments
from mocap_drivers.xsens.protocol import FINGER_SEGMENTS, MOST_PROPS, SEGMENTS


class _Body(NamedTuple):
    id: str
    name: str
    rows: Floats
    """As from `protocol.read_items`, without the props."""
    sound: Bools


@dataclass
class _Frame:
    """The characters that were sampled together."""

    origin: Origin
    sample: tuple[int, int]
    """Device time and counter."""
    bodies: list[_Body] = field(default_factory=list)
    things: list[Thing] = field(default_factory=list)


class Decoder:
    """One port's traffic. A second MVN that sends to it at once becomes the source `<source>-2`."""

    def __init__(self, source: str, native: bool = False) -> None:
        self._senders = Seats(lambda _, n: _Stream(numbered(source, n)), one_socket=True)
        self._native = native

    def decode(self, datagrams: Sequence[Datagram]) -> Capture:
        """Characters sampled together share a frame."""
        capture = Capture()
        heard: dict[_Stream, None] = {}
        for data, sender, arrival_ns in datagrams:
            try:
                if packet := protocol.parse(data):
                    stream = self._senders.take("", sender, arrival_ns)
                    heard[stream] = None
                    capture.lost += stream.read(packet, arrival_ns)
            except BadPacket as problem:
                capture.problems.append(problem)
        for stream in heard:
            for frame in stream.take_frames():
                if frame.bodies:
                    self._add_bodies(frame, capture)
                if frame.things:
                    objects = stream.things.frame(frame.origin, frame.things, frame.sample[0])
                    capture.objects.append(objects)
        return capture

    def _add_bodies(self, frame: _Frame, capture: Capture) -> None:
        ids, names, _, _ = zip(*frame.bodies, strict=True)
        rows = np.array([body.rows[:SEGMENTS] for body in frame.bodies])
        poses = segments.to_rig(rows[..., :3], unit(rows[..., 3:]))
        capture.bodies.append(BodyFrame(frame.origin, ids, names, poses))
        if gloved := [body for body in frame.bodies if len(body.rows) > SEGMENTS]:
            own = _own_joints(frame.origin, segments.GLOVED, gloved)
            measured = own.poses.confidences[:, segments.HANDS].min(axis=-1) > rig.LOST
            hands = quat.multiply(own.poses.rotations[:, segments.HANDS], segments.THUMB_TURNS)
            capture.hands.append(hand_frame(frame.origin, own.ids, hands, measured))
            if self._native:
                capture.native.append((segments.GLOVED, own))
        if self._native and (bare := [body for body in frame.bodies if len(body.rows) == SEGMENTS]):
            capture.native.append((segments.BODY, _own_joints(frame.origin, segments.BODY, bare)))


class _Stream:
    """What one MVN sends."""

    def __init__(self, source: str) -> None:
        self.things = TrackedThings()
        self._stamper = Stamper(source)
        self._parts = protocol.Reassembler()
        self._names: dict[int, str] = {}
        self._orders: dict[tuple[int, bool], SampleOrder] = defaultdict(SampleOrder)
        """By character and whether it is a body, since MVN may renumber them at any time."""
        self._frames: list[_Frame] = []
        self._in_last_frame: set[int] = set()

    def read(self, packet: protocol.Packet, arrival_ns: int) -> int:
        """Returns how many of this character's samples were lost before this one."""
        character = packet.character
        if packet.type == protocol.METADATA:  # Its counter and time code are always 0
            if name := protocol.character_name(packet.payload):
                self._names[character] = name
            return 0
        if not (payload := self._parts.add(packet)):
            return 0
        rows, sound = protocol.read_items(packet.type, payload)
        if 1 < len(rows) < SEGMENTS:
            raise BadPacket(f"{len(rows)} segments are neither a body nor a tracked object")
        order, time_ns = self._orders[character, len(rows) > 1], packet.time_ns
        step = order.step(time_ns, packet.sample, arrival_ns)
        if step is Step.STALE:
            return 0
        if step is Step.RESTART:
            self._restart(order)
        stamp_ns = order.clock.capture_ns(time_ns, arrival_ns)
        self._add(
            self._frame(character, (time_ns, packet.sample), stamp_ns), character, rows, sound
        )
        return order.missed

    def take_frames(self) -> list[_Frame]:
        """The next character starts a new frame, even if it belongs to the same sample."""
        frames, self._frames = self._frames, []
        return frames

    def _restart(self, leader: SampleOrder) -> None:
        """MVN has restarted, looped or sought, which it does for all its characters at once."""
        self._stamper.restart()
        self._in_last_frame.clear()
        for order in self._orders.values():
            if order is not leader:
                order.reset()

    def _frame(self, character: int, sample: tuple[int, int], stamp_ns: int) -> _Frame:
        frames, present = self._frames, self._in_last_frame
        if not (frames and present and frames[-1].sample == sample) or character in present:
            frames.append(_Frame(self._stamper.next(stamp_ns), sample))
            present.clear()
        present.add(character)
        return frames[-1]

    def _add(self, frame: _Frame, character: int, rows: Floats, sound: Bools) -> None:
        id, name = str(character), self._names.get(character)
        if len(rows) == 1:
            frame.things.append(_thing(id, name or UNNAMED, rows[0]))
            return
        # Counted from the items, since the old header has no counts.
        hands, props = divmod(len(rows) - SEGMENTS, FINGER_SEGMENTS)
        if hands > 1 or props > MOST_PROPS:  # An unknown layout, of which the body is still good
            rows, sound = rows[:SEGMENTS], sound[:SEGMENTS]
        elif props:
            held = slice(SEGMENTS, SEGMENTS + props)
            frame.things += [
                _thing(f"{id}/prop{number + 1}", UNNAMED, rows[held][number])
                for number in np.flatnonzero(sound[held])
            ]
            rows, sound = np.delete(rows, held, axis=0), np.delete(sound, held)
        name = name or f"{self._stamper.source} {character + 1}"
        frame.bodies.append(_Body(id, name, rows, sound))


def _thing(id: str, kind: str, row: Floats) -> Thing:
    return Thing(id, kind, row[:3], unit(row[3:]))


def _own_joints(origin: Origin, native: NativeRig, bodies: list[_Body]) -> BodyFrame:
    ids, names, each, sound = zip(*bodies, strict=True)
    rows = np.array(each)
    poses = Poses(rows[..., :3], unit(rows[..., 3:]), np.where(sound, rig.MEASURED, rig.LOST))
    return BodyFrame(origin, ids, names, poses, rig=native.name)
