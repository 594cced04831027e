"""Recordings as the datagrams that Rokoko Studio would send while playing them."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import lz4.frame
import numpy as np

from mocap_core import quat, rig
from mocap_core.arrays import Floats
from mocap_core.axes import UNITY
from mocap_core.errors import MocapError
from mocap_core.motion import Motion
from mocap_core.poses import Poses
from mocap_core.settings import setting
from mocap_drivers import simulated_fingers
from mocap_drivers.decoding.sparse_bodies import without_chest
from mocap_drivers.rokoko import joints
from mocap_drivers.rokoko.shapes import FULL, SHAPES
from mocap_drivers.simulation import SimSettings, timeline

LARGEST_PAYLOAD = 65507
"""Of a UDP datagram."""

_ENDS = [
    number for number in range(len(joints.NAMES)) if joints.NAMES[number].endswith(("Tip", "End"))
]
_BEFORE_ENDS = [joints.NATIVE.parents[end] for end in _ENDS]
_ALONG_BONE = np.array([0, 0, -0.03])
"""A tip's offset, in our axes. Rokoko's bones run down their own -y."""


@dataclass(frozen=True, kw_only=True)
class StudioSettings(SimSettings):
    lz4: bool = setting(True, "Compress each datagram")
    fingers: bool = setting(False, "Add gloves, whose fingers curl in turn")
    face: bool = setting(False, "Add a face, whose shapes rise and fall in turn")
    props: bool = setting(False, "Add a prop in each actor's right hand")


def simulate(
    motions: Sequence[Motion], settings: StudioSettings
) -> Iterator[tuple[float, list[bytes]]]:
    """Yields the seconds from the start at which to send, and that frame's one datagram."""
    sizes = [_dimensions(motion) for motion in motions]
    for at_s, number, poses in timeline(motions, settings.rate, settings.loop):
        seconds = number / settings.rate
        bodies = _wire(*_joints(without_chest(poses), seconds if settings.fingers else 0.0))
        actors = [
            _actor(motion.performer, size, body, seconds, settings)
            for motion, size, body in zip(motions, sizes, bodies, strict=True)
        ]
        held = _wire(poses.position("right_hand"), poses.rotation("right_hand"))
        props = [
            {"name": f"{motion.performer}'s prop", "color": [255, 160, 0], "type": 0, **_pose(row)}
            for motion, row in zip(motions, held, strict=True)
            if settings.props
        ]
        scene = {"timestamp": seconds, "actors": actors, "props": props}
        document = {"version": 3, "fps": settings.rate, "scene": scene}
        data = json.dumps(document, separators=(",", ":")).encode()
        data = lz4.frame.compress(data) if settings.lz4 else data
        if len(data) > LARGEST_PAYLOAD:
            raise MocapError(f"{len(motions)} actors do not fit in Rokoko's one datagram")
        yield at_s, [data]


def expression(seconds: float) -> Floats:
    """Made-up weights for `SHAPES`, from 0 to 1."""
    weights: Floats = np.maximum(np.sin(np.pi * seconds + np.arange(len(SHAPES))), 0)
    return weights


def _joints(poses: Poses, seconds: float) -> tuple[Floats, Floats]:
    """(actors, 63) in our axes."""
    parts = []
    hands = simulated_fingers.hands(poses, seconds)
    for body, hand in zip((poses.positions, poses.rotations), hands, strict=True):
        part = np.zeros((len(poses), len(joints.NAMES), body.shape[-1]))
        part[:, joints.BODY[joints.HAS_JOINT]] = body[:, joints.HAS_JOINT]
        part[:, joints.HANDS] = hand
        part[:, _ENDS] = part[:, _BEFORE_ENDS]
        parts.append(part)
    positions, rotations = parts[0], quat.multiply(parts[1], joints.REST)
    positions[:, _ENDS] += quat.rotate(rotations[:, _ENDS], _ALONG_BONE)
    return positions, rotations


def _wire(positions: Floats, rotations: Floats) -> Any:
    """Nested lists that end in 7 numbers, with about the digits of a float32."""
    values = np.concatenate([UNITY.vectors_out(positions), UNITY.rotations_out(rotations)], axis=-1)
    return values.astype(float).round(6).tolist()


def _pose(row: list[float]) -> dict[str, Any]:
    x, y, z, qx, qy, qz, qw = row
    return {"position": {"x": x, "y": y, "z": z}, "rotation": {"x": qx, "y": qy, "z": qz, "w": qw}}


def _dimensions(motion: Motion) -> dict[str, float]:
    scale = motion.head_height / rig.REST_HEAD_HEIGHT
    total, hips = rig.REST_STATURE * scale, float(rig.REST_OFFSETS[0, 2]) * scale
    return {"totalHeight": round(total, 3), "hipHeight": round(hips, 3)}


def _actor(
    name: str, size: dict[str, float], body: Any, seconds: float, settings: StudioSettings
) -> dict[str, Any]:
    meta = dict.fromkeys(("hasGloves", "hasLeftGlove", "hasRightGlove"), settings.fingers)
    actor = {
        "name": name,
        "color": [0, 160, 255],
        "meta": meta | {"hasBody": True, "hasFace": settings.face},
        "dimensions": size,
        "body": {joint: _pose(row) for joint, row in zip(joints.NAMES, body, strict=True)},
    }
    if settings.face:
        weights = (expression(seconds) * FULL).round(3).tolist()
        actor["face"] = {"faceId": name} | dict(zip(SHAPES, weights, strict=True))
    return actor
