"""The show file's keys, and the rules between them."""

import dataclasses
import re
from dataclasses import dataclass
from pathlib import Path

from mocap_body.settings import BodySettings
from mocap_bringup.show.entries import (
    allow_only,
    keys_of,
    list_of,
    mapping,
    refuse_repeats,
    section,
    settings_of,
    typed,
)
from mocap_bringup.show.parts import Game, Output, Show, Source, Viz, World
from mocap_bringup.show.yaml_file import Entry, read_yaml
from mocap_core import settings
from mocap_core.errors import MocapError
from mocap_core.frames import AUDIENCE, is_audience
from mocap_core.motion_files import performer_name
from mocap_core.names import unique
from mocap_core.settings import setting
from mocap_drivers.catalog import DRIVERS
from mocap_drivers.gestures.settings import GestureSettings
from mocap_drivers.outputs.settings import OUTPUTS
from mocap_relay.settings import DEFAULT_WORLD, GatewaySettings, is_loopback
from mocap_relay.venue import VenueSettings
from mocap_sports.catalog import SETTINGS as GAMES
from mocap_stage.props.settings import Prop
from mocap_stage.settings import Role, StageSettings
from mocap_stage.takes.settings import WATCH, RecordSettings, ReplaySettings
from mocap_viz.settings import NODES as VIZ

VERSION = 1
MAX_WORLDS = 64
_WORLD_KEYS = (
    *("sources", "games", "body", "gestures", "outputs"),
    *("cast", "cues", "venue", "props", "record", "replay", "viz"),
)
_WORLD_NAME = re.compile(r"(?!.*__)[A-Za-z][A-Za-z0-9_]{0,63}")


@dataclass(frozen=True, kw_only=True)
class _Options:
    version: int = setting(VERSION, "The version of the show file's format", low=1)
    ros_network: bool = setting(False, "Let ROS nodes on other machines take part")


def load_show(path: Path | str) -> Show:
    """Reads and validates a show file, without opening the files that it names."""
    root = read_yaml(Path(path))
    if root.value is None:
        raise MocapError(f"{path} is empty; the smallest show is: sources: [xsens]")
    top = keys_of(root, "a show")
    given = {key: top[key] for key in settings.fields(_Options) if key in top}
    options = settings_of(_Options, given, root.place)
    if options.version > VERSION:
        raise top["version"].place.error(
            f"this show is version {options.version}, and this mocap reads version {VERSION}"
        )
    allow_only(top, (*_WORLD_KEYS, "worlds", "gateway", *settings.fields(_Options)))
    show = Show(_worlds(top), section(GatewaySettings, top, "gateway"), options.ros_network)
    show = dataclasses.replace(show, file=Path(path).resolve())
    refuse_repeats([(f"port {s.port}", s.place) for s in show.sources if s.port])
    _refuse_feedback(show)
    if show.sources and any(world.replay.clock for world in show.worlds.values()):
        raise MocapError(f"{path}: a replay's clock is refused in a show with live sources")
    return show


def _refuse_feedback(show: Show) -> None:
    """VMC's input and output share a default port, and a world would feed itself for ever."""
    for world in show.worlds.values():
        sent_to = {each.settings.port for each in world.outputs if is_loopback(each.settings.host)}
        for source in world.sources:
            if source.port in sent_to and source.place:
                raise source.place.error(
                    f"an output sends to port {source.port}, on which this source listens"
                )


def check_world_name(name: str) -> None:
    if not _WORLD_NAME.fullmatch(name):
        raise MocapError(
            f"{name!r} cannot be a world's name, which is a ROS namespace: "
            "use a letter, then up to 63 letters, digits and single underscores"
        )


def _worlds(top: dict[str, Entry]) -> dict[str, World]:
    declared = mapping(top["worlds"], "worlds") if "worlds" in top else {}
    if len(declared) > MAX_WORLDS:
        raise top["worlds"].place.error(f"a show holds at most {MAX_WORLDS} worlds")
    worlds = {}
    if not declared or any(key in top for key in _WORLD_KEYS):
        worlds[DEFAULT_WORLD] = _world(top)
    for name, entry in declared.items():
        if name in worlds:
            raise entry.place.error(
                f"the top-level sources, games and body already make the world {name!r}"
            )
        try:
            check_world_name(name)
        except MocapError as error:
            raise entry.place.error(error) from None
        keys = keys_of(entry, f"the world {name!r}")
        allow_only(keys, _WORLD_KEYS)
        worlds[name] = _world(keys)
    return worlds


def _world(keys: dict[str, Entry]) -> World:
    sources = [
        Source(*typed(entry, "source", DRIVERS), entry.place) for entry in list_of(keys, "sources")
    ]
    refuse_repeats([(f"the name {s.settings.name!r}", s.place) for s in sources if s.settings.name])
    for source in sources:
        if is_audience(source.settings.name or _default_name(source)) and source.place:
            raise source.place.error(
                f"{AUDIENCE} names the audience; give this source another name"
            )
    games = [(Game(*typed(entry, "game", GAMES)), entry.place) for entry in list_of(keys, "games")]
    refuse_repeats([(game.type, place) for game, place in games])
    return World(
        _named(sources),
        tuple(game for game, _ in games),
        section(BodySettings, keys, "body"),
        section(GestureSettings, keys, "gestures") if "gestures" in keys else None,
        tuple(Output(*typed(entry, "output", OUTPUTS)) for entry in list_of(keys, "outputs")),
        stage=_stage(keys),
        record=_record(keys),
        replay=_replay(keys),
        viz=tuple(Viz(*typed(entry, "viz node", VIZ)) for entry in list_of(keys, "viz")),
        venue=section(VenueSettings, keys, "venue"),
        props=_props(keys),
    )


def _props(keys: dict[str, Entry]) -> tuple[Prop, ...]:
    props = [(_prop(entry), entry.place) for entry in list_of(keys, "props")]
    refuse_repeats([(f"the prop {prop.name!r}", place) for prop, place in props])
    return tuple(prop for prop, _ in props)


def _prop(entry: Entry) -> Prop:
    keys = {"name": entry} if isinstance(entry.value, str) else keys_of(entry, "a prop")
    if "colour" in keys and keys["colour"].value is None:
        raise keys["colour"].place.error('colour: write "#c08040" in quotes, or # starts a comment')
    return settings_of(Prop, keys, entry.place)


def _record(keys: dict[str, Entry]) -> RecordSettings:
    """`record: true` and `record: FOLDER` both start at once."""
    entry = keys.get("record")
    if not entry or not isinstance(entry.value, str):
        return section(RecordSettings, keys, "record")
    try:
        return RecordSettings(start=settings.scalar(entry.value, bool, {}))
    except ValueError:
        short = {"folder": entry, "start": entry._replace(value="true")}
        return settings_of(RecordSettings, short, entry.place)


def _replay(keys: dict[str, Entry]) -> ReplaySettings:
    if not (entry := keys.get("replay")) or entry.value is None:
        return ReplaySettings()
    given = {"take": entry} if isinstance(entry.value, str) else keys_of(entry, "replay")
    replay = settings_of(ReplaySettings, given, entry.place)
    if not replay.take:
        raise entry.place.error("replay needs a take: the path of its folder")
    if replay.mode == WATCH and list_of(keys, "games"):
        raise entry.place.error("a game would score a watched take again; use mode: perform")
    return replay


def _stage(keys: dict[str, Entry]) -> StageSettings:
    entries = list_of(keys, "cast")
    roles = [(settings_of(Role, keys_of(e, "a role"), e.place), e.place) for e in entries]
    refuse_repeats([(f"the role {role.name.casefold()!r}", place) for role, place in roles])
    refuse_repeats([(f"{r.source}'s performer {r.id!r}", place) for r, place in roles if r.id])
    cues = {"cues": keys["cues"]} if "cues" in keys else {}
    stage = settings_of(StageSettings, cues, keys["cues"].place) if cues else StageSettings()
    return dataclasses.replace(stage, cast=tuple(role.to_json() for role, _ in roles))


def _named(sources: list[Source]) -> tuple[Source, ...]:
    taken = {source.settings.name for source in sources}
    named = []
    for source in sources:
        name = source.settings.name or unique(_default_name(source), taken)
        taken.add(name)
        renamed = dataclasses.replace(source.settings, name=name)
        named.append(dataclasses.replace(source, settings=renamed))
    return tuple(named)


def _default_name(source: Source) -> str:
    """From the source's own settings, so that its bodies keep their keys as others come and go."""
    if source.port:
        return f"{source.type}_{source.port}"
    file = getattr(source.settings, "file", None)
    return (
        getattr(source.settings, "performer", "")
        or (file and performer_name(file))
        or getattr(source.settings, "act", source.type)
    )
