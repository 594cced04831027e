"""What a show is made of."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from mocap_body.settings import BodySettings
from mocap_bringup.show.yaml_file import Place
from mocap_drivers.gestures.settings import GestureSettings
from mocap_drivers.outputs.settings import OutputSettings
from mocap_drivers.settings import SourceSettings
from mocap_relay.settings import GatewaySettings
from mocap_relay.venue import VenueSettings
from mocap_sports.settings import GameSettings
from mocap_stage.props.settings import Prop
from mocap_stage.settings import StageSettings
from mocap_stage.takes.settings import RecordSettings, ReplaySettings
from mocap_viz.settings import VizSettings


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
