"""From labelled recordings to the network's inputs and what it should answer."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mocap_core.arrays import Floats
from mocap_core.errors import MocapError, unknown
from mocap_core.motion import Motion
from mocap_sports import offline
from mocap_sports.basketball import network
from mocap_sports.game import STEP_S
from mocap_sports.training.labels import Label, read_labels
from mocap_sports.training.recordings import Clip, steps_of
from mocap_sports.training.scripted import scripted_shot

CREDITS = (
    'BallPlay-M: Wang et al., "SkillMimic", 2024; Apache-2.0.',
    "The data used in this project was obtained from mocap.cs.cmu.edu. "
    "The database was created with funding from NSF EIA-0196217.",
    "Open Motion Project by ACCAD/The Ohio State University; CC BY 3.0.",
)
SETS = ("ballplay", "cmu", "accad")
"""Not HDM05: its licence is share-alike, and its shots are kept for testing."""
SCRIPTED_SHOTS = 200

SPANS = {
    "shot_release": ((-0.6, 1), (0.5, 0)),
    "pass_release": ((-0.3, 1), (0.4, 0)),
    "catch": ((-0.3, 0), (0.3, 1)),
}
"""What an event says of the time before it and after it: for how long, and whether with a ball."""
NO_BALL = "no_ball"
PACES = (0.8, 1.0, 1.25)
"""Each recording with a ball is also learnt slower and faster."""
OWN_WEIGHT = 5
"""Recorded shots are few beside all else, so each is learnt this many times."""


class Examples(NamedTuple):
    """One clip's."""

    clip: Clip
    lagged: Floats
    """(n, lags, features)"""
    has_ball: Floats
    """(n,) 0 or 1."""


def lagged_features(motion: Motion) -> Floats:
    """(steps, lags, features) as the game would give them to the network."""
    return _lagged(_features(motion), 1.0)


def from_corpora(sets: Mapping[str, list[Clip]]) -> list[Examples]:
    """Only those named in `SETS`."""
    clips = (clip for name in SETS for clip in sets[name])
    return [examples for clip in clips if (examples := _of_corpus_clip(clip))]


def scripted() -> list[Examples]:
    random, made = np.random.default_rng(0), []
    for _ in range(SCRIPTED_SHOTS):
        motion, release_s = scripted_shot(random)
        clip = Clip("scripted", "scripted", motion, [])
        made.append(_examples(clip, 1.0 * (motion.times < release_s), paces=(1.0,), every=4))
    return made


def from_labels(path: Path) -> list[Examples]:
    """A user's own. Each `clip` is a recording's path, from the label file's folder."""
    grouped: dict[tuple[str, str], list[Label]] = {}
    for label in read_labels(path):
        if label.event not in (*SPANS, NO_BALL):
            raise MocapError(f"{label.where}: {unknown('event', label.event, [*SPANS, NO_BALL])}")
        grouped.setdefault((label.clip, label.performer), []).append(label)
    if not grouped:
        raise MocapError(f"{path} has no labels")
    made = []
    for (name, _), labels in grouped.items():
        motion = _performer(offline.read(path.parent / name), labels[0])
        for label in labels:
            if label.event != NO_BALL and (label.time is None or label.time > motion.duration):
                raise MocapError(
                    f"{label.where}: {label.event} needs a time within the {motion.duration:.2f} s "
                    f"of {name}"
                )
        made.append(_of_events(Clip(name, name, motion, labels)))
    return made


def _performer(motions: Sequence[Motion], label: Label) -> Motion:
    by_name = {motion.performer: motion for motion in motions}
    if label.performer in by_name:
        return by_name[label.performer]
    if label.performer:
        raise MocapError(f"{label.where}: {unknown('performer', label.performer, by_name)}")
    if len(motions) > 1:
        raise MocapError(f"{label.where}: give a performer, one of {', '.join(by_name)}")
    return motions[0]


def _of_corpus_clip(clip: Clip) -> Examples | None:
    if clip.contact is not None:
        return _examples(clip, clip.contact, PACES, every=3)
    if clip.times_of("shot_release"):
        return _of_events(clip)
    if any(label.event.startswith("dribble") for label in clip.labels):
        return None  # Nothing says when the ball touched the hand
    # Most of it is walking, from which there is little to learn.
    return _examples(clip, np.zeros(len(clip.motion.times)), (1.0,), every=24, raised_every=4)


def _of_events(clip: Clip) -> Examples:
    times = clip.motion.times
    without = any(label.event == NO_BALL for label in clip.labels)
    has_ball = np.full(len(times), 0.0 if without else np.nan)
    for event, spans in SPANS.items():
        for time in clip.times_of(event):
            for seconds, state in spans:
                start, end = sorted((time, time + seconds))
                has_ball[(times >= start) & (times < end)] = state
    if without:
        return _examples(clip, has_ball, PACES, every=4)
    return _examples(clip, has_ball, PACES * OWN_WEIGHT, every=2)


def _examples(
    clip: Clip, has_ball: Floats, paces: Iterable[float], every: int, raised_every: int = 0
) -> Examples:
    """`has_ball` is for each frame, and NaN where nobody knows."""
    rows, times = _features(clip.motion), clip.motion.times
    steps = np.arange(len(rows))
    truth = np.interp(times[0] + steps * STEP_S, times, has_ball).round()
    kept = steps % every == 0
    if raised_every:
        kept |= network.hand_raised(rows) & (steps % raised_every == 0)
    kept &= np.isfinite(truth)
    lagged = [_lagged(rows, pace)[kept] for pace in paces]
    return Examples(clip, np.concatenate(lagged), np.tile(truth[kept], len(lagged)))


def _features(motion: Motion) -> Floats:
    return np.array([network.features(past.now) for _, past in steps_of(motion)], np.float32)


def _lagged(rows: Floats, pace: float) -> Floats:
    """Looking further back makes the same movement faster."""
    lags = (np.array(network.LAGS) * pace).round().astype(int)
    lagged: Floats = rows[np.maximum(np.arange(len(rows))[:, None] - lags, 0)]
    return lagged
