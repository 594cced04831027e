"""The acts. Each starts at its origin facing +x, but for the walker, who circles it."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from mocap_core import rig
from mocap_core.motion import Motion
from mocap_drivers.scripted.choreography import Choreography
from mocap_drivers.scripted.puppet import HANGING, Hand
from mocap_drivers.scripted.settings import ScriptedSettings

RATE = 60

STEP_LENGTH, STEP_S = 0.58, 0.56
GRIP = 0.275
"""Metres between the wrists around a basketball, whoever holds it."""

_ON_HIP = Hand(0.03, 0.21, -0.39, 40, -35)
_READY = Hand(0.2, 0.27, -0.43, 35, 0)


def scale_of(settings: ScriptedSettings) -> float:
    return settings.height / rig.REST_STATURE


def perform(settings: ScriptedSettings, performer: str) -> Motion:
    """One loop of the act at about `RATE`. Its first frame follows on from its last."""
    act = ACTS[settings.act](settings)
    times = np.linspace(0, act.seconds, round(act.seconds * RATE), endpoint=False)
    return Motion(performer, times, act.at(times + settings.phase, scale_of(settings)))


def walk(settings: ScriptedSettings) -> Choreography:
    """Strolls anticlockwise, glancing about, and stops twice a lap to look toward the middle."""
    radius = settings.radius / scale_of(settings)
    steps = math.ceil(math.pi * radius / STEP_LENGTH) + 1
    # Each half lap starts and ends with half a step. Keys fall mid-stance and as a heel lands.
    paces = np.array([0.25, 0.75, *[1.0] * (2 * steps - 4), 0.75, 0.25])
    act = Choreography(x=radius, facing=90)
    for half in (0, 1):
        angles = math.pi * (half + np.cumsum(paces) / paces.sum())
        for key, (angle, pace) in enumerate(zip(angles, paces, strict=True), start=1):
            swing = pace * math.sin(key * math.pi / 2)
            sway = pace * math.cos(key * math.pi / 2)
            glance = (0, 0, 30, 0, 0, 0, -35, -20, 0)[(key // 3 + 4 * half) % 9]
            act.to(
                STEP_S / 2,
                x=(radius + 0.018 * sway) * math.cos(angle),
                y=(radius + 0.018 * sway) * math.sin(angle),
                facing=90 + math.degrees(angle),
                rise=-0.008 * pace - 0.028 * abs(swing),
                lean=3 * pace,
                twist=5 * swing,
                look=8 + glance,
                nod=0 if glance else 6,
                left=_swinging(-swing),
                right=_swinging(swing),
            )
        act.to(0.4, rise=0, lean=0, twist=0, hands=HANGING)
        act.to(0.6, look=55, twist=15, nod=-3)
        if half:
            _wave(act, "left", times=3)
        else:
            act.to(0.7, hands=_ON_HIP, look=35, nod=-18)
            act.to(1.0, look=-25, twist=0)
        act.to(0.8, hands=HANGING, look=0, twist=0, nod=0, tilt=0)
    act.close(0.2)
    return act


def gesture(settings: ScriptedSettings) -> Choreography:
    """A host, who waves, talks with both hands, steps aside to point, shrugs and bows."""
    act = Choreography()
    act.to(0.6, look=-15, nod=-4)
    _wave(act, "right", times=4)
    act.to(0.7, right=Hand(0.27, 0.27, -0.27, -35), left=_READY, look=0, nod=0, tilt=0)
    for beat, look in enumerate((10, 22, 15, -8, -20)):
        side, other = ("left", "right") if look > 0 else ("right", "left")
        raised = {side: Hand(0.29, 0.26, -0.12 - 0.04 * (beat % 2), -25, -15), other: _READY}
        act.to(0.42, **raised, look=look, twist=look / 3, nod=-3, y=look / 600)
        act.to(0.28, **{side: Hand(0.34, 0.33, -0.28, -65, -10)}, nod=6)
    for side, other, sign in (("left", "right", 1), ("right", "left", -1)):
        act.to(0.5, hands=HANGING, look=30 * sign, twist=0, nod=0)
        act.to(0.55, y=max(0.25 * sign, 0), rise=-0.03, tilt=-2 * sign)
        pointing = {side: Hand(0.33, 0.58, 0.12, 40), other: _ON_HIP}
        act.to(0.7, **pointing, y=0.45 * sign, rise=0, tilt=0, twist=15 * sign, look=55 * sign)
        act.to(0.6, nod=-8)
        act.to(0.5, look=5 * sign, nod=0)
        act.to(0.3)
    act.to(1.0, y=0, hands=HANGING, twist=0, look=0)
    act.to(0.5, hands=Hand(0.22, 0.42, -0.2, -80, -25), tilt=5, nod=-5)
    act.to(0.6)
    act.to(0.6, hands=HANGING, tilt=0, nod=0)
    flourish = {"right": Hand(0.1, 0.02, -0.27, 0, 15), "left": Hand(-0.2, 0.55, -0.25, 20)}
    act.to(0.9, **flourish, lean=42, nod=50, rise=-0.04)
    act.to(0.5)
    act.close(1.1)
    act.to(0.8)
    return act


def shoot(settings: ScriptedSettings) -> Choreography:
    """Eight right-handed set shots toward +x, no two alike, one every 5 s."""
    out = GRIP / 2 / scale_of(settings)
    act = Choreography(left=_READY, right=_READY)
    for shot in range(8):
        end = act.seconds + 5
        effort, aim = math.sin(2.4 * shot), 1.2 * math.sin(1.7 * shot)
        if shot % 3 == 2:
            act.to(0.6, look=35, hands=HANGING)
            act.to(0.7, look=0, hands=_READY)
        else:
            for _ in range(2):
                act.to(0.38, right=Hand(0.3, 0.3, -0.17, 85, -20), lean=14, rise=-0.05, nod=25)
                act.to(0.27, right=Hand(0.3, 0.3, -0.41, 85, 10), lean=17, rise=-0.07)
        act.to(0.4, hands=Hand(0.3, out, -0.24, 0, -15), lean=6, rise=-0.03, nod=-10, facing=aim)
        act.to(0.4 + 0.1 * math.sin(shot), nod=-14)
        act.to(0.3, hands=Hand(0.26, out, -0.29, 0, -15), lean=12, rise=-0.12)
        act.to(
            0.4,
            left=Hand(0.23, out, 0.11, 0, -20),
            right=Hand(0.2, out, 0.11, 70, -55),
            lean=4,
            rise=-0.13 - 0.008 * effort,
            nod=-20,
        )
        act.to(
            0.27 * scale_of(settings),  # A taller shooter's hand has further to go
            left=Hand(0.28, 0.26, 0.28, 10, -10),
            right=Hand(0.358, 0.138, 0.41, 90, 25),
            rise=0.05,
        )
        act.to(0.2, right=Hand(0.37, 0.16, 0.39, 90, 70), left=Hand(0.26, 0.3, 0.24, 15))
        act.to(0.3, rise=0, lean=0, nod=-24)
        act.to(0.4, hands=Hand(0.35, 0.28, -0.05, 50, 15), nod=-14)
        act.to(0.4, hands=_READY, nod=-6)
        act.to(end - act.seconds, nod=0, facing=0)
    return act


def exercise(settings: ScriptedSettings) -> Choreography:
    """A warm-up: side bends, side-steps, two squats, a crouch to touch the floor, and hops."""
    act = Choreography()
    for side, other, sign in (("left", "right", 1), ("right", "left", -1)):
        act.to(0.6, **{side: Hand(0.08, 0.7, 0.0, 0), other: _ON_HIP})
        act.to(0.7, **{side: Hand(0.05, 0.02, 0.48, 0, 15)}, tilt=16 * sign, y=0.04 * sign)
        act.to(0.5)
        act.to(0.6, **{side: Hand(0.08, 0.7, 0.0, 0)}, tilt=0, y=0)
        act.to(0.6, hands=HANGING)
    act.to(0.5, hands=Hand(0.25, 0.33, -0.3, 30), rise=-0.1, lean=14, nod=5)
    last = 0.0
    for y in (0.45, 0.9, 0.45, 0.0, -0.45, 0.0):
        act.to(0.38, y=(last + y) / 2, rise=-0.12, look=math.copysign(18, y - last))
        act.to(0.38, y=y, rise=-0.08)
        last = y
    act.to(0.7, hands=HANGING, rise=0, lean=0, look=0, nod=0)
    for _ in range(2):
        act.to(1.0, hands=Hand(0.53, 0.25, -0.05, 85), rise=-0.36, lean=28)
        act.to(0.2)
        act.to(0.9, hands=HANGING, rise=0, lean=0)
        act.to(0.2)
    floor = {"right": Hand(0.14, 0.2, -0.52, 80, -20), "left": Hand(0.08, 0.3, -0.28, 70)}
    act.to(1.1, **floor, rise=-0.52, lean=45, nod=40)
    act.to(0.6, nod=5, look=25)
    act.to(0.5, look=-15)
    act.to(1.1, hands=HANGING, rise=0, lean=0, look=0, nod=0)
    for height in (0.1, 0.2):
        act.jump(0.75, height)
        act.to(0.5, hands=Hand(-0.2, 0.27, -0.47, 20), lean=20, nod=10)
        act.to(0.4, hands=Hand(0.33, 0.33, height - 0.2, 20), lean=0, nod=-5)
        act.to(0.42, hands=_READY, lean=14, nod=8)
        act.to(0.5, hands=HANGING, lean=0, nod=0)
    act.close(0.8)
    return act


def dance(settings: ScriptedSettings) -> Choreography:
    """A step-touch at 100 beats a minute, with arms that change every four bars, and a turn."""
    beat_s = 0.6
    low, pumped = Hand(0.16, 0.3, -0.38, 20), Hand(0.3, 0.25, -0.08, 10, 15)
    arms = (  # The leading and the trailing hand
        (pumped, low),
        (Hand(0.15, 0.55, 0.36, 70), _ON_HIP),
        (Hand(0.2, 0.62, -0.08, 60, -20), Hand(0.27, 0.05, -0.14, 70)),
        (Hand(0.12, 0.5, 0.38, 80), Hand(0.16, 0.1, 0.42, 80)),
    )
    act = Choreography(y=-0.2, rise=-0.02, left=low, right=pumped)
    left, right = low, pumped
    for leading, trailing in arms:
        for sign in (1, -1, 1, -1):
            next_left, next_right = (leading, trailing)[::sign]
            for share, y, rise in ((0.2, -0.1, -0.08), (0.55, 0.08, -0.03), (0.9, 0.2, -0.08)):
                act.to(
                    beat_s / 2,
                    left=_toward(left, next_left, share),
                    right=_toward(right, next_right, share),
                    y=y * sign,
                    rise=rise,
                    nod=-130 * (rise + 0.02),
                    twist=60 * y * sign,
                    tilt=-20 * y * sign,
                    look=100 * y * sign,
                    lean=5,
                )
            left, right = next_left, next_right
            act.to(beat_s / 2, left=left, right=right, rise=-0.02, nod=-2, lean=2)
    act.to(beat_s, hands=Hand(0.25, 0.65, 0.0, 60), y=-0.05, twist=-10, tilt=0, look=0)
    for quarter in range(1, 5):
        turning = {"twist": 10, "look": 25, "hands": Hand(0.14, 0.5, -0.3, 40)}
        act.to(beat_s / 2, **turning, facing=90 * quarter - 45, rise=-0.06)
        act.to(beat_s / 2, facing=90 * quarter, rise=-0.02)
    act.close(beat_s)
    return act


def box(settings: ScriptedSettings) -> Choreography:
    """Attacks for 6 s and defends for 6, against another 0.84 m ahead, 6 s out of phase."""
    lead, rear = Hand(0.3, 0.15, -0.04, 10), Hand(0.22, 0.14, -0.06, 10)
    ready = {"left": lead, "right": rear, "twist": -12, "lean": 8, "tilt": 0, "rise": -0.06}
    act = Choreography(**ready, nod=6)

    def bob(until_s: float, **changes: Any) -> None:
        half = (until_s - act.seconds) / 2
        act.to(half, **{**ready, "rise": -0.1, **changes})
        act.to(half, rise=-0.06)

    def punch(side: str) -> None:
        twist = -34 if side == "left" else 22
        # The shoulders turn, so a wrist that goes straight ahead moves outward from them.
        act.to(0.25, **{side: Hand(0.51, 0.27, 0.15, 85)}, twist=twist, lean=17)
        act.to(0.27, **ready)

    open_guard = {"left": Hand(0.3, 0.27, -0.26, 10), "right": Hand(0.22, 0.25, -0.24, 10)}
    closed_guard = {"left": Hand(0.27, 0.07, 0.14), "right": Hand(0.26, 0.07, 0.13), "twist": 0}
    exchanges = (  # When it starts, the punches, and what the other does about them
        (0.8, ["left"], open_guard),
        (2.2, ["left", "right"], closed_guard),
        (4.0, ["right"], {"tilt": 20, "lean": 14, "rise": -0.3}),
        (5.2, ["right"], open_guard),
    )
    for start, sides, _ in exchanges:
        bob(start, x=0.08, y=0.03 * math.sin(3 * start))
        for side in sides:
            punch(side)
    for start, sides, answer in exchanges:
        if (spare := 6 + start - 0.45 - act.seconds) > 0.4:
            bob(act.seconds + spare, x=0.0, y=0.0)
        act.to(6 + start - 0.05 - act.seconds, **{**ready, **answer})
        act.to(0.5 * len(sides) - 0.2)
        act.to(0.25, **({"lean": -2, "nod": -8} if answer is open_guard else ready))
    act.close(12 - act.seconds)
    return act


def _swinging(ahead: float) -> Hand:
    """A walker's hand, from -1 (behind) to 1 (in front), where the elbow bends more."""
    forward = 0.05 + 0.17 * ahead
    return Hand(forward, 0.23 - 0.015 * ahead, -0.53 + 0.035 * ahead**2 + 0.022 * ahead, 10, 5)


def _wave(act: Choreography, side: str, times: int) -> None:
    act.to(0.35, **{side: Hand(0.3, 0.33, -0.2, 40)})
    act.to(0.35, **{side: Hand(0.2, 0.4, 0.22, 70, -15)}, tilt=3 if side == "left" else -3)
    for _ in range(times):
        act.to(0.22, **{side: Hand(0.18, 0.52, 0.19, 70, -15)})
        act.to(0.22, **{side: Hand(0.2, 0.36, 0.24, 70, -10)})


def _toward(a: Hand, b: Hand, share: float) -> Hand:
    """Part of the way, on an arc that clears the body."""
    hand = Hand(*(first + share * (second - first) for first, second in zip(a, b, strict=True)))
    return hand._replace(forward=hand.forward + math.dist(a[:3], b[:3]) * share * (1 - share))


ACTS: dict[str, Callable[[ScriptedSettings], Choreography]] = {
    act.__name__: act for act in (walk, gesture, shoot, exercise, dance, box)
}
