"""Networks that have each not seen a share of the recordings."""

import hashlib
from collections.abc import Mapping
from pathlib import Path

from mocap_core.errors import MocapError
from mocap_sports.training import examples
from mocap_sports.training.fit import fit
from mocap_sports.training.recordings import Clip

COUNT = 4
_PACKAGE = Path(__file__).parents[1]
_RECIPE = ("training/*.py", "basketball/body.py", "basketball/network.py", "track.py")


class Folds:
    """CMU is split by subject. BallPlay names none, so it is split by clip."""

    def __init__(self, sets: Mapping[str, list[Clip]], cache: Path) -> None:
        groups = [clip.name for clip in sets["ballplay"]], [clip.subject for clip in sets["cmu"]]
        folds = {name: n % COUNT for names in groups for n, name in enumerate(sorted(set(names)))}
        self._folds = {clip.name: folds[clip.name] for clip in sets["ballplay"]}
        self._subjects = {clip.subject: folds[clip.subject] for clip in sets["cmu"]}
        folder = cache / _fingerprint(sets)
        self._files = [folder / f"fold-{fold}.json" for fold in range(COUNT)]
        if not all(file.exists() for file in self._files):
            try:
                folder.mkdir(parents=True, exist_ok=True)
            except OSError as error:
                raise MocapError(f"cannot make {folder}: {error.strerror}") from None
            every = examples.from_corpora(sets) + examples.scripted()
            for file in self._files:
                fit([each for each in every if self.model_for(each.clip.name) != file]).save(file)

    def model_for(self, clip: str) -> Path | None:
        """None, which is the shipped model, for a clip that is in no fold."""
        fold = self._folds.get(clip, self._subjects.get(clip.partition("_")[0]))
        return None if fold is None else self._files[fold]


def _fingerprint(sets: Mapping[str, list[Clip]]) -> str:
    digest = hashlib.sha256()
    for file in sorted(file for pattern in _RECIPE for file in _PACKAGE.glob(pattern)):
        digest.update(file.read_bytes())
    for clip in (clip for name in examples.SETS for clip in sets[name]):
        digest.update(clip.motion.poses.positions.tobytes())
        digest.update(repr([label[:4] for label in clip.labels]).encode())
        digest.update(b"" if clip.contact is None else clip.contact.tobytes())
    return digest.hexdigest()[:16]
