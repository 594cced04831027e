"""VMC's datagrams in, frames out."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from mocap_core import avatar, fingers, rig
from mocap_core.arrays import Floats
from mocap_core.errors import MocapError
from mocap_core.frames import (
    NANOSECONDS,
    REWIND_NS,
    BodyFrame,
    FaceFrame,
    HandFrame,
    Origin,
    Stamper,
)
from mocap_drivers.capture import Capture
from mocap_drivers.decoding import rests
from mocap_drivers.decoding.device_clock import DeviceClock
from mocap_drivers.decoding.sample_order import PATIENCE_NS
from mocap_drivers.decoding.seats import MOST_SENDERS, Seats, numbered
from mocap_drivers.udp import BadPacket, Datagram
from mocap_drivers.vmc import protocol, tracked
from mocap_drivers.vmc.framing import MOST_KEYS, Frame, Framer, Key
from mocap_drivers.vmc.settings import VmcSettings
from mocap_drivers.vmc.skeleton import NATIVE_RIG, REQUIRED, Skeleton

IDS = ("0",)
"""VMC carries one performer, and no name."""

BONE_LIFE_NS = NANOSECONDS
"""An optional bone that has not come for this long belonged to an earlier avatar."""
DEVICE_LIFE_NS = NANOSECONDS // 4

_TIME, _STATUS = (protocol.TIME, ""), (protocol.STATUS, "")
_ROOT, _APPLY = (protocol.ROOT, ""), (protocol.APPLY, "")


class Decoder:
    """One port's traffic. A second program that sends at once becomes the source `<source>-2`."""

    def __init__(self, settings: VmcSettings) -> None:
        self._settings = settings
        self._senders = Seats(lambda _, number: self._new_sender(number), MOST_SENDERS)
        self._saved: list[Any] = []
        """Each sender's calibration, by its number."""

    @property
    def is_waiting(self) -> bool:
        """Whether a frame will end unless more comes, so that `flush` is due soon."""
        return any(sender.framer.is_open for sender in self._senders.present())

    def decode(self, datagrams: Sequence[Datagram]) -> Capture:
        capture = Capture()
        for data, address, arrival_ns in datagrams:
            try:
                packet = protocol.parse(data)
                if packet.problem:
                    capture.problems.append(packet.problem)
                if packet.values or packet.shapes:
                    sender = self._senders.take("", address, arrival_ns)
                    for frame in sender.framer.add(packet, arrival_ns):
                        sender.read(frame, capture)
            except BadPacket as problem:
                capture.problems.append(problem)
        return capture

    def flush(self, now_ns: int) -> Capture:
        """Ends the frames after which nothing had come by `now_ns`."""
        capture = Capture()
        for sender in self._senders.present():
            for frame in sender.framer.flush(now_ns):
                sender.read(frame, capture)
        return capture

    def calibrate(self, pose: str) -> Any:
        found = {sender.number: sender.calibrate(pose) for sender in self._senders.present()}
        self.restore([found.get(number) for number in range(max(found, default=-1) + 1)])
        return self._saved

    def restore(self, saved: Any) -> None:
        saved = [] if saved is None else saved
        if not isinstance(saved, list) or not all(isinstance(one, dict | None) for one in saved):
            raise MocapError("the saved calibration is not a VMC source's")
        for each in saved:  # So that damage shows now, and not when its sender comes
            _Sender(self._settings, 0).restore(each)
        self._saved = saved
        for sender in self._senders.everyone():
            sender.restore(self._saved_for(sender.number))

    def _new_sender(self, number: int) -> "_Sender":
        sender = _Sender(self._settings, number)
        sender.restore(self._saved_for(number))
        return sender

    def _saved_for(self, number: int) -> Any:
        return self._saved[number] if number < len(self._saved) else None


class _Sender:
    def __init__(self, settings: VmcSettings, number: int) -> None:
        self.framer = Framer()
        self._settings, self.number = settings, number
        self._names = (settings.performer or numbered(settings.name, number),)
        self._stamper = Stamper(numbered(settings.name, number))
        self._clock, self._stamp_ns = DeviceClock(), 0
        self._timed: Frame | None = None
        """The last frame that was used and had a time."""
        self._latest: dict[Key, tuple[Any, int]] = {}
        self._rest, self._wearer = rests.Rest(), tracked.Wearer(settings)
        self._calibrated: Floats | None = None
        self._flat_hands: Floats | None = None

    def read(self, frame: Frame, capture: Capture) -> None:
        stamp_ns = self._capture_ns(frame)
        if stamp_ns is None:
            return
        self._remember(frame)
        addresses, skeleton = {address for address, _ in frame.values}, self._skeleton()
        shapes = frame.values.get(_APPLY)
        has_body = skeleton and not addresses.isdisjoint((protocol.BONE, protocol.ROOT))
        has_devices = not skeleton and not addresses.isdisjoint(protocol.DEVICES)
        if not (has_body or has_devices or shapes):
            return
        # A receiver takes a frame with the last one's stamp for a repeat.
        is_behind = 0 <= self._stamp_ns - stamp_ns < REWIND_NS
        self._stamp_ns = self._stamp_ns + 1000 if is_behind else stamp_ns
        origin = self._stamper.next(self._stamp_ns)
        if skeleton and has_body:
            self._read_avatar(skeleton, origin, capture)
        elif has_devices:
            pose = self._wearer.pose(self._devices(), frame.arrival_ns)
            if pose.confidences.any():
                frames = BodyFrame(origin, IDS, self._names, pose[None], np.zeros(1))
                capture.trackers.append(frames)
        if shapes:
            capture.faces.append(
                FaceFrame(origin, IDS, tuple(shapes), np.array([[*shapes.values()]], float))
            )

    def calibrate(self, pose: str) -> dict[str, Any]:
        if not (skeleton := self._skeleton()):
            return {"devices": self._wearer.calibrate(self._devices(), pose)}
        rest = rests.measure(self._names[0], skeleton.bones, pose)
        flat = None if avatar.is_plain(rest) else skeleton.fingers_from_wrists().tolist()
        return {"bones": rest.tolist(), "fingers": flat}

    def restore(self, saved: dict[str, Any] | None) -> None:
        saved = saved or {}
        self._calibrated = rests.from_saved(saved.get("bones"))
        self._flat_hands = rests.from_saved(saved.get("fingers"), (2, fingers.COUNT))
        self._wearer.restore(saved.get("devices"))

    def _read_avatar(self, skeleton: Skeleton, origin: Origin, capture: Capture) -> None:
        rest = self._rest.of(skeleton.bones, self._calibrated)
        poses = skeleton.body(rest)[None]
        status, _ = self._latest.get(_STATUS, ([], 0))
        if status[3:] == [0]:  # It has lost its performer, and shows a pose of its own.
            poses.confidences[:] = np.minimum(poses.confidences, rig.INFERRED)
        capture.bodies.append(BodyFrame(origin, IDS, self._names, poses))
        flat = self._flat_hands if rest is self._calibrated else None
        rotations, confidences = skeleton.hands(rest, flat)
        if confidences.any():
            states = np.full((1, 2), fingers.HandState.UNKNOWN)
            capture.hands.append(HandFrame(origin, IDS, rotations[None], confidences[None], states))
        if self._settings.native:
            own = BodyFrame(origin, IDS, self._names, skeleton.native()[None], rig=NATIVE_RIG.name)
            capture.native.append((NATIVE_RIG, own))

    def _capture_ns(self, frame: Frame) -> int | None:
        """None for a frame that is late or repeated."""
        if _TIME not in frame.values:
            return frame.arrival_ns
        time_ns, last = round(frame.values[_TIME] * NANOSECONDS), self._timed
        if last:
            step_ns = time_ns - round(last.values[_TIME] * NANOSECONDS)
            is_recent = 0 <= frame.arrival_ns - last.arrival_ns < PATIENCE_NS
            is_repeat = all(last.values.get(key) == value for key, value in frame.values.items())
            if is_recent and (is_repeat or -REWIND_NS < step_ns < 0):
                return None
            if step_ns < 0:
                self._stamper.restart()
            if step_ns <= 0:  # Some senders' time stands still, or moves in coarse steps.
                self._clock.reset()
        self._timed = frame
        return self._clock.capture_ns(time_ns, frame.arrival_ns)

    def _remember(self, frame: Frame) -> None:
        """Keeps the latest of everything, so that a lost datagram leaves no hole."""
        unloaded = frame.values.get(_STATUS, [1])[0] == 0

        def lasts(address: str, name: str, age_ns: int) -> bool:
            if address == protocol.BONE:
                return not unloaded and (name in REQUIRED or age_ns < BONE_LIFE_NS)
            return address not in protocol.DEVICES or age_ns < DEVICE_LIFE_NS

        now_ns = frame.arrival_ns
        kept = [each for each in self._latest.items() if lasts(*each[0], abs(now_ns - each[1][1]))]
        new = {key: (value, now_ns) for key, value in frame.values.items()}
        self._latest = dict(kept[:MOST_KEYS]) | new

    def _skeleton(self) -> Skeleton | None:
        """None unless a bone of the body has come: eyes or fingers alone make no performer."""
        bones = {n: pose for (kind, n), (pose, _) in self._latest.items() if kind == protocol.BONE}
        root, _ = self._latest.get(_ROOT, (protocol.IDENTITY, 0))
        return None if REQUIRED.isdisjoint(bones) else Skeleton(root, bones)

    def _devices(self) -> dict[str, tracked.Tracked]:
        latest = self._latest.items()
        return tracked.by_serial(
            {key: pose for key, (pose, _) in latest if key[0] in protocol.DEVICES}
        )
