"""The client's side of NatNet: the server's packets in; frames, and what to ask of it, out."""

import math
from collections.abc import Sequence

from mocap_core.frames import NANOSECONDS, Stamper, Step
from mocap_drivers.capture import Capture
from mocap_drivers.decoding.sample_order import SampleOrder
from mocap_drivers.decoding.tracked_things import TrackedThings
from mocap_drivers.natnet import protocol
from mocap_drivers.natnet.definitions import Definitions, read_definitions
from mocap_drivers.natnet.protocol import Frame, Message, ServerInfo
from mocap_drivers.natnet.scene import Scene
from mocap_drivers.natnet.settings import NatNetSettings
from mocap_drivers.udp import BadPacket, Datagram

RETRY_S = 0.5
"""Between requests of one kind. Motive wants a keep-alive about once a second."""
SILENCE_S = 1.0
"""Without a frame for this long, Motive may have restarted and forgotten us."""
LONGEST_LATENCY_NS = NANOSECONDS // 10
"""From exposure to sending. Any longer, and the ticks are those of a recorded take."""

_NOTHING = Definitions([], [])
_PAYLOADS = {Message.CONNECT: b"Ping\0"}


class Decoder:
    def __init__(self, settings: NatNetSettings) -> None:
        self.server: ServerInfo | None = None
        self.is_answering = False
        """The server has greeted us since we last had to call again."""
        self.is_streaming = False
        self._settings = settings
        self._scene = Scene(_NOTHING, settings)
        self._definitions: bytes | None = None
        self._stamper, self._order = Stamper(settings.name), SampleOrder()
        self._things = TrackedThings()
        self._asked_s: dict[Message, float] = {}
        self._unanswered = 0
        self._got_frame, self._frame_s = False, -math.inf

    def requests(self, now_s: float) -> list[bytes]:
        """What to send to the command port now. Call it often, with a steady clock."""
        if self._got_frame:
            self._got_frame, self._frame_s = False, now_s
        self.is_streaming = now_s - self._frame_s < SILENCE_S
        wanted = {
            Message.CONNECT: not self.is_streaming,
            Message.REQUEST_DEFINITIONS: self.is_answering and self._scene.is_outdated,
            Message.KEEP_ALIVE: self.is_answering,
        }
        due = [
            message
            for message, is_wanted in wanted.items()
            if is_wanted and now_s - self._asked_s.get(message, -math.inf) >= RETRY_S
        ]
        if Message.CONNECT in due:
            self.is_answering = self.is_answering and not self._unanswered
            self._unanswered += 1
        self._asked_s |= dict.fromkeys(due, now_s)
        return [protocol.pack(message, _PAYLOADS.get(message, b"")) for message in due]

    def decode(self, datagrams: Sequence[Datagram]) -> Capture:
        capture = Capture()
        for data, _, arrival_ns in datagrams:
            try:
                self._read(*protocol.unpack(data), arrival_ns, capture)
            except BadPacket as problem:
                capture.problems.append(problem)
        return capture

    def _read(self, message: int, payload: bytes, arrival_ns: int, capture: Capture) -> None:
        if message == Message.SERVER_INFO:
            self.server = protocol.read_server_info(payload)
            self.is_answering, self._unanswered = True, 0
            # After a restart, the same numbers may mean other skeletons.
            self._scene, self._definitions = Scene(_NOTHING, self._settings), None
            self._scene.is_outdated = True
            self._asked_s.pop(Message.REQUEST_DEFINITIONS, None)
        elif self.server is None:
            return
        elif message == Message.DEFINITIONS:
            if payload != self._definitions:
                self._scene = Scene(read_definitions(payload, self.server.version), self._settings)
            self._definitions, self._scene.is_outdated = payload, False
        elif message == Message.FRAME:
            frame = protocol.read_frame(payload, self.server.version)
            self._got_frame = self.is_answering = True
            self._add(frame, arrival_ns, _latency_ns(frame, self.server), capture)

    def _add(self, frame: Frame, arrival_ns: int, latency_ns: int, capture: Capture) -> None:
        scene, time_ns = self._scene, round(frame.seconds * NANOSECONDS)
        step = self._order.step(time_ns, frame.number, arrival_ns)
        if frame.flags & protocol.DEFINITIONS_CHANGED or step is Step.RESTART:
            scene.is_outdated = True
        if step is Step.STALE:
            return
        if step is Step.RESTART:
            self._stamper.restart()
        capture.lost += self._order.missed
        origin = self._stamper.next(self._order.clock.capture_ns(time_ns, arrival_ns - latency_ns))
        scene.add_bodies(frame, origin, capture)
        if things := scene.things(frame):
            capture.objects.append(self._things.frame(origin, things, time_ns))


def _latency_ns(frame: Frame, server: ServerInfo) -> int:
    latency_ns = (frame.sent_ticks - frame.exposure_ticks) * NANOSECONDS // max(server.clock_hz, 1)
    return latency_ns if 0 < latency_ns < LONGEST_LATENCY_NS else 0
