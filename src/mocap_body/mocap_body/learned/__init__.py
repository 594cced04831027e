"""Bodies from a small recurrent network, then IK and foot locking."""

import numpy as np

from mocap_body import finish
from mocap_body.curves import ramp
from mocap_body.learned import model, network, senses
from mocap_body.method import State, Tracking
from mocap_body.settings import BodySettings
from mocap_core import kinematics, quat, rig
from mocap_core.arrays import Floats, unit
from mocap_core.poses import Poses

CAUTION = 0.7
"""Added to each contact's log-odds, since the network is too sure of itself with strangers."""
HEDGING = (0.3, 0.7)
"""Contacts over which the favoured foot comes to be planted. Both are from held-out people."""

_TRACKERS = [rig.index(joint) for joint in rig.THREE_POINTS]


class Learned:
    memory = np.dtype(
        [
            ("senses", senses.MEMORY),
            ("hidden", np.float32, network.HIDDEN),
            ("outputs", np.float32, network.OUTPUTS),
            ("finish", finish.MEMORY),
        ],
        align=True,
    )

    def __init__(self, settings: BodySettings) -> None:
        self._model = model.load(settings.model or model.SHIPPED)

    def start(self, state: State, tracking: Tracking) -> None:
        """A zeroed record already means a newcomer, as it did in training."""

    def step(self, state: State, tracking: Tracking) -> Poses:
        outputs = self._predict(state, tracking)
        rotations = _rotations(outputs, state["senses"]["heading"])
        offsets = self._model.offsets * tracking.scale[:, None, None]
        positions = kinematics.forward(np.zeros(3), rotations, offsets)
        positions += (tracking.trackers.position("head") - positions[:, _TRACKERS[0]])[:, None]
        rough = Poses(positions, rotations, np.full(positions.shape[:-1], rig.INFERRED))
        contacts = _decided(network.contacts(np, outputs[:, network.AXES :] + CAUTION))
        return finish.finish(state["finish"], tracking, rough, offsets, contacts)

    def _predict(self, state: State, tracking: Tracking) -> Floats:
        trackers, weights = tracking.trackers, self._model.weights
        dt = np.where(state["finish"]["known"], tracking.dt, network.FIRST_STEP_S)
        points = trackers.positions[:, _TRACKERS]
        points[..., 2] -= tracking.ground(points[:, 0, :2])[:, None]
        tracked = trackers.confidences[:, _TRACKERS] > rig.LOST
        inputs = senses.sense(
            state["senses"], points, trackers.rotations[:, _TRACKERS], tracked, tracking.scale, dt
        )

        dt = dt[:, None].astype(np.float32)
        encoded, hidden = network.encode(np, weights, inputs), state["hidden"].copy()
        drive = network.dense(weights, "drive", encoded)
        hidden = network.remember(np, hidden, drive, network.dense(weights, "recall", hidden), dt)
        outputs = network.decode(np, weights, hidden, encoded)
        smoothed: Floats = network.smooth(np, state["outputs"], outputs, dt)
        state["hidden"], state["outputs"] = hidden, smoothed
        return smoothed


def _decided(contacts: Floats) -> Floats:
    """Where the network hedges, the foot that it favours takes the weight, or both would skate."""
    favoured = ramp(contacts, *HEDGING) * ramp(contacts - contacts[:, ::-1], -0.15, 0.0)
    decided: Floats = np.maximum(contacts, favoured)
    return decided


def _rotations(outputs: Floats, heading: Floats) -> Floats:
    """(players, 22, 4) in the world."""
    axes = network.axes(np, outputs.T.copy(), heading.astype(np.float32))
    return unit(quat.from_matrix(np.transpose(axes)).astype(float, order="C"))
