"""Bodies, objects and scenery as rviz markers."""

import colorsys
import re
import zlib
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from builtin_interfaces.msg import Duration
from geometry_msgs.msg import Vector3
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker

from mocap_core import quat, rig
from mocap_core.arrays import Z
from mocap_core.frames import ObjectFrame
from mocap_core.poses import Poses
from mocap_core.ros.messages import to_header
from mocap_msgs.msg import Arena, Prop
from mocap_viz.links import body_id, in_ascii
from mocap_viz.ros.geometry import to_points, to_pose
from mocap_viz.scenery import ORANGE, SCENERY, WHITE, Colour

_HEAD = rig.index("head")
_TEXT = (0.06, 0, 0.15)
"""The width of a space, which rviz otherwise makes over a metre, and the height of a capital."""
_SHAPES = {"sphere": Marker.SPHERE, "cylinder": Marker.CYLINDER}


def body_markers(name: str, stamp_ns: int, pose: Poses, lifetime: Duration) -> Iterator[Marker]:
    """Bones, joints, a head and a name. Lost joints are left out."""
    id, known = body_id(name), (pose.confidences > rig.LOST).tolist()
    colour = colorsys.hsv_to_rgb(zlib.crc32(id.encode()) / 2**32, 0.55, 1.0)
    common = {"ns": f"bodies/{id}", "header": to_header(stamp_ns), "lifetime": lifetime}
    points = to_points(pose.positions)
    bones = [(j, parent) for j, parent in enumerate(rig.PARENTS) if j and known[j] & known[parent]]
    if ends := [points[joint] for bone in bones for joint in bone]:
        yield _marker(0, Marker.LINE_LIST, (0.035, 0, 0), colour, points=ends, **common)
    if joints := [point for point, seen in zip(points, known, strict=True) if seen]:
        yield _marker(1, Marker.SPHERE_LIST, (0.06,) * 3, colour, points=joints, **common)
    if known[_HEAD]:
        neck, turn = pose.positions[_HEAD], pose.rotations[_HEAD]
        head = to_pose(neck + quat.rotate(turn, 0.08 * Z), turn)
        yield _marker(2, Marker.SPHERE, (0.19, 0.16, 0.23), colour, pose=head, **common)
        above = to_pose(neck + 0.38 * Z, quat.IDENTITY)
        common["ns"] = f"names/{id}"
        text = in_ascii(name).strip() or id  # rviz's font has nothing else
        yield _marker(0, Marker.TEXT_VIEW_FACING, _TEXT, WHITE, pose=above, text=text, **common)


def object_markers(
    frame: ObjectFrame, props: Mapping[str, Prop], lifetime: Duration
) -> Iterator[Marker]:
    for row, (id, kind) in enumerate(zip(frame.ids, frame.kinds, strict=True)):
        shape, colour = _looks(kind, props.get(id))
        yield _marker(
            0,
            shape,
            (max(float(frame.sizes[row]), 0.01),) * 3,
            colour,
            ns=f"objects/{frame.origin.source}/{id}",
            header=to_header(frame.origin.stamp_ns),
            pose=to_pose(frame.positions[row], frame.rotations[row]),
            lifetime=lifetime,
        )


def _looks(kind: str, prop: Prop | None) -> tuple[int, Colour]:
    """A prop is drawn as its shape, since rviz cannot reach the gateway's models."""
    if kind != "prop" or not prop:
        shape = Marker.SPHERE if kind.endswith("ball") else Marker.CUBE
        return shape, ORANGE if kind == "basketball" else WHITE
    digits = prop.colour[1:] if re.fullmatch("#[0-9a-fA-F]{6}", prop.colour) else "ffffff"
    r, g, b = (byte / 255 for byte in bytes.fromhex(digits))
    return _SHAPES.get(prop.shape, Marker.CUBE), (r, g, b)


def arena_markers(arena: Arena) -> Iterator[Marker]:
    """None for a game that we cannot draw."""
    position = np.array([arena.position.x, arena.position.y, arena.position.z])
    pose = to_pose(position, quat.about(Z, arena.yaw))
    for id, line in enumerate(SCENERY.get(arena.game, tuple)()):
        fields = {"ns": arena.game, "pose": pose, "points": to_points(line.points)}
        yield _marker(
            id, Marker.LINE_STRIP, (line.width, 0, 0), line.colour, header=to_header(0), **fields
        )


def _marker(id: int, kind: int, size: tuple[float, ...], colour: Colour, **fields: Any) -> Marker:
    (x, y, z), (r, g, b) = map(float, size), colour
    scale, color = Vector3(x=x, y=y, z=z), ColorRGBA(r=r, g=g, b=b, a=1.0)
    return Marker(id=id, type=kind, scale=scale, color=color, **fields)
