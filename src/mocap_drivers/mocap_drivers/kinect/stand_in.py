"""A runtime with pykinect2's interface, and its traps, for where there is no sensor.

Its frames come to a loopback port, each as the lines of a JSON Lines recording.
"""

import contextlib
import copy
import threading
import time
from types import SimpleNamespace
from typing import Any, NoReturn

import numpy as np

from mocap_drivers.kinect import formats, sdk
from mocap_drivers.udp import Listener

HOST = "127.0.0.1"
_POLL_S = 0.05


class Pointer:
    """Like a ctypes pointer, it has no length. What would crash with a real one raises here."""

    def __init__(self, items: list[Any]) -> None:
        self._items = items

    def __getitem__(self, index: int) -> Any:
        if not 0 <= index < len(self._items):
            raise MemoryError("read past the end of a pointer")
        return self._items[index]

    def __iter__(self) -> NoReturn:
        raise MemoryError("iterating over a pointer runs past the end of its memory")


class PyKinectRuntime:
    max_body_count = sdk.MOST_BODIES

    def __init__(self, frame_source_types: int, port: int) -> None:
        self._tracks_bodies = bool(frame_source_types & sdk.BODY_FRAMES)
        self._port = Listener(HOST, port)
        self._frame: Any = None
        self._taken: Any = None
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._receive, daemon=True)
        self._thread.start()

    def has_new_body_frame(self) -> bool:
        return self._frame is not self._taken

    def get_last_body_frame(self) -> Any:
        """Only the newest is kept. Each call gives another copy, which shares its bodies."""
        self._taken = self._frame
        return copy.copy(self._taken)

    def close(self) -> None:
        self._closing.set()
        self._thread.join()
        self._port.close()

    def __enter__(self) -> "PyKinectRuntime":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _receive(self) -> None:
        while not self._closing.is_set():
            for datagram in self._port.take(_POLL_S, time.monotonic_ns):
                # As in the packages, whatever goes wrong on this thread is never heard of.
                with contextlib.suppress(Exception):
                    (frame,), _ = formats.parse(datagram.data.decode())
                    if self._tracks_bodies:
                        self._frame = as_sdk_frame(frame)


def as_sdk_frame(frame: sdk.Frame) -> Any:
    """As the packages, it fails unless `numpy.object` has been put back."""
    bodies = np.empty(sdk.MOST_BODIES, dtype=vars(np)["object"])
    bodies[:] = SimpleNamespace(is_tracked=False, tracking_id=-1, is_restricted=False)
    # The sensor fills its slots in no order.
    for slot, body in enumerate(frame.bodies):
        bodies[-1 - slot] = _tracked(body)
    return SimpleNamespace(
        bodies=bodies,
        floor_clip_plane=_vector(np.zeros(4) if frame.floor is None else frame.floor),
        relative_time=(frame.time_ns or 0) // sdk.TICK_NS,
    )


def _tracked(body: sdk.Body) -> SimpleNamespace:
    orientations = np.zeros((sdk.COUNT, 4)) if body.orientations is None else body.orientations
    joints = [
        SimpleNamespace(JointType=joint, Position=_vector(position), TrackingState=int(state))
        for joint, (position, state) in enumerate(zip(body.positions, body.states, strict=True))
    ]
    turns = [
        SimpleNamespace(JointType=joint, Orientation=_vector(orientation))
        for joint, orientation in enumerate(orientations)
    ]
    left, right = body.hands or (0, 0)
    return SimpleNamespace(
        is_tracked=True,
        is_restricted=False,
        tracking_id=int(body.id),
        engaged=0,
        clipped_edges=0,
        joints=Pointer(joints),
        joint_orientations=Pointer(turns),
        hand_left_state=left,
        hand_right_state=right,
        hand_left_confidence=int(body.hands_sure[0]),
        hand_right_confidence=int(body.hands_sure[1]),
        lean=_vector(body.lean or (0, 0)),
        lean_tracking_state=body.lean_state if body.lean else sdk.NOT_TRACKED,
    )


def _vector(values: Any) -> SimpleNamespace:
    return SimpleNamespace(**dict(zip("xyzw", map(float, values), strict=False)))
