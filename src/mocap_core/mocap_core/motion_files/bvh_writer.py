"""Motions as the BVH that most programs expect: centimetres, y up, a T-pose facing +z, ZXY."""

from collections.abc import Iterator, Sequence
from typing import IO

import numpy as np

from mocap_core import kinematics, quat, rig
from mocap_core.arrays import Floats
from mocap_core.axes import Y_UP
from mocap_core.motion import Motion

_CENTIMETRES = 100
_ROTATIONS = "Zrotation Xrotation Yrotation"
# MotionBuilder's names, which Unity, Blender and Unreal map to their own humanoids.
_TRUNK_NAMES = ("Hips", "Spine", "Spine1", "Spine2", "Neck", "Head")
_ARM_NAMES = ("Shoulder", "Arm", "ForeArm", "Hand")
_LEG_NAMES = ("UpLeg", "Leg", "Foot", "ToeBase")
_NAMES = _TRUNK_NAMES + tuple(
    side.capitalize() + name
    for limb in (_ARM_NAMES, _LEG_NAMES)
    for side in rig.SIDES
    for name in limb
)
_TIPS = {
    "head": (0, 0, 0.17),
    "left_hand": (0, 0.17, 0),
    "right_hand": (0, -0.17, 0),
    "left_toes": (0.06, 0, 0),
    "right_toes": (0.06, 0, 0),
}


def write_bvh(file: IO[bytes], motions: Sequence[Motion]) -> None:
    """Each performer is a ROOT. Limbs that are lost throughout are left out."""
    times, frame_time = _even_times(motions)
    lines, columns = ["HIERARCHY"], []
    for number, motion in enumerate(motions, start=1):
        poses = motion.at(times)
        seen = (motion.poses.confidences.max(axis=0) > rig.LOST).tolist()
        for joint in reversed(range(1, rig.COUNT)):
            seen[rig.PARENTS[joint]] |= seen[joint]
        seen[0] = True
        offsets = Y_UP.vectors_out(poses[0].offsets()) * _CENTIMETRES
        prefix = f"performer{number}:" if len(motions) > 1 else ""
        lines += _joint_lines(0, offsets, seen, prefix)
        local = Y_UP.rotations_out(kinematics.to_local(poses.rotations))[:, seen]
        # Unwrapped, so that a program that interpolates the angles does not spin a joint round.
        angles = np.degrees(np.unwrap(quat.to_euler("zxy", local), axis=0))
        root = Y_UP.vectors_out(poses.position("hips")) * _CENTIMETRES
        columns += [root, angles.reshape(len(times), -1)]
    lines += ["MOTION", f"Frames: {len(times)}", f"Frame Time: {frame_time:.9f}", ""]
    file.write("\n".join(lines).encode())
    np.savetxt(file, np.hstack(columns), fmt="%.4f")


def _even_times(motions: Sequence[Motion]) -> tuple[Floats, float]:
    """BVH has one steady rate: the fastest performer's."""
    steps = [_step(motion.times) for motion in motions if len(motion.times) > 1]
    step = max(min(steps, default=1 / 60), 1e-3)
    start = min(motion.times[0] for motion in motions)
    duration = max(motion.duration for motion in motions) - start
    return start + np.arange(round(duration / step) + 1) * step, step


def _step(times: Floats) -> float:
    """The usual time between frames, whatever the rounding, jitter and gaps."""
    steps = np.diff(times)
    usual = np.sort(steps)[len(steps) // 2]
    return float(steps[np.abs(steps - usual) <= usual / 2].mean())


def _joint_lines(joint: int, offsets: Floats, seen: list[bool], prefix: str) -> Iterator[str]:
    """The rig lists its joints depth first, so the channels come in the rig's order."""
    yield f"{'JOINT' if joint else 'ROOT'} {prefix}{_NAMES[joint]}"
    yield "{"
    yield _offset_line(offsets[joint])
    position = "6 Xposition Yposition Zposition" if joint == 0 else "3"
    yield f"\tCHANNELS {position} {_ROTATIONS}"
    children = [
        child for child, parent in enumerate(rig.PARENTS) if parent == joint and seen[child]
    ]
    for child in children:
        yield from (f"\t{line}" for line in _joint_lines(child, offsets, seen, prefix))
    if not children:
        tip = Y_UP.vectors_out(np.array(_TIPS.get(rig.JOINTS[joint], (0, 0, 0)), float))
        yield from ("\tEnd Site", "\t{", f"\t{_offset_line(tip * _CENTIMETRES)}", "\t}")
    yield "}"


def _offset_line(offset: Floats) -> str:
    return "\tOFFSET " + " ".join(f"{round(value, 4) + 0.0:.4f}" for value in offset)
