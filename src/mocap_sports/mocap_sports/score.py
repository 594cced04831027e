"""The score and whatever else a game must not forget, and the file in which they outlive it."""

import json
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from mocap_core.errors import MocapError

VERSION = 2
WAITING = "waiting"
"""The phase of a game with rounds that has too few players."""


class Tally(NamedTuple):
    points: int = 0
    attempts: int = 0


class Phase(NamedTuple):
    """See `mocap_msgs/Score`. A game without rounds leaves it as it is."""

    round: int = 0
    name: str = ""
    seconds_left: int = 0


Tallies: TypeAlias = dict[str, Tally]
"""By display name, in order of joining."""


class Scoreboard:
    """The node saves it on each change, and hands it back to the game after a restart."""

    def __init__(self, tallies: Tallies | None = None) -> None:
        self.tallies: Tallies = dict(tallies or {})
        self.phase = Phase()
        self._memory: dict[str, str] = {}

    def join(self, name: str) -> None:
        self.tallies.setdefault(name, Tally())

    def leave(self, name: str) -> None:
        """Those who have played stay on the board."""
        if self.tallies.get(name) == Tally():
            del self.tallies[name]

    def rename(self, was: str, name: str) -> None:
        self.tallies[name] = self.tallies.pop(was, Tally())

    def add(self, name: str, *, points: int = 0, attempts: int = 0) -> Tally:
        before = self.tallies.get(name, Tally())
        self.tallies[name] = Tally(before.points + points, before.attempts + attempts)
        return self.tallies[name]

    def remember(self, key: str, value: Any) -> None:
        """Keeps a copy of anything that JSON can hold, such as a calibration. None forgets it."""
        if value is None:
            self._memory.pop(key, None)
        else:
            self._memory[key] = json.dumps(value, allow_nan=False)

    def recall(self, key: str) -> Any:
        """A copy of what was remembered, or None."""
        return json.loads(self._memory.get(key, "null"))

    def snapshot(self) -> object:
        """Equal to an earlier one only if nothing has changed."""
        return dict(self.tallies), self.phase, dict(self._memory)

    def save(self, path: Path, game: str) -> None:
        """Replaces the file in one step, so a node killed meanwhile leaves the old one whole."""
        state = {
            "version": VERSION,
            "game": game,
            "players": {name: each._asdict() for name, each in self.tallies.items() if any(each)},
            "phase": self.phase._asdict(),
            "memory": {key: self.recall(key) for key in self._memory},
        }
        # Not `text_files.replacing`: its wait for the disk would hold up a ball in flight.
        draft = path.with_name(f"{path.name}.part")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            draft.write_text(json.dumps(state))
            draft.replace(path)
        except OSError as error:
            raise MocapError(f"cannot save the score to {path}: {error.strerror}") from None

    @classmethod
    def load(cls, path: Path, game: str) -> "Scoreboard":
        """A show that has no file yet starts at zero."""
        board = cls()
        try:
            state = json.loads(path.read_bytes())
            if state["version"] not in range(1, VERSION + 1):
                raise MocapError(f"{path} has version {state['version']!r}; this reads {VERSION}")
            if state["game"] != game:
                raise MocapError(f"{path} holds the score of {state['game']!r}, not of {game!r}")
            for name, tally in state["players"].items():
                board.add(name, points=int(tally["points"]), attempts=int(tally["attempts"]))
            if phase := state.get("phase"):
                board.phase = Phase(
                    int(phase["round"]), str(phase["name"]), int(phase["seconds_left"])
                )
            for key, value in state.get("memory", {}).items():
                board.remember(key, value)
        except FileNotFoundError:
            pass
        except OSError as error:
            raise MocapError(f"cannot read the score from {path}: {error.strerror}") from None
        except (ValueError, TypeError, KeyError, AttributeError, OverflowError):
            raise MocapError(f"{path} is not a saved score; give state_file another path") from None
        return board
