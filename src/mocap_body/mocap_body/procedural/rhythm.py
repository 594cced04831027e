"""Where in its stride a body is, read from the swing of the arms and the bob of the head.

A stride's phase runs from 0 to 1, starting as the left foot lands. Without these cues the legs
would still walk, but out of time with the tracked arms, which looks wrong at once.
"""

from typing import NamedTuple

import numpy as np

from mocap_body.curves import Values, follow, ramp
from mocap_body.geometry import flat, heading, shorten
from mocap_body.method import State, Tracking
from mocap_core import rig
from mocap_core.arrays import Bools, Floats

# Each field has two signals: how far the right hand leads the left, and the head's height.
MEMORY = np.dtype(
    [
        ("last", float, 2),
        ("mean", float, 2),
        ("speed", float, 2),
        ("hands_tracked", bool),
        ("bounce", float),  # Mean square of the head's vertical speed
    ]
)

CYCLES = np.array([1, 2])  # In each stride
FULL_STRENGTH = np.array([0.2, 0.015])  # Metres of amplitude
# The phases at which the right hand is foremost and the head is highest.
WALKING_PEAKS = np.array([-0.07, 0.28])
RUNNING_PEAKS = np.array([-0.17, 0.38])
PULL = np.array([0.75, 0.55])  # The most that each may hurry or hold the stride, as a share
SPEED_LAG_S = 0.02
MEAN_LAG_S = np.array([0.5, 0.25])
_HANDS = rig.pair("hand")


class Beat(NamedTuple):
    offset: Floats
    speed: Floats
    """(players, 2) of the two signals."""
    bounce: Floats
    """(players,) the head's recent vertical speed, which tells a jog from a walk."""


def start(state: State, tracking: Tracking, yaw: Floats) -> None:
    state["last"], _ = _signals(tracking, yaw)
    state["mean"][:, 1] = state["last"][:, 1]


def listen(state: State, tracking: Tracking, yaw: Floats) -> Beat:
    dt = tracking.dt[:, None]
    signals, tracked = _signals(tracking, yaw)
    change = signals - state["last"]
    change[:, 0] *= tracked & state["hands_tracked"]
    state["last"], state["hands_tracked"] = signals, tracked
    speed = follow(state["speed"], change / dt, SPEED_LAG_S, dt)
    mean = follow(state["mean"], signals, MEAN_LAG_S, dt)
    bounce = follow(state["bounce"], np.minimum(speed[:, 1] ** 2, 0.5), 0.3, tracking.dt)
    scale = tracking.scale[:, None]
    return Beat((signals - mean) / scale, speed / scale, np.sqrt(bounce))


def claims(beat: Beat, stride_rate: Floats, travel: Values, running: Floats) -> Values:
    """(players, 2) each signal's claim: the angle is its cycle's phase, the length its strength."""
    omega = 2 * np.pi * stride_rate[:, None] * CYCLES
    # Undo what the two filters do to a wave of this frequency.
    offset_gain = 1j * omega * MEAN_LAG_S / (1 + 1j * omega * MEAN_LAG_S)
    speed_gain = 1j * omega / (1 + 1j * omega * SPEED_LAG_S)
    wave = 1j * (beat.offset * speed_gain.conj() - beat.speed * offset_gain.conj())
    wave /= (speed_gain * offset_gain.conj()).imag
    peaks = WALKING_PEAKS + running[:, None] * (RUNNING_PEAKS - WALKING_PEAKS)
    wave = shorten(wave / FULL_STRENGTH, 1.0) * heading(2 * np.pi * CYCLES * peaks)
    # Going backward, a foot lands behind, so the arms mean the opposite. A side-step has no
    # arm swing, and one bob for both feet.
    along = np.cos(np.angle(travel))
    wave *= np.stack([along, along**2], axis=-1)
    return wave


def left_swings(claims: Values) -> Floats:
    """From 1 if the arms say that the left foot is due to swing, to -1 for the right."""
    agreement: Floats = (claims[:, 0] / heading(np.array(2 * np.pi * 0.7))).real
    return agreement


def hurry(claims: Values, phase: Floats) -> Floats:
    """The share by which a stride at `phase` should speed up, to fall in with the claims."""
    error = claims / heading(2 * np.pi * CYCLES * phase[:, None])
    # The bob is the same on either foot, so it must not hold a stride on the wrong one.
    wrong_foot = ramp(-error[:, 0].real, 0.0, 0.5)
    arms = np.abs(error[:, 0]) * np.tanh(np.angle(error[:, 0]))
    share: Floats = PULL[0] * arms + PULL[1] * error[:, 1].imag * (1 - wrong_foot)
    return share


def _signals(tracking: Tracking, yaw: Floats) -> tuple[Floats, Bools]:
    trackers = tracking.trackers
    left, right = flat(trackers.positions[:, _HANDS]).T
    tracked = trackers.confidences[:, _HANDS].min(axis=1) > rig.LOST
    lead = ((right - left) / heading(yaw)).real * tracked
    return np.stack([lead, trackers.position("head")[:, 2]], axis=-1), tracked
