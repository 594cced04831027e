"""Bodies from rules alone: a torso hung under the head, stepping legs and two-bone arms."""

import numpy as np

from mocap_body.method import State, Tracking
from mocap_body.procedural import arms, facing, gait, legs, torso
from mocap_body.settings import BodySettings
from mocap_core import rig
from mocap_core.poses import Poses

HEADROOM = 1.008
"""Nobody stands with a ruler-straight spine, so the bones add up to more than standing height."""

_HEAD = rig.index("head")
_ARMS = np.transpose([rig.pair(joint) for joint in ("shoulder", "upper_arm", "lower_arm", "hand")])
_LEGS = np.transpose([rig.pair(joint) for joint in ("upper_leg", "lower_leg", "foot", "toes")])


class Procedural:
    memory = np.dtype(
        [
            ("facing", facing.MEMORY),
            ("torso", torso.MEMORY),
            ("gait", gait.MEMORY),
            ("legs", legs.MEMORY),
            ("arms", arms.MEMORY),
        ]
    )

    def __init__(self, settings: BodySettings) -> None:
        self._glance_s = settings.glance_time

    def start(self, state: State, tracking: Tracking) -> None:
        tracking = tracking._replace(scale=tracking.scale * HEADROOM)
        faces = facing.start(state["facing"], tracking)
        trunk = torso.start(state["torso"], tracking, faces)
        feet = gait.start(state["gait"], tracking, trunk)
        legs.pose(state["legs"], tracking.settled(), trunk, feet)
        arms.start(state["arms"], tracking, trunk, feet)

    def step(self, state: State, tracking: Tracking) -> Poses:
        tracking = tracking._replace(scale=tracking.scale * HEADROOM)
        stance = gait.stance(state["gait"])
        faces = facing.turn(state["facing"], tracking, stance.velocity, self._glance_s)
        trunk = torso.hang(state["torso"], tracking, faces, stance)
        feet = gait.step(state["gait"], tracking, trunk)

        rotations = np.empty_like(tracking.trackers.rotations)
        rotations[:, :_HEAD] = trunk.rotations
        rotations[:, _HEAD] = tracking.trackers.rotation("head")
        rotations[:, _LEGS] = legs.pose(state["legs"], tracking, trunk, feet)
        rotations[:, _ARMS], hands_tracked = arms.pose(state["arms"], tracking, trunk, feet)

        offsets = rig.REST_OFFSETS * tracking.scale[:, None, None]
        bodies = Poses.from_rotations(trunk.hips, rotations, offsets, rig.INFERRED)
        given, hands = tracking.trackers.confidences, rig.pair("hand")
        bodies.confidences[:, _HEAD] = given[:, _HEAD]
        bodies.confidences[:, hands] = np.where(hands_tracked, given[:, hands], rig.INFERRED)
        return bodies
