"""The constants of a state message, and the records that the kernels work on."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from mocap_core import rig

Table: TypeAlias = NDArray[Any]
"""An array of one of the record types below."""
Bytes: TypeAlias = NDArray[np.uint8]

JOINTS = rig.COUNT
PARENTS = np.array(rig.PARENTS)
ALL_JOINTS = (1 << JOINTS) - 1

KEY, CUT, RIGID, AGE, BONES, CONFIDENCES, PREDICTED = (1 << bit for bit in range(7))

ROOT_STEP_M = 0.002
BONE_STEP_M = 0.001
# Nothing hangs from a hand or the toes, so their error moves no other joint.
ROTATION_STEPS = np.array([0.036 if j.endswith(("hand", "toes")) else 0.012 for j in rig.JOINTS])
WIDTHS = np.array([0, 1, 2, 3, 4, 6, 10, 24])

HEADER_BYTES = 9
MAX_RECORD_BYTES = 2 + 1 + 4 + (3 + 6 * JOINTS) + 6 + ((JOINTS + 1) * (3 + 3 * 24) + 7) // 8

DEPTH = 64
"""Samples kept of each slot: a second at 60 Hz. A client whose base is older gets a keyframe."""

SAMPLE = np.dtype(
    [
        ("stamp", "i8"),  # Ticks
        ("confidences", "i8"),  # Two bits a joint
        ("triples", "i4", (JOINTS + 1, 3)),  # The root, then the rotations
        ("bones", "i2", (JOINTS, 3)),
        ("pose", "f4", (JOINTS, 7)),  # What a client decodes: position, then rotation
    ],
    align=True,
)

# A slot's samples are numbered by a *version* that never restarts, even for a new occupant.
SLOT = np.dtype(
    [
        ("first", "i8"),  # The occupant's first version
        ("newest", "i8"),  # Below `first` while there is no sample
        ("cut_at", "i8"),  # The versions at which things last changed
        ("confidences_at", "i8"),
        ("bones_at", "i8", (JOINTS,)),
        ("epoch", "i8"),
        ("due", "f8"),  # Ticks; see rates.py
        ("rigid", "?"),
    ],
    align=True,
)

# What the clients of one cohort hold of one slot.
HELD = np.dtype(
    [
        ("version", "i8"),  # -1 for nothing
        ("previous", "i8"),  # The one before, which their prediction also uses
        ("considered", "i8"),  # The newest version that was sent or passed over
        ("due", "f8"),
        ("predicted", "?"),  # Whether dead reckoning has skipped a frame since `version`
    ],
    align=True,
)

# One record to send: `version` of `slot`, for a client that holds `base`.
PICK = np.dtype([("slot", "i8"), ("version", "i8"), ("base", "i8"), ("predicted", "?")], align=True)


def nothing_held(slots: int) -> Table:
    return np.full(slots, np.array((-1, -1, -1, 0.0, False), HELD))
