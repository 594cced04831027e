"""Shots, possession, dribbles and kicks against their labels."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from mocap_core.motion import Motion
from mocap_sports import offline
from mocap_sports.basketball import network
from mocap_sports.basketball.body import Past
from mocap_sports.basketball.detector import Detector
from mocap_sports.basketball.settings import BasketballSettings
from mocap_sports.evaluation.baseline import three_parts
from mocap_sports.evaluation.figure import Figure
from mocap_sports.evaluation.folds import Folds
from mocap_sports.game import STEP_S
from mocap_sports.training.examples import lagged_features
from mocap_sports.training.recordings import Clip, steps_of

SHOT_WITHIN_S = 0.15
KICK_WITHIN_S = 0.05
BALL_BACK_S = 0.8
"""When counting false shots, the ball is back this soon, which is sooner than in any game."""
AROUND_CHANGE = 2
"""Frames on each side of a change in the contact flag that are not scored."""
_PARTS = ("rule alone", "network alone", "three-part baseline")

_load = cache(network.load)


def shots(title: str, clips: Sequence[Clip], folds: Folds, share: float = 0) -> Iterator[Figure]:
    """Through the whole game. `share` of them must be found, each once and on time."""
    labelled = sum(len(clip.times_of("shot_release")) for clip in clips)
    found, notes = 0, []
    parts = dict.fromkeys(_PARTS, 0)
    for clip in clips:
        model, labels = folds.model_for(clip.name), clip.times_of("shot_release")
        times = _times("basketball", "shot", clip.motion, BasketballSettings(model=model))
        found += (good := _found(labels, times, SHOT_WITHIN_S))
        notes += [_note(clip, labels, times)] if good < len(labels) else []
        for part, fired in _firings(clip.motion, model).items():
            if part in parts:
                parts[part] += _found(labels, fired, SHOT_WITHIN_S)
    least = math.ceil(share * labelled - 1e-9) if share else -math.inf
    yield Figure(f"{title} found once, within 150 ms, of {labelled}", found, least, notes=(*notes,))
    yield from (Figure(f"  {part}", count) for part, count in parts.items())


def false_shots(clips: Sequence[Clip], folds: Folds) -> Iterator[Figure]:
    false: dict[str, list[str]] = {}
    for clip in clips:
        labels = clip.times_of("shot_release")
        for part, times in _firings(clip.motion, folds.model_for(clip.name)).items():
            false.setdefault(part, []).extend(
                f"{clip.name} at {clip.start_s + time:.2f} s"
                for time in times
                if all(abs(time - label) > BALL_BACK_S for label in labels)
            )
    tens = sum(clip.motion.duration for clip in clips) / 600
    title = f"False shots in 10 minutes, over {10 * tens:.0f} of CMU"
    yield Figure(title, len(false["both"]) / tens, high=1, notes=(*false["both"],))
    yield from (Figure(f"  {part}", len(false[part]) / tens) for part in _PARTS)


def possession(clips: Sequence[Clip], folds: Folds) -> Iterator[Figure]:
    flags, answers = [], []
    for clip in clips:
        if clip.contact is None:
            continue
        lagged = lagged_features(clip.motion)
        steps = np.minimum((clip.motion.times / STEP_S).round().astype(int), len(lagged) - 1)
        chances = _load(folds.model_for(clip.name)).predict(network.inputs(lagged[steps]))
        scored = np.ones(len(steps), bool)
        for change in np.flatnonzero(np.diff(clip.contact)) + 1:
            scored[max(change - AROUND_CHANGE, 0) : change + AROUND_CHANGE] = False
        flags.append(clip.contact[scored] > 0.5)
        answers.append(chances[scored] > 0.5)
    flag, answer = np.concatenate(flags), np.concatenate(answers)
    constant = 100 * float(min(flag.mean(), 1 - flag.mean()))
    error = 100 * float((flag != answer).mean())
    yield Figure(f"Has-the-ball error in {len(flag)} frames, %", error, high=round(constant / 2, 1))
    yield Figure("  a constant guess", constant)


def dribbles(clips: Sequence[Clip], folds: Folds) -> Iterator[Figure]:
    errors, notes = [], []
    for clip in clips:
        settings = BasketballSettings(model=folds.model_for(clip.name))
        count = len(_times("basketball", "dribble", clip.motion, settings))
        labelled = sum(each.total or 0 for each in clip.labels if each.event == "dribble_count")
        errors.append(abs(count - labelled))
        notes += [f"{clip.name}: {count}, labelled {labelled}"] if count != labelled else []
    close, title = sum(error <= 1 for error in errors), f"Dribble counts within 1, of {len(clips)}"
    yield Figure(title, close, low=len(clips), notes=(*notes,))
    yield Figure("  exact", errors.count(0))


def kicks(clips: Sequence[Clip]) -> Iterator[Figure]:
    found, notes = 0, []
    for clip in clips:
        labels, times = clip.times_of("kick"), _times("football", "kick", clip.motion)
        found += (good := _found(labels, times, KICK_WITHIN_S))
        notes += [_note(clip, labels, times)] if good < len(labels) else []
    labelled = sum(len(clip.times_of("kick")) for clip in clips)
    yield Figure(f"Kicks found once, within 50 ms, of {labelled}", found, labelled, notes=(*notes,))


def _times(
    game: str, kind: str, motion: Motion, settings: BasketballSettings | None = None
) -> list[float]:
    return [event.time for event in offline.play(game, [motion], settings) if event.kind == kind]


def _firings(motion: Motion, model: Path | None) -> dict[str, list[float]]:
    """When each way of finding shots would fire, for a player who always has the ball."""
    weights = _load(model)
    ways: tuple[Callable[[Past], object], ...] = (
        Detector(None),
        Detector(weights, rule=False),
        three_parts,
        Detector(weights),
    )
    fired: list[list[float]] = [[] for _ in ways]
    for time, past in steps_of(motion):
        for way, times in zip(ways, fired, strict=True):
            if (not times or time > times[-1] + BALL_BACK_S) and way(past):
                times.append(time)
    return dict(zip((*_PARTS, "both"), fired, strict=True))


def _found(labels: list[float], times: list[float], within_s: float) -> int:
    """An event too many in a clip cancels one that was found."""
    on_time = sum(any(abs(time - label) <= within_s for time in times) for label in labels)
    return max(on_time - max(len(times) - len(labels), 0), 0)


def _note(clip: Clip, labels: list[float], times: list[float]) -> str:
    labelled, found = (
        ", ".join(f"{clip.start_s + time:.2f} s" for time in each) for each in (labels, times)
    )
    return f"{clip.name}: labelled at {labelled}, found at {found or 'no time'}"
