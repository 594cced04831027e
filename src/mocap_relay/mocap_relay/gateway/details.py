"""Hands and faces, from frames to the messages that carry them."""

from collections.abc import Callable
from functools import partial

from mocap_core.frames import FaceFrame, HandFrame
from mocap_relay import named
from mocap_relay.gateway.scene import Scene
from mocap_relay.named import Named
from mocap_relay.protocol import MAX_NAME_LENGTH, Kind

LEAST_GAP_S = 0.95 / 30
REPEAT_S = 0.5
MAX_SHAPES = 256


class Details:
    """Each method gives what is worth sending: not too soon after the last, and not the same."""

    def __init__(self, scene: Scene) -> None:
        self.shapes: dict[str, int] = {}
        self._scene = scene
        self._last: dict[tuple[Kind, str], tuple[float, bytes]] = {}

    def of_hands(self, frame: HandFrame, now: float) -> list[Named]:
        def pack(row: int) -> bytes:
            known = frame.confidences[row] > 0
            left, right = (frame.rotations[row, side] if known[side] else None for side in (0, 1))
            return named.pack_hands((left, right))

        return self._messages(Kind.HANDS, frame, pack, now)

    def of_faces(self, frame: FaceFrame, now: float) -> list[Named]:
        return self._messages(Kind.FACE, frame, partial(self._pack_face, frame), now)

    def forget_old(self, now: float) -> None:
        self._last = {key: last for key, last in self._last.items() if last[0] > now - 5}

    def _pack_face(self, frame: FaceFrame, row: int) -> bytes:
        weights = {}
        for shape, weight in zip(frame.shapes, frame.weights[row].tolist(), strict=True):
            if len(self.shapes) < MAX_SHAPES:
                self.shapes.setdefault(shape[:MAX_NAME_LENGTH], len(self.shapes))
            if (index := self.shapes.get(shape[:MAX_NAME_LENGTH])) is not None:
                weights[index] = weight
        return named.pack_face(weights)

    def _messages(
        self, kind: Kind, frame: HandFrame | FaceFrame, pack: Callable[[int], bytes], now: float
    ) -> list[Named]:
        messages, time = [], self._scene.capture_time(frame.origin, now)
        for row, id in enumerate(frame.ids):
            name = self._scene.name_of(frame.origin.source, id)
            then, old = self._last.get((kind, name), (0.0, b""))
            if not name or abs(time - then) < LEAST_GAP_S:
                continue
            content = pack(row)
            if content != old or abs(time - then) >= REPEAT_S:
                self._last[kind, name] = time, content
                messages.append(Named(kind, time, name, content))
        return messages
