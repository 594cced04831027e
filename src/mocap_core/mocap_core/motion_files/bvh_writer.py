"""Motions as the BVH that most programs expect: centimetres, y up, a T-pose facing +z, ZXY."""

from collections.abc import Iterator, Sequence
from typing import IO

import numpy as np

from mocap_core import kinematics, quat, rig
from mocap_core.arrays import Floats
from mocap_core.axes import Y_UP
from mocap_core.motion_files import humanoid
from mocap_core.motion_files.reels import EvenClock, Reel
from mocap_core.poses import Poses

_CENTIMETRES = 100
_ROTATIONS = "Zrotation Xrotation Yrotation"


def write_bvh(file: IO[bytes], reels: Sequence[Reel]) -> None:
    """Each performer is a ROOT. Limbs that are lost throughout are left out."""
    clock, lines, tables = EvenClock(reels), ["HIERARCHY"], []
    for number, reel in enumerate(reels, start=1):
        seen = (reel.best > rig.LOST).tolist()
        for joint in reversed(range(1, rig.COUNT)):
            seen[rig.PARENTS[joint]] |= seen[joint]
        seen[0] = True
        offsets = Y_UP.vectors_out(reel.first.poses[0].offsets()) * _CENTIMETRES
        lines += _joint_lines(0, offsets, seen, humanoid.prefix(number, len(reels)))
        tables.append(_channels(reel.sampled(clock), seen))
    lines += ["MOTION", f"Frames: {clock.frames}", f"Frame Time: {clock.step:.9f}", ""]
    file.write("\n".join(lines).encode())
    for blocks in zip(*tables, strict=True):
        np.savetxt(file, np.hstack(blocks), fmt="%.4f")


def _channels(blocks: Iterator[Poses], seen: list[bool]) -> Iterator[Floats]:
    before: Floats = np.zeros((1, sum(seen), 3))
    for poses in blocks:
        local = Y_UP.rotations_out(kinematics.to_local(poses.rotations))[:, seen]
        # Unwrapped, so that a program that interpolates the angles does not spin a joint round.
        angles = np.unwrap(np.concatenate([before, quat.to_euler("zxy", local)]), axis=0)[1:]
        before = angles[-1:]
        root = Y_UP.vectors_out(poses.position("hips")) * _CENTIMETRES
        yield np.hstack([root, np.degrees(angles).reshape(len(poses), -1)])


def _joint_lines(joint: int, offsets: Floats, seen: list[bool], prefix: str) -> Iterator[str]:
    """The rig lists its joints depth first, so the channels come in the rig's order."""
    yield f"{'JOINT' if joint else 'ROOT'} {prefix}{humanoid.NAMES[joint]}"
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
        tip = Y_UP.vectors_out(np.array(humanoid.TIPS.get(rig.JOINTS[joint], (0, 0, 0)), float))
        yield from ("\tEnd Site", "\t{", f"\t{_offset_line(tip * _CENTIMETRES)}", "\t}")
    yield "}"


def _offset_line(offset: Floats) -> str:
    return "\tOFFSET " + " ".join(f"{round(value, 4) + 0.0:.4f}" for value in offset)
