"""Forward kinematics of a URDF, with urdf-parser-py and SciPy and none of our code."""

import numpy as np
from scipy.spatial.transform import Rotation
from urdf_parser_py.urdf import URDF


def link_positions(description, names, states):
    """Each link's (frames, 3) position in the root link, from (frames, joints) joint positions."""
    robot, values = URDF.from_xml_string(description), dict(zip(names, states.T, strict=True))
    assert sorted(names) == sorted(joint.name for joint in robot.joints)
    found = {}

    def descend(link, position, rotation):
        found[link] = position
        for name, child in robot.child_map.get(link, []):
            joint = robot.joint_map[name]
            at, turned = position, rotation
            if joint.origin:
                at = at + turned.apply(joint.origin.xyz)
                turned = turned * Rotation.from_euler("xyz", joint.origin.rpy or (0, 0, 0))
            moved = np.outer(values[name], joint.axis)
            if joint.type == "prismatic":
                descend(child, at + turned.apply(moved), turned)
            else:
                descend(child, at, turned * Rotation.from_rotvec(moved))

    descend(robot.get_root(), np.zeros((len(states), 3)), Rotation.identity(len(states)))
    return found
