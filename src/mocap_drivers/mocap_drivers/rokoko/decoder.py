"""Rokoko Studio's datagrams in, frames out."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from mocap_core import quat, rig
from mocap_core.arrays import Bools, Floats, Z
from mocap_core.frames import NANOSECONDS, BodyFrame, FaceFrame, Origin, Stamper, Step
from mocap_core.poses import Poses
from mocap_drivers.capture import Capture
from mocap_drivers.decoding import sparse_bodies
from mocap_drivers.decoding.gloves import hand_frame
from mocap_drivers.decoding.sample_order import SampleOrder
from mocap_drivers.decoding.seats import Seats, numbered
from mocap_drivers.decoding.sparse_bodies import SPINE, UPPER_CHEST
from mocap_drivers.decoding.tracked_things import Thing, TrackedThings
from mocap_drivers.rokoko import joints, protocol
from mocap_drivers.rokoko.protocol import Scene, section
from mocap_drivers.rokoko.shapes import FULL, SHAPES
from mocap_drivers.udp import BadPacket, Datagram


class Decoder:
    """One port's traffic. A second Studio that sends to it at once is the source `<source>-2`."""

    def __init__(self, source: str, native: bool = False) -> None:
        self._senders = Seats(lambda _, n: _Stream(numbered(source, n), native), one_socket=True)

    def decode(self, datagrams: Sequence[Datagram]) -> Capture:
        capture = Capture()
        for data, sender, arrival_ns in datagrams:
            try:
                scene = protocol.parse(data)
                self._senders.take("", sender, arrival_ns).read(scene, data, arrival_ns, capture)
            except BadPacket as problem:
                capture.problems.append(problem)
        return capture


class _Stream:
    """What one Studio sends."""

    def __init__(self, source: str, native: bool) -> None:
        self._stamper, self._order, self._things = Stamper(source), SampleOrder(), TrackedThings()
        self._native = native
        self._last: tuple[float | None, bytes] = None, b""

    def read(self, scene: Scene, data: bytes, arrival_ns: int, capture: Capture) -> None:
        (last_seconds, last_data), self._last = self._last, (scene.seconds, data)
        # A time that stays while the scene moves is too coarse to use, as a float's is after days.
        if scene.seconds is None or (scene.seconds == last_seconds and data != last_data):
            self._order.reset()
            time_ns = stamp_ns = arrival_ns
        else:
            time_ns = round(scene.seconds * NANOSECONDS)
            step = self._order.step(time_ns, time_ns, arrival_ns)
            if step is Step.STALE:
                return
            if step is Step.RESTART:
                self._stamper.restart()
            capture.lost += self._order.missed
            stamp_ns = self._order.clock.capture_ns(time_ns, arrival_ns)
        origin = self._stamper.next(stamp_ns)
        self._add_actors(scene, origin, capture)
        _add_faces(scene, origin, capture)
        if things := _things(scene):
            capture.objects.append(self._things.frame(origin, things, time_ns))

    def _add_actors(self, scene: Scene, origin: Origin, capture: Capture) -> None:
        own: dict[str, Poses] = {}
        bodies: dict[str, Poses] = {}
        hands: dict[str, tuple[Floats, Bools]] = {}
        for name, actor in scene.actors.items():
            meta, body = section(actor, "meta"), section(actor, "body")
            has_body, gloves = meta.get("hasBody", bool(body)), _gloves(meta)
            if not (has_body or any(gloves)):
                continue
            sent = own[name] = protocol.read_poses([body.get(joint) for joint in joints.NAMES])
            rotations = quat.multiply(sent.rotations, joints.UNREST)
            if any(gloves):
                measured = sent.confidences[joints.HANDS].min(axis=-1) > rig.LOST
                hands[name] = rotations[joints.HANDS], measured & gloves
            if has_body and sent.confidences[0]:
                bodies[name] = _body(Poses(sent.positions, rotations, sent.confidences))
            elif has_body:
                capture.problems.append(BadPacket(f"actor {name!r} has no usable hip"))
        if bodies:
            capture.bodies.append(_frame(origin, bodies, rig.NAME))
        if hands:
            world, worn = (np.array(part) for part in zip(*hands.values(), strict=True))
            capture.hands.append(hand_frame(origin, tuple(hands), world, worn))
        if own and self._native:
            capture.native.append((joints.NATIVE, _frame(origin, own, joints.NATIVE.name)))


def _frame(origin: Origin, named: dict[str, Poses], rig_name: str) -> BodyFrame:
    names = tuple(named)
    return BodyFrame(origin, names, names, Poses.stack(list(named.values())), rig=rig_name)


def _gloves(meta: dict[str, Any]) -> list[bool]:
    return [bool(meta.get(key, meta.get("hasGloves"))) for key in ("hasLeftGlove", "hasRightGlove")]


def _body(own: Poses) -> Poses:
    pose = own[joints.BODY]
    known = joints.HAS_JOINT & (pose.confidences > rig.LOST)
    if known[SPINE] and known[UPPER_CHEST]:
        # Studio's own spine, which is straight at rest, has more joints than it streams.
        sparse_bodies.aim(pose, SPINE, UPPER_CHEST, Z)
    sparse_bodies.fill_in(pose, known)
    return pose


def _add_faces(scene: Scene, origin: Origin, capture: Capture) -> None:
    faces = {
        name: [_weight(face.get(shape)) for shape in SHAPES]
        for name, actor in scene.actors.items()
        if (face := section(actor, "face")) and section(actor, "meta").get("hasFace", True)
    }
    if faces:
        capture.faces.append(FaceFrame(origin, tuple(faces), SHAPES, np.array([*faces.values()])))


def _weight(value: Any) -> float:
    return min(value / FULL, 1.0) if isinstance(value, float) and value > 0 else 0.0


def _things(scene: Scene) -> list[Thing]:
    if not scene.props:
        return []
    poses = protocol.read_poses(list(scene.props.values()))
    return [
        Thing(name, name, poses.positions[row], poses.rotations[row])
        for row, name in enumerate(scene.props)
        if poses.confidences[row]
    ]
