"""Rokoko Studio's datagrams: one JSON document each, plain or as an LZ4 frame."""

import json
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import lz4.frame
import numpy as np

from mocap_core import quat, rig
from mocap_core.arrays import length, unit
from mocap_core.axes import UNITY
from mocap_core.names import unique
from mocap_core.poses import Poses
from mocap_drivers.udp import BadPacket

LZ4_MAGIC = b"\x04\x22\x4d\x18"
LARGEST_DOCUMENT = 1 << 20
"""Bytes. An actor with gloves and a face takes about 15 kB."""
MOST_ACTORS = 64
MOST_PROPS = 256
CHOOSE_V3 = "choose JSON v3 as the data format in Studio's live-stream settings"

_LONGEST_NAME = 256
_FARTHEST = 1e4
_NO_POSE = (math.nan,) * 7


class Scene(NamedTuple):
    seconds: float | None
    actors: dict[str, dict[str, Any]]
    """By name, made unique; so are the props."""
    props: dict[str, dict[str, Any]]


def parse(data: bytes) -> Scene:
    text = _decompress(data) if data.startswith(LZ4_MAGIC) else data
    try:
        # As floats, whole numbers of any length neither overflow later nor take long.
        document = json.loads(text.decode("utf-8-sig"), parse_int=float)
    except (ValueError, RecursionError):
        raise BadPacket(f"{len(text)} bytes starting {text[:8]!r} are not JSON") from None
    if not isinstance(document, dict):
        raise BadPacket("the JSON is not from Rokoko Studio: it is no object")
    # The version is no guide: Studio calls its JSON v2.5 version 3.
    scene = document.get("scene")
    if not isinstance(scene, dict):
        if "trackers" in document or "actors" in document:
            raise BadPacket(f"this is Rokoko's JSON v2; {CHOOSE_V3}")
        raise BadPacket("the JSON is not from Rokoko Studio: it has no scene")
    if (scene.get("newtons") or scene.get("characters")) and not scene.get("actors"):
        raise BadPacket(f"this is Rokoko's JSON v4, or holds only characters; {CHOOSE_V3}")
    seconds = scene.get("timestamp")
    return Scene(
        seconds if isinstance(seconds, float) and abs(seconds) < 2**32 else None,
        _by_name(scene, "actors", MOST_ACTORS),
        _by_name(scene, "props", MOST_PROPS),
    )


def section(item: dict[str, Any], key: str) -> dict[str, Any]:
    """An object within an object, or an empty one."""
    value = item.get(key)
    return value if isinstance(value, dict) else {}


def read_poses(items: Sequence[Any]) -> Poses:
    """From objects with a position and a rotation. One that is missing or broken comes as lost."""
    values = np.array([_numbers(item) for item in items])
    sound = (np.abs(values) < _FARTHEST).all(axis=1)
    values[~sound] = 0
    sound &= np.abs(length(values[:, 3:])[:, 0] - 1) < 0.05
    values[~sound] = (0, 0, 0, *quat.IDENTITY)
    return Poses(
        UNITY.vectors_in(values[:, :3]),
        UNITY.rotations_in(unit(values[:, 3:])),
        np.where(sound, rig.MEASURED, rig.LOST),
    )


def _numbers(item: Any) -> tuple[float, ...]:
    try:
        p, q = item["position"], item["rotation"]
        return tuple(map(float, (p["x"], p["y"], p["z"], q["x"], q["y"], q["z"], q["w"])))
    except (KeyError, TypeError, ValueError):
        return _NO_POSE


def _by_name(scene: dict[str, Any], key: str, most: int) -> dict[str, dict[str, Any]]:
    items = scene.get(key) or []
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        raise BadPacket(f"the scene's {key} are not a list of objects")
    if len(items) > most:
        raise BadPacket(f"the scene has more than {most} {key}")
    named: dict[str, dict[str, Any]] = {}
    for item in items:
        given = item.get("name")
        name = given[:_LONGEST_NAME] if isinstance(given, str) and given else key[:-1]
        # JSON can spell half a surrogate pair, which UTF-8 cannot, and ROS ends text at a NUL.
        name = name.replace("\0", "").encode(errors="replace").decode()
        named[unique(name, named, " ")] = item
    return named


def _decompress(data: bytes) -> bytes:
    decompressor = lz4.frame.LZ4FrameDecompressor()
    try:
        text: bytes = decompressor.decompress(data, max_length=LARGEST_DOCUMENT + 1)
    except RuntimeError:
        raise BadPacket("an LZ4 frame is broken") from None
    if len(text) > LARGEST_DOCUMENT:
        raise BadPacket(f"an LZ4 frame holds more than {LARGEST_DOCUMENT >> 20} MiB")
    return text
