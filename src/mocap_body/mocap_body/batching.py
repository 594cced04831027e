"""The bodies of several frames as one batch, and back."""

from collections.abc import Sequence

import numpy as np

from mocap_core.arrays import Bools, Floats, Ints
from mocap_core.frames import BodyFrame
from mocap_core.poses import Poses


def select(frame: BodyFrame, bodies: Ints | list[int]) -> BodyFrame:
    """The frame with only some of its bodies, given in order."""
    if len(bodies) == len(frame.ids):
        return frame
    return BodyFrame(
        frame.origin,
        tuple(frame.ids[body] for body in bodies),
        tuple(frame.names[body] for body in bodies),
        frame.poses[bodies],
        None if frame.heights is None else frame.heights[bodies],
    )


def join(groups: Sequence[Poses]) -> Poses:
    """The bodies of several groups as one, in double precision."""
    return Poses(
        np.concatenate([poses.positions for poses in groups], dtype=float),
        np.concatenate([poses.rotations for poses in groups], dtype=float),
        np.concatenate([poses.confidences for poses in groups], dtype=float),
    )


def put(bodies: Poses, who: Ints | Bools, some: Poses) -> None:
    bodies.positions[who] = some.positions
    bodies.rotations[who] = some.rotations
    bodies.confidences[who] = some.confidences


def share_out(
    frames: Sequence[BodyFrame], kept: Bools, bodies: Poses, heights: Floats | None = None
) -> dict[int, BodyFrame]:
    """Frames like these, by index, with `bodies` for those that are `kept` and with no others."""
    everyone, shared, start, taken = bool(kept.all()), {}, 0, 0
    for index, frame in enumerate(frames):
        end = start + len(frame.ids)
        some = frame if everyone else select(frame, np.flatnonzero(kept[start:end]))
        if some.ids:
            own = slice(taken, taken + len(some.ids))
            sizes = None if heights is None else heights[own]
            shared[index] = BodyFrame(frame.origin, some.ids, some.names, bodies[own], sizes)
        start, taken = end, taken + len(some.ids)
    return shared
