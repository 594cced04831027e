"""Made-up fingers for the simulators, since recordings on the rig have none."""

import numpy as np

from mocap_core import fingers, kinematics, quat
from mocap_core.arrays import Floats, X
from mocap_core.poses import Poses
from mocap_drivers.gloves import PARENTS, WRISTS

# A left hand in metres, roughly an adult's: each knuckle from the wrist, and two bones beyond it.
_LEFT = (
    ((0.03, 0.02, 0.0), 0.040, 0.030),
    ((0.03, 0.08, 0.0), 0.045, 0.028),
    ((0.01, 0.08, 0.0), 0.047, 0.031),
    ((-0.01, 0.08, 0.0), 0.044, 0.028),
    ((-0.03, 0.07, 0.0), 0.036, 0.022),
)
_BONES = [bone for knuckle, a, b in _LEFT for bone in (knuckle, (0, a, 0), (0, b, 0))]
_OFFSETS = np.array([(0, 0, 0), *_BONES]) * np.array([[(1, 1, 1)], [(1, -1, 1)]])
_PHASES = np.arange(2 * fingers.COUNT).reshape(2, -1) // 3 * 0.7


def curls(at_s: float) -> Floats:
    """(2, 15, 4) as in `HandFrame`: a wave that closes one finger after another."""
    angles = 0.5 - 0.5 * np.cos(np.pi * at_s - _PHASES)
    return quat.about(X, angles * np.array([[-1], [1]]))


def hands(poses: Poses, at_s: float) -> tuple[Floats, Floats]:
    """World positions (..., 2, 16, 3) and rotations of each wrist and its curling fingers."""
    wrists = poses.rotations[..., WRISTS, None, :]
    local = np.broadcast_to(curls(at_s), (*wrists.shape[:-2], fingers.COUNT, 4))
    world = kinematics.to_world(np.concatenate([wrists, local], axis=-2), PARENTS)
    return kinematics.forward(poses.positions[..., WRISTS, :], world, _OFFSETS, PARENTS), world
