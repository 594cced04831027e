"""A Unity stage's datagrams in, frames out."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from mocap_core import avatar, rig, unity_stage
from mocap_core.arrays import Floats
from mocap_core.errors import MocapError
from mocap_core.frames import BodyFrame, Stamper
from mocap_core.poses import Poses
from mocap_drivers.capture import Capture, NativeRig
from mocap_drivers.decoding import rests
from mocap_drivers.decoding.seats import Seats, numbered
from mocap_drivers.udp import BadPacket, Datagram
from mocap_drivers.unity.settings import UnitySettings

MOST_AVATARS = 256

_SENT = [rig.index(bone) for bone in unity_stage.BONES]
_NATIVE = sorted(_SENT)
NATIVE_RIG = NativeRig(
    "unity18",
    tuple(avatar.bone_name(rig.JOINTS[joint]) for joint in _NATIVE),
    (-1, *(_NATIVE.index(rig.PARENTS[j]) if rig.PARENTS[j] in _SENT else 0 for j in _NATIVE[1:])),
)


@dataclass
class _Player:
    name: str
    number: int
    rest: rests.Rest = field(default_factory=rests.Rest)
    armature: bool | None = None
    last: unity_stage.Message | None = None

    @property
    def key(self) -> str:
        return numbered(self.name, self.number)


class Decoder:
    """One port's traffic. A second sender of one `playerName` becomes the source `<source>-2`."""

    def __init__(self, settings: UnitySettings) -> None:
        self._settings = settings
        self._players = Seats(_Player, MOST_AVATARS)
        self._stampers: dict[int, Stamper] = {}
        self._calibrated: dict[str, Floats | None] = {}

    def decode(self, datagrams: Sequence[Datagram]) -> Capture:
        capture = Capture()
        for data, sender, arrival_ns in datagrams:
            try:
                message = _parse(data)
                player = self._players.take(message.name or self._settings.name, sender, arrival_ns)
                self._read(player, message, arrival_ns, capture)
            except BadPacket as problem:
                capture.problems.append(problem)
        return capture

    def calibrate(self, pose: str) -> Any:
        """Measures those who are here, and keeps what is known of the others."""
        found = {}
        for player in self._players.present():
            assert player.last, "a seat is taken with a message"
            player.armature = unity_stage.hangs_from_armature(player.last)
            bones = unity_stage.bones([player.last], player.armature)
            found[player.key] = rests.measure(player.name, bones.frame(0), pose)
        self._calibrated |= found
        return {key: rest.tolist() for key, rest in self._calibrated.items() if rest is not None}

    def restore(self, saved: Any) -> None:
        if not isinstance(saved, dict | None):
            raise MocapError("the saved calibration is not a Unity source's")
        self._calibrated = {key: rests.from_saved(rest) for key, rest in (saved or {}).items()}

    def _read(
        self, player: _Player, message: unity_stage.Message, arrival_ns: int, capture: Capture
    ) -> None:
        if player.armature is None:
            player.armature = unity_stage.hangs_from_armature(message)
        player.last = message
        bones = unity_stage.bones([message], player.armature)
        rest = player.rest.of(bones, self._calibrated.get(player.key))
        poses = unity_stage.poses(bones, rest, self._settings.torso)
        if player.number not in self._stampers:
            self._stampers[player.number] = Stamper(numbered(self._settings.name, player.number))
        origin, names = self._stampers[player.number].next(arrival_ns), (player.name,)
        capture.bodies.append(BodyFrame(origin, names, names, poses))
        if self._settings.native:
            frame = BodyFrame(origin, names, names, _native(bones, poses), rig=NATIVE_RIG.name)
            capture.native.append((NATIVE_RIG, frame))


def _parse(data: bytes) -> unity_stage.Message:
    # C# writers may lead with a byte-order mark, or send the whole of a zeroed buffer.
    text = data.rstrip(b"\0").decode("utf-8-sig", "replace")
    try:
        return unity_stage.message(unity_stage.JSON.decode(text))
    except (ValueError, RecursionError):
        raise BadPacket(f"{len(data)} bytes starting {data[:16]!r} are not JSON") from None
    except MocapError as error:
        raise BadPacket(str(error)) from None


def _native(bones: avatar.Bones, poses: Poses) -> Poses:
    return Poses(
        poses.positions[:, _NATIVE], bones.rotations[:, _NATIVE], poses.confidences[:, _NATIVE]
    )
