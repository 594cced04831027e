"""The stage's settings, and a role as show files and saved casts write it."""

import dataclasses
import json
import os
from dataclasses import dataclass
from pathlib import Path

from mocap_core import settings
from mocap_core.errors import MocapError
from mocap_core.frames import REPLAYED, is_audience
from mocap_core.settings import REQUIRED, SettingError, setting
from mocap_stage.names import tidy

EVERYONE = "everyone"
IDLE = "idle"


@dataclass(frozen=True, kw_only=True)
class Role:
    """It is played by whoever fits all of `performer`, `source` and `id` that are given."""

    name: str = setting(REQUIRED, "The role's name on stage")
    performer: str = setting("", "What the performer's source calls them")
    source: str = setting("", "The name of the performer's source")
    id: str = setting("", "The performer's id in that source")
    position: tuple[float, float, float] = setting(
        (0.0, 0.0, 0.0), "Metres by which the body is moved, once turned", low=-1000, high=1000
    )
    yaw: float = setting(0.0, "Degrees by which the body is turned about the room's origin")
    hidden: bool = setting(False, "Keep it off the stage")
    frozen: bool = setting(False, "Hold its pose")
    seen_by: str = setting(EVERYONE, "Who sees it", choices=(EVERYONE, "performers", "operators"))
    understudy: str = setting("", "Stands in for a lost performer: idle, a take or a motion file")
    understudy_performer: str = setting("", "Which performer of that recording; else the first")

    def __post_init__(self) -> None:
        object.__setattr__(self, "name", tidy(self.name))
        if not self.name:
            raise SettingError("name", "a role needs a name")
        if self.id and not self.source:
            raise SettingError("id", "an id needs its source")

    def fits(self, source: str, id: str, given_name: str) -> bool:
        return (
            bool(self.source or self.performer)
            and self.source in ("", source)
            # A replayed body was recorded where its role had put it, and a guest picks any name.
            and (bool(self.source) or not (source.startswith(REPLAYED) or is_audience(source)))
            and self.id in ("", id)
            and self.performer.casefold() in ("", given_name.casefold())
        )

    def without_performer(self) -> "Role":
        return dataclasses.replace(self, performer="", source="", id="")

    def to_json(self) -> str:
        return json.dumps(settings.as_parameters(self), ensure_ascii=False)


@dataclass(frozen=True, kw_only=True)
class StageSettings:
    cast: tuple[str, ...] = setting((), "Roles, each a JSON object with a show file's keys")
    cues: tuple[str, ...] = setting((), "Names of the show's cues, in order")
    cast_file: Path | None = setting(None, "Where the cast is saved; else in the state folder")
    takes: Path | None = setting(None, "The folder of understudies' takes; else the world's")
    folder: Path = setting(Path(), "Where the paths of understudies' files start")

    def roles(self) -> list[Role]:
        try:
            roles = [settings.load(Role, dict(json.loads(text))) for text in self.cast]
        except (ValueError, TypeError, MocapError) as error:
            raise MocapError(f'cast: expected roles such as {{"name": "Ada"}}: {error}') from None
        if len({role.name.casefold() for role in roles}) < len(roles):
            raise MocapError("cast: two roles have the same name")
        return roles

    def recording(self, understudy: str) -> Path:
        """The take or file that an understudy names."""
        for folder in filter(None, (self.takes, self.folder)):
            path = folder / os.path.expanduser(understudy)  # noqa: PTH111 Path's can raise
            if os.path.exists(path):  # noqa: PTH110 So can this one, for a name that is too long
                return path
        raise MocapError(
            f"the understudy {understudy!r} is not {IDLE!r}, a take in {self.takes} or a file"
        )
