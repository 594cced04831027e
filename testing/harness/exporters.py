"""Writes a known motion as BVH in the ways that various exporters do, with SciPy's rotations.

The skeletons follow each program's published joint names and conventions, not files from it.
"""

from dataclasses import dataclass, field

import numpy as np
from scipy.spatial.transform import Rotation

from mocap_core import rig
from mocap_core.motion import Motion
from mocap_core.poses import Poses

Y_UP = Rotation.from_matrix([[0, 1, 0], [0, 0, 1], [1, 0, 0]])
Z_UP = Rotation.from_euler("z", -90, degrees=True)
_TIPS = {"head": (0, 0, 0.18), "hand": (0, 0.09, 0), "toes": (0.06, 0, 0)}


def stroll(frames=60, offsets=rig.REST_OFFSETS):
    """Two seconds of walking round a bend, looking about, with every joint moving."""
    times = np.arange(frames) / 30
    phase = 2 * np.pi * times + 0.4

    def turn(x=0.0, y=0.0, z=0.0):
        angles = np.stack(np.broadcast_arrays(z, y, x, times)[:3], axis=-1)
        return Rotation.from_euler("ZYX", angles, degrees=True)

    sway = np.sin(phase)
    local = dict.fromkeys(rig.JOINTS[1:4], turn(2 * sway, 2 + sway, -3 * sway))
    local["hips"] = turn(2 * sway, 0, 20 + 25 * times + 5 * sway)
    local["neck"], local["head"] = turn(0, 4 * sway, 8 * sway), turn(0, 6 * sway, 15 * sway)
    for side, sign in (("left", 1), ("right", -1)):
        swing, lift = sign * sway, np.maximum(sign * np.cos(phase), 0)
        local[f"{side}_shoulder"] = turn(4 * swing, 0, 5 * swing)
        local[f"{side}_upper_arm"] = turn(-sign * (65 + 10 * swing), 25 * swing)
        local[f"{side}_lower_arm"] = turn(z=-sign * (40 - 25 * swing)) * turn(y=15 * swing)
        local[f"{side}_hand"] = turn(12 * swing, 0, 6 * swing)
        local[f"{side}_upper_leg"] = turn(0, -20 * swing - 18 * lift)
        local[f"{side}_lower_leg"] = turn(0, 4 + 55 * lift)
        local[f"{side}_foot"] = turn(0, 20 * swing - 4 - 20 * lift)
        local[f"{side}_toes"] = turn(0, -15 * lift)
    world = []
    for joint, parent in zip(rig.JOINTS, rig.PARENTS, strict=True):
        world.append(local[joint] if parent < 0 else world[parent] * local[joint])
    rotations = np.stack([each.as_quat() for each in world], axis=1)
    root = np.stack([0.8 * times, 0.6 * times, 0 * times], axis=-1)
    lowest = Poses.from_rotations(root, rotations, offsets).positions[..., 2].min(axis=1)
    root[:, 2] = 0.02 - lowest
    return Motion("stroll", times, Poses.from_rotations(root, rotations, offsets))


@dataclass
class Exporter:
    trunk: str
    """Names from hips to head."""
    arm: str
    """Names from the collar bone to the hand. {S} is Left, {s} left, {L} L and {l} l."""
    leg: str
    prefix: str = ""
    axes: Rotation = Y_UP
    unit: float = 0.01
    order: str = "ZXY"
    bone_axis: int | None = None
    """Each joint's own axis that lies along its bone; None if zero rotations are a pose."""
    flipped: bool = False
    """Bones on the right point along the negative axis."""
    arm_drop: float = 0
    leg_splay: float = 0
    root: str = ""
    """A joint that stays at the origin."""
    translations: bool = False
    """Every joint has six channels."""
    extras: tuple = ()
    """Any of: fingers, eyes, end_joints, inline_twist, leaf_twist, ik, vertebrae, tail."""
    without: tuple = ()
    """Rig joints to leave out, with all below them."""
    nameless: bool = False
    t_pose_first: bool = False

    def bvh(self, motion):
        poses = motion.poses
        if self.t_pose_first:
            t_pose = Poses.from_rotations(
                poses.positions[0, 0], Poses.t_pose().rotations, poses[0].offsets()
            )
            poses = Poses.stack([t_pose, *(poses[i] for i in range(len(poses)))])
        lines, columns = ["HIERARCHY"], []
        self._write(self._tree(poses), None, lines, columns)
        step = motion.times[1] - motion.times[0]
        lines += ["MOTION", f"Frames: {len(poses)}", f"Frame Time: {step:.7f}"]
        lines += [" ".join(f"{value:.6f}" for value in row) for row in np.hstack(columns)]
        return "\n".join(lines) + "\n"

    def _tree(self, poses):
        offsets = poses[0].offsets()
        names = self.trunk.split(",")
        for limb in (self.arm, self.leg):
            for side in rig.SIDES:
                spelled = limb.format(S=side.title(), s=side, L=side[0].upper(), l=side[0])
                names += spelled.split(",")
        top = _Joint(self.root, np.zeros((len(poses), 3)), Rotation.identity(len(poses)))
        top.turn = top.turn * self.axes.inv()
        ends = {-1: top}
        for index, (role, parent) in enumerate(zip(rig.JOINTS, rig.PARENTS, strict=True)):
            if role in self.without or parent not in ends:
                continue
            part, sign = role.split("_", 1)[-1], -1 if role.startswith("right") else 1
            bone = np.multiply(_TIPS.get(part, 0), (1, sign, 1))
            bone = offsets[rig.PARENTS.index(index)] if index in rig.PARENTS else bone
            moving = Rotation.from_quat(poses.rotations[:, index])
            joint = _Joint(
                names[index], poses.positions[:, index], moving * self._frame(role, bone)
            )
            joint.slides, joint.body = index == 0, moving
            ends[parent].children.append(joint)
            ends[index] = self._dress(joint, role, bone, sign)
        if "ik" in self.extras:
            for limb in ("foot", "hand"):
                holder = _Joint(f"ik_{limb}_root", top.at, top.turn)
                top.children.append(holder)
                for side in rig.SIDES:
                    followed = ends[rig.index(f"{side}_{limb}")]
                    name = f"ik_{limb}_{side[0]}"
                    holder.children.append(_Joint(name, followed.at, followed.turn, slides=True))
        return top if self.root else top.children[0]

    def _dress(self, joint, role, bone, sign):
        """Adds the extra joints around one of the rig's. Returns the one that its children use."""
        part, name = role.split("_", 1)[-1], joint.name
        if part in ("upper_arm", "lower_arm", "upper_leg", "lower_leg"):
            if "inline_twist" in self.extras:
                return joint.add(f"{name}Roll", bone * 0.55)
            if "leaf_twist" in self.extras:
                joint.add(f"{name}_twist_01", bone * 0.5).add(None, bone * 0.3)
        if role in ("spine", "chest", "neck") and "vertebrae" in self.extras:
            return joint.add(f"{name}b", bone * 0.5)
        if role == "hips" and "tail" in self.extras:
            link = joint
            for number in range(5):
                link = link.add(f"Tail{number}", (-0.15, 0, -0.03))
        if role == "head" and "eyes" in self.extras:
            for eye, y in (("LeftEye", 0.03), ("RightEye", -0.03)):
                joint.add(eye, (0.08, y, 0.07)).add(None, (0.02, 0, 0))
        if part == "hand" and "fingers" in self.extras:
            for finger, x, y in (
                ("Thumb", 3, 3),
                ("Index", 2, 9),
                ("Middle", 0, 9.5),
                ("Pinky", -4, 8),
            ):
                link = joint.add(f"{name}{finger}1", (x / 100, sign * y / 100, 0))
                onward = (0.02 * (finger == "Thumb"), sign * 0.03, 0)
                link.add(f"{name}{finger}2", onward).add(f"{name}{finger}3", onward).add(
                    None, onward
                )
        elif part in _TIPS and "end_joints" in self.extras:
            joint.add(f"{name}Top_End", bone).add(None, bone)
        elif part in _TIPS:
            joint.add(None, bone)
        return joint

    def _frame(self, role, bone):
        """The joint's own axes when the body is in a T-pose."""
        sign = -1 if role.startswith("right") else 1
        if self.bone_axis is None:
            tilt = self.arm_drop if role.endswith(("arm", "hand")) else 0
            tilt = -self.leg_splay if role.endswith("leg") else tilt
            return Rotation.from_euler("x", sign * tilt, degrees=True) * self.axes.inv()
        along = np.array([0, 0, 1.0]) if role in rig.JOINTS[:6] else bone / np.linalg.norm(bone)
        along = along * (sign if self.flipped else 1)
        second = np.cross(along, (0, 0, 1) if abs(along[1]) > 0.7 else (0, 1, 0))
        second /= np.linalg.norm(second)
        columns = np.roll([along, second, np.cross(along, second)], self.bone_axis, axis=0)
        frame = Rotation.from_matrix(columns.T)
        if self.flipped and role.endswith("hand"):  # Unreal rolls its hands a quarter turn.
            frame = Rotation.from_rotvec(along * np.pi / 2) * frame
        return frame

    def _write(self, joint, parent, lines, columns):
        if parent is None:
            shift, turn = self.axes.apply(joint.at), self.axes * joint.turn
        else:
            shift = parent.turn.inv().apply(joint.at - parent.at)
            turn = parent.turn.inv() * joint.turn
        shift = shift / self.unit
        offset = "OFFSET " + " ".join(f"{value:.6f}" for value in shift[0])
        if joint.name is None:
            lines += ["End Site", "{", offset, "}"]
            return
        name = f"j{len(lines)}" if self.nameless else self.prefix + joint.name
        channels = [f"{axis}rotation" for axis in self.order]
        if parent is None or joint.slides or self.translations:
            channels = ["Xposition", "Yposition", "Zposition", *channels]
            columns.append(shift)
        columns.append(turn.as_euler(self.order, degrees=True))
        lines += [f"{'JOINT' if parent else 'ROOT'} {name}", "{", offset]
        lines.append(f"CHANNELS {len(channels)} {' '.join(channels)}")
        # Exporters agree on no order of branches, so none may be relied on.
        for child in joint.children[:: -1 if self.nameless else 1]:
            self._write(child, joint, lines, columns)
        if not joint.children:
            lines += ["End Site", "{", "OFFSET 0 0 0", "}"]
        lines.append("}")


@dataclass
class _Joint:
    name: str | None
    at: np.ndarray
    turn: Rotation
    body: Rotation | None = None
    slides: bool = False
    children: list = field(default_factory=list)

    def add(self, name, offset):
        """A joint fixed to this one, at `offset` in the T-pose's axes."""
        child = _Joint(name, self.at + self.body.apply(np.array(offset)), self.turn, self.body)
        self.children.append(child)
        return child


_HUMAN_IK = (
    "Hips,Spine,Spine1,Spine2,Neck,Head",
    "{S}Shoulder,{S}Arm,{S}ForeArm,{S}Hand",
    "{S}UpLeg,{S}Leg,{S}Foot,{S}ToeBase",
)
_UNREAL = (
    "pelvis,spine_01,spine_02,spine_03,neck_01,head",
    "clavicle_{l},upperarm_{l},lowerarm_{l},hand_{l}",
    "thigh_{l},calf_{l},foot_{l},ball_{l}",
)
EXPORTERS = {
    "plain": Exporter(*_HUMAN_IK),
    "mixamo": Exporter(*_HUMAN_IK, prefix="mixamorig:", extras=("fingers", "end_joints")),
    "mixamo_bones_along_y": Exporter(
        *_HUMAN_IK, prefix="mixamorig_", bone_axis=1, order="XYZ", extras=("fingers", "end_joints")
    ),
    "unreal": Exporter(
        *_UNREAL,
        axes=Z_UP,
        order="ZYX",
        bone_axis=0,
        flipped=True,
        root="root",
        extras=("fingers", "leaf_twist", "ik"),
    ),
    "unreal_through_blender": Exporter(
        *_UNREAL, axes=Z_UP, unit=1, arm_drop=50, leg_splay=7, root="root", extras=("ik",)
    ),
    "axis_neuron": Exporter(
        *_HUMAN_IK, order="YXZ", translations=True, extras=("fingers", "vertebrae")
    ),
    "mocopi": Exporter(
        "root,torso_1,torso_4,torso_7,neck_1,head",
        "{l}_shoulder,{l}_up_arm,{l}_low_arm,{l}_hand",
        "{l}_up_leg,{l}_low_leg,{l}_foot,{l}_toes",
        translations=True,
        extras=("vertebrae",),
    ),
    "brekel": Exporter(
        "waist,spine,spine1,chest,neck,head",
        "collar_{L},upperArm_{L},foreArm_{L},hand_{L}",
        "upperLeg_{L},lowerLeg_{L},foot_{L},toes_{L}",
        root="reference",
        translations=True,
        t_pose_first=True,
    ),
    "motionbuilder_rolls": Exporter(
        *_HUMAN_IK, prefix="L_Armstrong_", unit=0.0254, root="Reference", extras=("inline_twist",)
    ),
    "biped": Exporter(
        "Pelvis,Spine,Spine1,Spine2,Neck,Head",
        "{L} Clavicle,{L} UpperArm,{L} Forearm,{L} Hand",
        "{L} Thigh,{L} Calf,{L} Foot,{L} Toe0",
        prefix="Bip01 ",
        bone_axis=0,
        unit=0.001,
        t_pose_first=True,
    ),
    "vroid": Exporter(
        "C_Hips,C_Spine,C_Chest,C_UpperChest,C_Neck,C_Head",
        "{L}_Shoulder,{L}_UpperArm,{L}_LowerArm,{L}_Hand",
        "{L}_UpperLeg,{L}_LowerLeg,{L}_Foot,{L}_ToeBase",
        prefix="J_Bip_",
        unit=1,
        arm_drop=90,
        extras=("eyes", "tail"),
    ),
}
