"""A performer as a robot: a URDF with their bones, and the joint positions of a pose.

URDF has no ball joint, so each of ours is three hinges. Three slides more carry the root, which
lets a `JointState` alone place the body in the world.
"""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

import numpy as np

from mocap_core import quat, rig
from mocap_core.arrays import Floats, Z
from mocap_viz.links import LINKS, frame_names

_TURNS = {"x": "roll", "y": "pitch", "z": "yaw"}
_AXES = {"x": "1 0 0", "y": "0 1 0", "z": "0 0 1"}
# Angles jump when the middle one nears a right angle, so it is the one that a joint uses least.
_LIMB_ORDERS = {"body": "zxy", "shoulder": "xzy", "elbow": "zxy", "wrist": "yzx", "head": "zxy"}
_ORDERS = [_LIMB_ORDERS.get(link.split("_")[-1], "yxz") for link in LINKS]
_JOINTS_BY_ORDER = {order: np.flatnonzero(np.array(_ORDERS) == order) for order in set(_ORDERS)}
_BONE_RADIUS, _HEAD_RADIUS = 0.025, 0.1


def joint_names(id: str) -> list[str]:
    slides = [f"{axis}_body_{id}" for axis in "xyz"]
    frames = zip(frame_names(id), _ORDERS, strict=True)
    return slides + [f"{_TURNS[axis]}_{frame}" for frame, order in frames for axis in order]


def joint_positions(places: Floats, rotations: Floats) -> Floats:
    """Metres and radians in the order of `joint_names`, from what `links.relative` gives."""
    angles = np.empty((rig.COUNT, 3))
    for order, joints in _JOINTS_BY_ORDER.items():
        angles[joints] = quat.to_euler(order, rotations[joints])
    return np.concatenate([places[0], angles.ravel()])


def describe(id: str, places: Floats, world: str) -> str:
    """The URDF, whose root link is `world`. With every joint at zero it is a T-pose."""
    robot = Element("robot", name=f"human_{id}")
    SubElement(SubElement(robot, "material", name="bone"), "color", rgba="0.85 0.85 0.8 1")
    SubElement(robot, "link", name=world)
    names, frames, above = iter(joint_names(id)), frame_names(id), world
    for axis in "xyz":
        above = next(names)
        slide = _joint(robot, above, "prismatic", robot[-1].attrib["name"], above, axis)
        SubElement(slide, "limit", lower="-10000", upper="10000", effort="0", velocity="0")
    for index, parent in enumerate(rig.PARENTS):
        above = frames[parent] if index else above
        for step, axis in enumerate(_ORDERS[index]):
            name = next(names)
            below = frames[index] if step == 2 else name
            hinge = _joint(robot, name, "continuous", above, below, axis)
            if index and not step:
                SubElement(hinge, "origin", xyz=_text(places[index]))
            above = below
        _draw(robot[-1], index, places)
    indent(robot)
    return tostring(robot, encoding="unicode")


def _joint(robot: Element, name: str, kind: str, parent: str, child: str, axis: str) -> Element:
    """Adds the joint, then its child link."""
    joint = SubElement(robot, "joint", name=name, type=kind)
    SubElement(joint, "parent", link=parent)
    SubElement(joint, "child", link=child)
    SubElement(joint, "axis", xyz=_AXES[axis])
    SubElement(robot, "link", name=child)
    return joint


def _draw(link: Element, index: int, places: Floats) -> None:
    def shape(kind: str, centre: Floats, rpy: Floats, **sizes: float) -> None:
        visual = SubElement(link, "visual")
        SubElement(visual, "origin", xyz=_text(centre), rpy=_text(rpy))
        SubElement(SubElement(visual, "geometry"), kind, {k: f"{v:.4f}" for k, v in sizes.items()})
        SubElement(visual, "material", name="bone")

    radius = _HEAD_RADIUS if LINKS[index] == "head" else 1.4 * _BONE_RADIUS
    shape("sphere", Z * radius * (LINKS[index] == "head"), np.zeros(3), radius=radius)
    for bone in places[np.array(rig.PARENTS) == index]:
        if (length := float(np.linalg.norm(bone))) > _BONE_RADIUS:
            rpy = quat.to_euler("zyx", quat.between(Z, bone))[::-1]
            shape("cylinder", bone / 2, rpy, radius=_BONE_RADIUS, length=length)


def _text(vector: Floats) -> str:
    return " ".join(f"{number:.5f}" for number in vector)
