"""Everything that `mocap eval sports` reports."""

from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

from mocap_core.errors import MocapError
from mocap_sports import offline
from mocap_sports.basketball.settings import BasketballSettings
from mocap_sports.evaluation import detection, shooter
from mocap_sports.evaluation.figure import Figure
from mocap_sports.evaluation.folds import Folds
from mocap_sports.training.examples import SETS
from mocap_sports.training.labels import read_labels
from mocap_sports.training.recordings import Clip, read_corpus

ROWS = ("shots", "false-shots", "possession", "dribbles", "kicks", "shooter")
UNCOUNTABLE = "06_13"
"""Its label is a guess: the dribbling is low, fast and between the legs."""


def evaluate(data: Path, cache: Path, rows: Collection[str] = ROWS) -> Iterator[Figure]:
    sets = {name: read_corpus(data, name) for name in SETS}
    folds = Folds(sets, cache)

    def labelled(name: str, event: str) -> list[Clip]:
        return list(_labelled(data, name, event, sets))

    if "shots" in rows:
        set_shots = labelled("cmu", "shot_release")
        if (data / "hdm05").exists():
            set_shots += labelled("hdm05", "shot_release")
        yield from detection.shots("Set shots", set_shots, folds, share=12 / 14)
        yield from detection.shots("Lay-ups", labelled("ballplay", "shot_release"), folds)
    if "false-shots" in rows:
        yield from detection.false_shots(sets["cmu"], folds)
    if "possession" in rows:
        yield from detection.possession(sets["ballplay"], folds)
    if "dribbles" in rows:
        clips = labelled("cmu", "dribble_count") + labelled("ballplay", "dribble_count")
        yield from detection.dribbles([clip for clip in clips if clip.name != UNCOUNTABLE], folds)
    if "kicks" in rows:
        yield from detection.kicks(labelled("cmu", "kick"))
    if "shooter" in rows:
        yield from shooter.figures(
            [
                (clip.motion, BasketballSettings(model=folds.model_for(clip.name)))
                for clip in labelled("cmu", "shot_release")
            ]
        )


def _labelled(data: Path, name: str, event: str, sets: Mapping[str, list[Clip]]) -> Iterator[Clip]:
    """From the original file if it is there, since the corpus has had glitches cut out."""
    labels = [each for each in read_labels(data / name / "events.tsv") if each.event == event]
    if not labels:
        raise MocapError(f"{data / name / 'events.tsv'} has no {event}")
    corpus = sets.get(name) or read_corpus(data, name)
    for clip in dict.fromkeys(label.clip for label in labels):
        own = [label for label in labels if label.clip == clip]
        files = sorted((data / name / "bvh").glob(f"{clip}.*bvh*"))
        if files:
            yield Clip(clip, name, offline.read(files[0])[0], own)
            continue
        stretches = [each for each in corpus if each.name == clip and each.times_of(event)]
        if sum(len(each.times_of(event)) for each in stretches) != len(own):
            raise MocapError(f"{own[0].where}: the recordings do not have this part of {clip}")
        yield from stretches
