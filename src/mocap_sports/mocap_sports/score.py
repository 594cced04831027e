"""The score, and the file in which it outlives the node."""

import json
from pathlib import Path
from typing import NamedTuple, TypeAlias

from mocap_core.errors import MocapError

VERSION = 1


class Tally(NamedTuple):
    points: int = 0
    attempts: int = 0


Tallies: TypeAlias = dict[str, Tally]
"""By display name, in order of joining."""


class Scoreboard:
    def __init__(self, tallies: Tallies | None = None) -> None:
        self.tallies: Tallies = dict(tallies or {})

    def join(self, name: str) -> None:
        self.tallies.setdefault(name, Tally())

    def leave(self, name: str) -> None:
        """Those who have played stay on the board."""
        if self.tallies.get(name) == Tally():
            del self.tallies[name]

    def add(self, name: str, *, points: int = 0, attempts: int = 0) -> Tally:
        before = self.tallies.get(name, Tally())
        self.tallies[name] = Tally(before.points + points, before.attempts + attempts)
        return self.tallies[name]


def save(path: Path, game: str, tallies: Tallies) -> None:
    """Replaces the file in one step, so that a node killed meanwhile leaves the old one whole."""
    played = {name: tally._asdict() for name, tally in tallies.items() if any(tally)}
    draft = path.with_name(f"{path.name}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.write_text(json.dumps({"version": VERSION, "game": game, "players": played}))
        draft.replace(path)
    except OSError as error:
        raise MocapError(f"cannot save the score to {path}: {error.strerror}") from None


def load(path: Path, game: str) -> Tallies:
    """The saved score. A show that has no file yet starts at zero."""
    try:
        state = json.loads(path.read_bytes())
        if state["version"] != VERSION:
            raise MocapError(f"{path} has version {state['version']!r}; this reads {VERSION}")
        if state["game"] != game:
            raise MocapError(f"{path} holds the score of {state['game']!r}, not of {game!r}")
        return {
            name: Tally(int(tally["points"]), int(tally["attempts"]))
            for name, tally in state["players"].items()
        }
    except FileNotFoundError:
        return {}
    except OSError as error:
        raise MocapError(f"cannot read the score from {path}: {error.strerror}") from None
    except (ValueError, TypeError, KeyError, AttributeError, OverflowError):
        raise MocapError(f"{path} is not a saved score; give state_file another path") from None
