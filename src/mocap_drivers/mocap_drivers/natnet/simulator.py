"""Recordings as the packets of a Motive that plays them."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from mocap_core import kinematics, quat, rig
from mocap_core.arrays import Floats, Z
from mocap_core.errors import MocapError
from mocap_core.motion import Motion
from mocap_core.poses import Poses
from mocap_core.settings import setting
from mocap_drivers import simulated_fingers
from mocap_drivers.decoding import gloves
from mocap_drivers.decoding.sparse_bodies import CHEST, SPINE, without_chest
from mocap_drivers.natnet import encoding, protocol
from mocap_drivers.natnet.bone_names import CONVENTIONS, FINGER_BONES
from mocap_drivers.natnet.definitions import Definitions, RigidBody, SkeletonDefinition
from mocap_drivers.natnet.protocol import Frame, Message, Records, ServerInfo, Version
from mocap_drivers.natnet.settings import BONE_SPACES, UP_AXES
from mocap_drivers.simulation import SimSettings, timeline
from mocap_drivers.udp import BadPacket

VERSIONS = ("3.0", "3.1", "4.0", "4.1", "4.2", "4.3")
CLOCK_HZ = 10_000_000
CLIENT_TIMEOUT_S = 5.0
MOST_CLIENTS = 64

_JOINTS = [joint for joint in range(rig.COUNT) if joint != CHEST]
_MARKERS = np.array([(0.05, 0, 0), (0, 0.04, 0), (-0.03, -0.03, 0.02)])


@dataclass(frozen=True, kw_only=True)
class MotiveSettings(SimSettings):
    rate: float = setting(120.0, "Frames a second", low=1, high=360)
    version: str = setting("4.1", "Of NatNet", choices=VERSIONS)
    up: str = setting("y", "Up Axis", choices=UP_AXES)
    bones: str = setting("local", "Skeleton Coordinates", choices=BONE_SPACES)
    names: str = setting("motive", "Bone Naming Convention", choices=list(CONVENTIONS))
    fingers: bool = setting(False, "Add fingers, which curl in turn")
    props: bool = setting(False, "Add a rigid body in each performer's right hand")


class Motive:
    """The server without its socket. With a `group`, frames are to be sent there."""

    def __init__(
        self,
        motions: Sequence[Motion],
        settings: MotiveSettings,
        group: tuple[str, int] | None = None,
    ) -> None:
        if settings.fingers and settings.names not in FINGER_BONES:
            raise MocapError(f"--fingers needs --names {' or '.join(FINGER_BONES)}")
        self._motions, self._settings, self._axes = motions, settings, protocol.AXES[settings.up]
        major, minor = settings.version.split(".")
        self._version: Version = int(major), int(minor)
        self._names, self._parents = _skeleton(settings)
        info = ServerInfo("mocap sim", self._version, CLOCK_HZ, group)
        self._answers: dict[int, bytes] = {
            Message.CONNECT: encoding.encode_server_info(info),
            Message.REQUEST_DEFINITIONS: encoding.encode_definitions(self._assets(), self._version),
        }
        self._clients: dict[Hashable, float] = {}

    def answer(self, data: bytes, sender: Hashable, now_s: float) -> bytes | None:
        try:
            message, _ = protocol.unpack(data)
        except BadPacket:
            return None
        joins = message == Message.CONNECT and len(self.clients(now_s)) < MOST_CLIENTS
        if message == Message.DISCONNECT:
            self._clients.pop(sender, None)
        elif joins or sender in self._clients:
            self._clients[sender] = now_s
        if message in (Message.KEEP_ALIVE, Message.DISCONNECT):
            return None
        return self._answers.get(message, protocol.pack(Message.UNRECOGNISED))

    def clients(self, now_s: float) -> list[Hashable]:
        """Those who have connected, and have kept in touch."""
        clients = self._clients.items()
        self._clients = {who: at_s for who, at_s in clients if now_s - at_s < CLIENT_TIMEOUT_S}
        return list(self._clients)

    def frames(self) -> Iterator[tuple[float, bytes]]:
        """Yields the seconds from the start at which to send, and the frame."""
        settings, axes = self._settings, self._axes
        numbers = np.arange(1, len(self._motions) + 1)
        bone_ids = numbers[:, None] << protocol.BONE_BITS | np.arange(1, len(self._names) + 1)
        for at_s, number, poses in timeline(self._motions, settings.rate, settings.loop):
            seconds = number / settings.rate
            positions, rotations = self._bones(poses, seconds)
            if settings.bones == "local":
                offsets = kinematics.offsets_of(positions, rotations, self._parents)
                positions[:, 1:] = offsets[:, 1:]
                rotations = kinematics.to_local(rotations, self._parents)
            skeletons = _records(bone_ids, positions, rotations)
            hand = poses.position("right_hand"), poses.rotation("right_hand")
            props = _records(numbers, axes.vectors_out(hand[0]), axes.rotations_out(hand[1]))
            ticks = round(at_s * CLOCK_HZ)
            frame = Frame(
                number,
                props if settings.props else props[:0],
                dict(zip(numbers.tolist(), skeletons, strict=True)),
                seconds,
                ticks,
                ticks,
                flags=0,
            )
            yield at_s, encoding.encode_frame(frame, self._version)

    def _bones(self, poses: Poses, seconds: float) -> tuple[Floats, Floats]:
        """World poses (performers, bones) in Motive's axes."""
        poses = without_chest(poses)
        parts = [poses.positions[:, _JOINTS], poses.rotations[:, _JOINTS]]
        if self._settings.fingers:
            both = simulated_fingers.hands_resting_along_arms(poses, seconds)
            for index, hands in enumerate(both):
                parts[index] = np.hstack([parts[index], hands[:, 0, 1:], hands[:, 1, 1:]])
        positions, rotations = parts
        if self._settings.up == "z":  # Motive's forward, +z, is then -y
            rotations = quat.multiply(rotations, quat.about(Z, np.pi / 2))
        return self._axes.vectors_out(positions), self._axes.rotations_out(rotations)

    def _assets(self) -> Definitions:
        first = Poses.stack([motion.poses[0] for motion in self._motions])
        offsets = kinematics.offsets_of(*self._bones(first, 0), self._parents)
        assets = Definitions([], [])
        for id, (motion, own) in enumerate(zip(self._motions, offsets, strict=True), start=1):
            name, layout = motion.performer, zip(self._names, self._parents, own, strict=True)
            bones = [
                RigidBody(f"{name}_{bone}", number, parent + 1, offset)
                for number, (bone, parent, offset) in enumerate(layout, start=1)
            ]
            assets.skeletons.append(SkeletonDefinition(name, id, bones))
            if self._settings.props:
                prop = RigidBody(f"{name}'s prop", id, -1, np.zeros(3), markers=_MARKERS)
                assets.rigid_bodies.append(prop)
        return assets


def _skeleton(settings: MotiveSettings) -> tuple[list[str], list[int]]:
    """Names and parents of Motive's 21 bones, or 51 with fingers."""
    names = [CONVENTIONS[settings.names][rig.JOINTS[joint]] for joint in _JOINTS]
    above = (SPINE if rig.PARENTS[joint] == CHEST else rig.PARENTS[joint] for joint in _JOINTS[1:])
    parents = [-1, *map(_JOINTS.index, above)]
    if settings.fingers:
        for wrist, hand in zip(gloves.WRISTS, FINGER_BONES[settings.names], strict=True):
            bones = [_JOINTS.index(wrist), *range(len(names), len(names) + len(hand))]
            parents += [bones[parent] for parent in gloves.PARENTS[1:]]
            names += hand
    return names, parents


def _records(ids: Records, positions: Floats, rotations: Floats) -> Records:
    records = np.zeros(ids.shape, protocol.POSE)
    records["id"], records["flags"] = ids, protocol.TRACKED
    records["values"] = np.concatenate([positions, rotations], axis=-1)
    return records
