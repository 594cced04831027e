"""All that the stage decides, with no ROS: frames and the time go in, and frames come out."""

import dataclasses
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, TypeVar

import numpy as np

from mocap_core.frames import BodyFrame, FaceFrame, HandFrame, is_audience
from mocap_core.motion import Motion
from mocap_stage.casting.cast import Cast
from mocap_stage.casting.part import Now, Part
from mocap_stage.company import Company, Stream
from mocap_stage.recentring import Recentring
from mocap_stage.roster import Change, Group, Key, Roster
from mocap_stage.settings import Role

Extra = TypeVar("Extra", HandFrame, FaceFrame)


class Status(NamedTuple):
    """See `mocap_msgs/PerformerStatus`."""

    key: Key
    name: str
    role: str
    state: str
    stream: Stream


class Stage:
    """Call `stand_in` often. Publish the cast, if it has changed, before the frames returned."""

    def __init__(
        self, roles: Mapping[str, Role], motion_of: Callable[[Role], Motion], now: Now
    ) -> None:
        self.recentring = Recentring()
        self._motion_of = motion_of
        self._changes: list[Change] = []
        self.cast = Cast(roles, now, self._changes.append)
        self._roster = Roster(self._changes.append, self.cast.claim)
        self._company = Company()
        self._held: dict[tuple[type, str], Any] = {}
        self._reserve_names()

    def admit(self, frame: BodyFrame, inferred: bool, now: Now) -> list[BodyFrame]:
        origin = frame.origin
        group = Group(origin.source, frame.ids, frame.names, inferred)
        self._company.note(group, origin, *now)
        shown = self._roster.admit(group, now.awake_s)
        frames = []
        if shown.rows:
            everyone = len(shown.rows) == len(frame.ids)
            poses = frame.poses if everyone else frame.poses[list(shown.rows)]
            frames.append(BodyFrame(origin, shown.ids, shown.names, poses))
        for row in shown.cast:
            key = origin.source, frame.ids[row]
            part = self.cast.playing.get(key)
            if part and (played := part.perform(key, origin, frame.poses[row], now)):
                frames.append(played)
        return [self.recentring.apply(each) for each in frames]

    def stand_in(self, now: Now) -> list[BodyFrame]:
        """Lets go of the silent, and gives the frames of frozen roles and understudies."""
        self._roster.expire(now.awake_s)
        frames = (part.stand_in(now, self._motion_of) for part in self.cast.parts.values())
        return [self.recentring.apply(frame) for frame in frames if frame]

    def follow(self, frame: Extra, now: Now) -> list[Extra]:
        """Hands or faces, under the keys that their bodies have on stage."""
        parts = [self.cast.playing.get((frame.origin.source, id)) for id in frame.ids]
        if not any(parts):
            return [frame]
        uncast = [row for row, part in enumerate(parts) if not part]
        frames = [_rows(frame, uncast)] if uncast else []
        for row, part in enumerate(parts):
            if part and part.last and not part.withheld(now):
                own, slot = _rows(frame, [row]), (type(frame), part.key)
                self._held[slot] = own = self._held.get(slot, own) if part.role.frozen else own
                frames.append(dataclasses.replace(own, origin=part.last, ids=(part.key,)))
        return frames

    def set_role(self, role: Role, replaces: str, now: Now) -> str:
        done = self.cast.set_role(role, replaces, now)
        self._reserve_names()
        return done

    def remove_role(self, name: str) -> str:
        done = self.cast.remove_role(name)
        self._held = {slot: each for slot, each in self._held.items() if slot[1] in self.cast.parts}
        self._reserve_names()
        return done

    def take_changes(self) -> list[Change]:
        """What has happened since the last call, in order."""
        changes = self._changes.copy()
        self._changes.clear()
        return changes

    def company(self, now: Now) -> list[Status]:
        """The roles in their order, then everyone else but the audience."""
        streams = self._company.streams(now.awake_s, self.cast.playing.__contains__)
        statuses = [_role_status(part, streams, now) for part in self.cast.parts.values()]
        for key, stream in streams.items():
            if key not in self.cast.playing and not is_audience(key[0]):
                name = self._roster.name_of(key)
                state = "live" if self._roster.is_live(key) else "lost"
                statuses.append(Status(key, name or stream.given_name or key[0], "", state, stream))
        return statuses

    def _reserve_names(self) -> None:
        self._roster.recast(part.role.name for part in self.cast.parts.values())


def _role_status(part: Part, streams: Mapping[Key, Stream], now: Now) -> Status:
    role = part.role
    key = part.performer or (role.source, role.id)
    stream = streams.get(key) or Stream(role.performer, inferred=False, heard_s=0.0)
    return Status(key, role.name, role.name, part.state(now), stream)


def _rows(frame: Extra, rows: list[int]) -> Extra:
    arrays: dict[str, Any] = {
        name: value[rows] for name, value in vars(frame).items() if isinstance(value, np.ndarray)
    }
    return dataclasses.replace(frame, ids=tuple(frame.ids[row] for row in rows), **arrays)
