"""The show file: sources, games, worlds and the gateway."""

import dataclasses
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from mocap_body.settings import BodySettings
from mocap_bringup.yaml_file import Entry, Place, read_yaml
from mocap_core import settings
from mocap_core.errors import MocapError, unknown
from mocap_core.frames import AUDIENCE, is_audience
from mocap_core.motion_files import performer_name
from mocap_core.names import unique
from mocap_core.settings import SettingError, setting
from mocap_drivers.catalog import DRIVERS
from mocap_drivers.gestures.settings import GestureSettings
from mocap_drivers.outputs.settings import OUTPUTS, OutputSettings
from mocap_drivers.settings import SourceSettings
from mocap_relay.settings import DEFAULT_WORLD, GatewaySettings, is_loopback
from mocap_relay.venue import VenueSettings
from mocap_sports.catalog import SETTINGS as GAMES
from mocap_sports.settings import GameSettings
from mocap_stage.props.settings import MAX_PROPS, Prop
from mocap_stage.settings import Role, StageSettings
from mocap_stage.takes.settings import WATCH, RecordSettings, ReplaySettings
from mocap_viz.settings import NODES as VIZ
from mocap_viz.settings import VizSettings

S = TypeVar("S")

VERSION = 1
_WORLD_KEYS = (
    *("sources", "games", "body", "gestures", "outputs"),
    *("cast", "cues", "venue", "props", "record", "replay", "viz"),
)
_WORLD_NAME = re.compile(r"(?!.*__)[A-Za-z][A-Za-z0-9_]{0,63}")


@dataclass(frozen=True)
class Source:
    type: str
    settings: SourceSettings
    place: Place | None = field(default=None, compare=False)
    """Where a show file declares it."""

    @property
    def port(self) -> int | None:
        """The UDP port that it listens on, if any."""
        return getattr(self.settings, "port", None)


@dataclass(frozen=True)
class Game:
    type: str
    settings: GameSettings


@dataclass(frozen=True)
class Output:
    type: str
    settings: OutputSettings


@dataclass(frozen=True)
class Viz:
    type: str
    settings: VizSettings


@dataclass(frozen=True)
class World:
    sources: tuple[Source, ...] = ()
    """Each has a name that is unique in this world."""
    games: tuple[Game, ...] = ()
    body: BodySettings = field(default_factory=BodySettings)
    gestures: GestureSettings | None = None
    outputs: tuple[Output, ...] = ()
    stage: StageSettings = field(default_factory=StageSettings)
    record: RecordSettings = field(default_factory=RecordSettings)
    replay: ReplaySettings = field(default_factory=ReplaySettings)
    viz: tuple[Viz, ...] = ()
    venue: VenueSettings = field(default_factory=VenueSettings)
    props: tuple[Prop, ...] = ()

    @property
    def assets(self) -> list[str]:
        """The files that it names in the asset folder."""
        models = [prop.model for prop in self.props]
        names = [self.venue.stage, *self.venue.avatars.values(), *models]
        return list(dict.fromkeys(filter(None, names)))


@dataclass(frozen=True)
class Show:
    worlds: Mapping[str, World]
    """By name. A spectator who asks for none joins the first."""
    gateway: GatewaySettings = field(default_factory=GatewaySettings)
    ros_network: bool = False
    file: Path | None = field(default=None, compare=False)

    @property
    def sources(self) -> list[Source]:
        return [source for world in self.worlds.values() for source in world.sources]


@dataclass(frozen=True, kw_only=True)
class _Options:
    version: int = setting(VERSION, "The version of the show file's format", low=1)
    ros_network: bool = setting(False, "Let ROS nodes on other machines take part")


def load_show(path: Path | str) -> Show:
    """Reads and validates a show file, without opening the files that it names."""
    root = read_yaml(Path(path))
    if root.value is None:
        raise MocapError(f"{path} is empty; the smallest show is: sources: [xsens]")
    top = _keys(root, "a show")
    given = {key: top[key] for key in settings.fields(_Options) if key in top}
    options = _settings(_Options, given, root.place)
    if options.version > VERSION:
        raise top["version"].place.error(
            f"this show is version {options.version}, and this mocap reads version {VERSION}"
        )
    _only(top, (*_WORLD_KEYS, "worlds", "gateway", *settings.fields(_Options)))
    show = Show(_worlds(top), _section(GatewaySettings, top, "gateway"), options.ros_network)
    show = dataclasses.replace(show, file=Path(path).resolve())
    _refuse_repeats([(f"port {s.port}", s.place) for s in show.sources if s.port])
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
    declared = _mapping(top["worlds"], "worlds") if "worlds" in top else {}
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
        keys = _keys(entry, f"the world {name!r}")
        _only(keys, _WORLD_KEYS)
        worlds[name] = _world(keys)
    return worlds


def _world(keys: dict[str, Entry]) -> World:
    sources = [
        Source(*_typed(entry, "source", DRIVERS), entry.place) for entry in _list(keys, "sources")
    ]
    _refuse_repeats(
        [(f"the name {s.settings.name!r}", s.place) for s in sources if s.settings.name]
    )
    for source in sources:
        if is_audience(source.settings.name or _default_name(source)) and source.place:
            raise source.place.error(
                f"{AUDIENCE} names the audience; give this source another name"
            )
    games = [(Game(*_typed(entry, "game", GAMES)), entry.place) for entry in _list(keys, "games")]
    _refuse_repeats([(game.type, place) for game, place in games])
    return World(
        _named(sources),
        tuple(game for game, _ in games),
        _section(BodySettings, keys, "body"),
        _section(GestureSettings, keys, "gestures") if "gestures" in keys else None,
        tuple(Output(*_typed(entry, "output", OUTPUTS)) for entry in _list(keys, "outputs")),
        stage=_stage(keys),
        record=_record(keys),
        replay=_replay(keys),
        viz=tuple(Viz(*_typed(entry, "viz node", VIZ)) for entry in _list(keys, "viz")),
        venue=_section(VenueSettings, keys, "venue"),
        props=_props(keys),
    )


def _props(keys: dict[str, Entry]) -> tuple[Prop, ...]:
    props = [(_prop(entry), entry.place) for entry in _list(keys, "props")]
    _refuse_repeats([(f"the prop {prop.name!r}", place) for prop, place in props])
    if len(props) > MAX_PROPS:
        raise props[MAX_PROPS][1].error(f"a world holds at most {MAX_PROPS} props")
    return tuple(prop for prop, _ in props)


def _prop(entry: Entry) -> Prop:
    keys = {"name": entry} if isinstance(entry.value, str) else _keys(entry, "a prop")
    if "colour" in keys and keys["colour"].value is None:
        raise keys["colour"].place.error('colour: write "#c08040" in quotes, or # starts a comment')
    return _settings(Prop, keys, entry.place)


def _record(keys: dict[str, Entry]) -> RecordSettings:
    """`record: true` and `record: FOLDER` both start at once."""
    entry = keys.get("record")
    if not entry or not isinstance(entry.value, str):
        return _section(RecordSettings, keys, "record")
    try:
        return RecordSettings(start=settings.scalar(entry.value, bool, {}))
    except ValueError:
        short = {"folder": entry, "start": entry._replace(value="true")}
        return _settings(RecordSettings, short, entry.place)


def _replay(keys: dict[str, Entry]) -> ReplaySettings:
    if not (entry := keys.get("replay")) or entry.value is None:
        return ReplaySettings()
    given = {"take": entry} if isinstance(entry.value, str) else _keys(entry, "replay")
    replay = _settings(ReplaySettings, given, entry.place)
    if not replay.take:
        raise entry.place.error("replay needs a take: the path of its folder")
    if replay.mode == WATCH and _list(keys, "games"):
        raise entry.place.error("a game would score a watched take again; use mode: perform")
    return replay


def _stage(keys: dict[str, Entry]) -> StageSettings:
    entries = _list(keys, "cast")
    roles = [(_settings(Role, _keys(e, "a role"), e.place), e.place) for e in entries]
    _refuse_repeats([(f"the role {role.name.casefold()!r}", place) for role, place in roles])
    _refuse_repeats([(f"{r.source}'s performer {r.id!r}", place) for r, place in roles if r.id])
    cues = {"cues": keys["cues"]} if "cues" in keys else {}
    stage = _settings(StageSettings, cues, keys["cues"].place) if cues else StageSettings()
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


def _typed(entry: Entry, what: str, schemas: Mapping[str, type[S]]) -> tuple[str, S]:
    """A list's item such as `{type: xsens, port: 9763}`, or just `xsens`."""
    one = f"{'an' if what == 'output' else 'a'} {what}"
    keys = {"type": entry} if isinstance(entry.value, str) else _keys(entry, one)
    if "type" not in keys:
        _only(keys, sorted({"type"}.union(*map(settings.fields, schemas.values()))))
        raise entry.place.error(f"{one} needs a type: one of {', '.join(schemas)}")
    named = keys.pop("type")
    name = str(named.plain() or "")
    if name.lower() not in schemas:
        raise named.place.error(unknown(f"{what} type", name, schemas))
    return name.lower(), _settings(schemas[name.lower()], keys, entry.place)


def _section(schema: type[S], keys: dict[str, Entry], key: str) -> S:
    return _settings(schema, _keys(keys[key], key), keys[key].place) if key in keys else schema()


def _settings(schema: type[S], keys: dict[str, Entry], place: Place) -> S:
    _only(keys, settings.fields(schema))
    values = {key: entry.plain() for key, entry in keys.items() if entry.value is not None}
    try:
        return settings.load(schema, values, place.file.parent)
    except SettingError as error:
        raise (keys[error.key].place if error.key in keys else place).error(error) from None
    except MocapError as error:
        raise place.error(error) from None


def _mapping(entry: Entry, what: str) -> dict[str, Entry]:
    if entry.value is not None and not isinstance(entry.value, dict):
        found = "a list" if isinstance(entry.value, list) else repr(entry.value[:40])
        raise entry.place.error(f"{what} is written as 'key: value' pairs, not as {found}")
    return entry.value or {}


def _keys(entry: Entry, what: str) -> dict[str, Entry]:
    """A mapping whose keys are our own words, in which letter case does not count."""
    entries = _mapping(entry, what)
    _refuse_repeats([(repr(key.lower()), item.place) for key, item in entries.items()])
    return {key.lower(): item for key, item in entries.items()}


def _list(keys: dict[str, Entry], key: str) -> list[Entry]:
    items = keys[key].value if key in keys else None
    if items is not None and not isinstance(items, list):
        raise keys[key].place.error(f"{key} is a list: start each item with '- '")
    return items or []


def _only(keys: dict[str, Entry], known: Collection[str]) -> None:
    for key, entry in keys.items():
        if key not in known:
            raise entry.place.error(unknown("key", key, known))


def _refuse_repeats(uses: list[tuple[str, Any]]) -> None:
    first: dict[str, Place] = {}
    for what, place in uses:
        if what in first:
            raise place.error(f"{what} is already on line {first[what].line}")
        first[what] = place
