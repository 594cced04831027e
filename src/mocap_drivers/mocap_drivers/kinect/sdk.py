"""What the Kinect SDK reports, copied into plain values. All is in the sensor's own axes."""

import enum
from typing import Any, NamedTuple

import numpy as np

from mocap_core.arrays import Floats, Ints

Joint = enum.IntEnum(
    "Joint",
    "SpineBase SpineMid Neck Head ShoulderLeft ElbowLeft WristLeft HandLeft "
    "ShoulderRight ElbowRight WristRight HandRight HipLeft KneeLeft AnkleLeft FootLeft "
    "HipRight KneeRight AnkleRight FootRight SpineShoulder "
    "HandTipLeft ThumbLeft HandTipRight ThumbRight",
    start=0,
)
COUNT = len(Joint)
PARENTS = (-1, 0, 20, 2, 20, 4, 5, 6, 20, 8, 9, 10, 0, 12, 13, 14, 0, 16, 17, 18, 1, 7, 6, 11, 10)


def pair(part: str) -> list[int]:
    return [Joint[f"{part}Left"], Joint[f"{part}Right"]]


SHOULDERS, ELBOWS, WRISTS, PALMS = map(pair, ("Shoulder", "Elbow", "Wrist", "Hand"))
TIPS, THUMBS = map(pair, ("HandTip", "Thumb"))
HIPS, KNEES, ANKLES, FEET = map(pair, ("Hip", "Knee", "Ankle", "Foot"))

NOT_TRACKED, INFERRED, TRACKED = range(3)
HAND_OPEN, HAND_CLOSED, HAND_LASSO = 2, 3, 4
BODY_FRAMES = 32
"""FrameSourceTypes_Body."""
MOST_BODIES = 6
RATE = 30
TICK_NS = 100


class Body(NamedTuple):
    """A recording may lack whatever can be None."""

    id: str
    positions: Floats
    """(25, 3) metres: x to the sensor's left, y up, z out of the lens."""
    states: Ints
    """(25,) from `NOT_TRACKED` to `TRACKED`."""
    orientations: Floats | None = None
    """(25, 4) x y z w of the bone that ends at each joint; all zeros for a leaf."""
    hands: tuple[int, int] | None = None
    """The SDK's states, left and right."""
    hands_sure: tuple[bool, bool] = (True, True)
    lean: tuple[float, float] | None = None
    """To the performer's right, and forward."""
    lean_state: int = TRACKED


class Frame(NamedTuple):
    time_ns: int | None
    """On the sensor's clock, which pykinect2 0.1.0 does not pass on."""
    bodies: list[Body]
    floor: Floats | None = None
    """The floor's normal, and the sensor's height. All zeros if it has not been found."""


def copy_frame(frame: Any) -> Frame:
    """From what a runtime's `get_last_body_frame` returns."""
    ticks, plane = getattr(frame, "relative_time", None), frame.floor_clip_plane
    return Frame(
        None if ticks is None else int(ticks) * TICK_NS,
        [_copy_body(body) for body in frame.bodies if body.is_tracked],
        None if plane is None else np.array([plane.x, plane.y, plane.z, plane.w]),
    )


def _copy_body(body: Any) -> Body:
    # These are raw pointers, and iterating over one runs past the end of its memory.
    joints = [body.joints[index] for index in range(COUNT)]
    turns = [body.joint_orientations[index].Orientation for index in range(COUNT)]
    return Body(
        str(body.tracking_id),
        np.array([(each.Position.x, each.Position.y, each.Position.z) for each in joints]),
        np.array([each.TrackingState for each in joints]),
        np.array([(each.x, each.y, each.z, each.w) for each in turns]),
        (body.hand_left_state, body.hand_right_state),
        (bool(body.hand_left_confidence), bool(body.hand_right_confidence)),
        (body.lean.x, body.lean.y),
        body.lean_tracking_state,
    )
