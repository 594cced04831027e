"""The roles, and who plays each."""

import dataclasses
from collections.abc import Callable, Mapping

from mocap_core.errors import MocapError, unknown
from mocap_core.names import unique
from mocap_stage.casting.part import Now, Part
from mocap_stage.names import tidy
from mocap_stage.roster import Change, Key
from mocap_stage.settings import Role

MAX_ROLES = 256


class Cast:
    def __init__(
        self, roles: Mapping[str, Role], now: Now, announce: Callable[[Change], None]
    ) -> None:
        """A role's key is its first name. Its body keeps that key when it is renamed."""
        self.parts = {key: Part(key, role, now, announce) for key, role in roles.items()}
        self.playing: dict[Key, Part] = {}
        self.revision = 0
        """Grows whenever `published` changes."""
        self._announce = announce
        self._changed()

    def published(self) -> list[Role]:
        """With the source and id of whoever plays each now."""
        return [_as_played(part) for part in self.parts.values()]

    def claim(self, key: Key, given_name: str, is_live: Callable[[Key], bool]) -> bool:
        """Whether this performer has a role. They get one that they fit, if it is free."""
        if key not in self.playing:
            for part in self.parts.values():
                free = not (part.performer and is_live(part.performer))
                if free and part.role.fits(*key, given_name):
                    part.performer = key
                    self._changed()
                    break
        return key in self.playing

    def set_role(self, role: Role, replaces: str, now: Now) -> str:
        """Adds a role or replaces one whole, and says what was done."""
        namesake = self._named(role.name)
        part = self._existing(replaces) if replaces else namesake
        if namesake and namesake is not part:
            raise MocapError(f"there is already a role {namesake.role.name!r}")
        if not part and len(self.parts) >= MAX_ROLES:
            raise MocapError(f"a cast holds at most {MAX_ROLES} roles")
        done = f"{'changed' if part else 'added'} {role.name}"
        rival = self.playing.get((role.source, role.id))
        if rival and rival is not part:
            rival.change(rival.role.without_performer(), now)
            rival.performer = None
            done += f"; nobody plays {rival.role.name} now"
        if not part:
            key = unique(role.name, self.parts)
            self.parts[key] = Part(key, role, now, self._announce)
        elif (role.source, role.id) == ((was := _as_played(part)).source, was.id):
            # The performer was left alone, so a role that finds them by name still does.
            wanted = {key: getattr(part.role, key) for key in ("performer", "source", "id")}
            part.change(dataclasses.replace(role, **wanted), now)
        else:
            part.change(role, now)
            part.performer = (role.source, role.id) if role.id else None
        self._changed()
        return done

    def remove_role(self, name: str) -> str:
        part = self.parts.pop(self._existing(name).key)
        part.leave()
        self._changed()
        return f"removed {part.role.name}"

    def _named(self, name: str) -> Part | None:
        folded = tidy(name).casefold()
        return next((p for p in self.parts.values() if p.role.name.casefold() == folded), None)

    def _existing(self, name: str) -> Part:
        if part := self._named(name):
            return part
        names = [part.role.name for part in self.parts.values()]
        raise MocapError(unknown("role", name, names) if names else "there are no roles")

    def _changed(self) -> None:
        self.playing = {part.performer: part for part in self.parts.values() if part.performer}
        self.revision += 1


def _as_played(part: Part) -> Role:
    if not part.performer:
        return part.role
    return dataclasses.replace(part.role, source=part.performer[0], id=part.performer[1])
