"""The nodes that make up a show. `mocap run` and the launch files start the same list."""

import dataclasses
import hashlib
import json
import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mocap_bringup.show import Show, Viz, World
from mocap_core import user_folders, watchdog
from mocap_core.names import unique
from mocap_core.settings import as_parameters
from mocap_stage.props.settings import PropsSettings
from mocap_stage.settings import StageSettings
from mocap_stage.takes.settings import AUTO, PERFORM, WATCH, takes_folder
from mocap_viz.settings import FrameSettings, MarkerSettings

NODE_ENVIRONMENT = {
    "PYTHONUNBUFFERED": "1",
    # The arrays are small: a pool of BLAS threads in each node would only spin.
    "OPENBLAS_NUM_THREADS": "1",
}
RESTARTED_ENVIRONMENT = {**NODE_ENVIRONMENT, watchdog.VARIABLE: "15"}
"""For nodes that are started again when they end. The user's own values go before these."""


@dataclass(frozen=True)
class NodeSpec:
    package: str
    executable: str
    world: str
    name: str
    parameters: Mapping[str, Any] = field(default_factory=dict)

    def parameter_arguments(self) -> list[str]:
        """For after `--ros-args`."""
        return [
            argument
            for key, value in self.parameters.items()
            for argument in ("-p", f"{key}:={_as_yaml(value)}")
        ]


def nodes_of(show: Show, state_folder: Path) -> list[NodeSpec]:
    """Nodes keep what must outlive their restart, such as a score, under `state_folder`."""
    worlds = list(show.worlds)
    own = {"worlds": worlds, "wait_for_cast": True, "state_folder": str(state_folder)}
    parameters = as_parameters(show.gateway) | own
    venues = {name: world.venue for name, world in show.worlds.items()}
    if given := [venue.to_json(name) for name, venue in venues.items() if as_parameters(venue)]:
        parameters["venues"] = given
    nodes = [NodeSpec("mocap_relay", "relay", worlds[0], "relay", parameters)]
    for name, world in show.worlds.items():
        stage = as_parameters(stage_settings(show, name, state_folder))
        nodes.append(NodeSpec("mocap_stage", "stage", name, "stage", stage))
        nodes += _take_nodes(name, world, state_folder)
        nodes += _world_nodes(name, world, state_folder)
    return nodes


def stage_settings(show: Show, world: str, state_folder: Path) -> StageSettings:
    """The cast of a show that has a file outlives the run too."""
    takes = takes_folder(show.worlds[world].record.folder, world)
    stage = dataclasses.replace(show.worlds[world].stage, takes=takes)
    if show.file:
        digest = hashlib.sha256(bytes(show.file)).hexdigest()[:8]
        state_folder = user_folders.state_folder() / "casts" / f"{show.file.stem[:64]}-{digest}"
        stage = dataclasses.replace(stage, folder=show.file.parent)
    return dataclasses.replace(stage, cast_file=state_folder / f"{world}.cast.json")


def with_rviz_nodes(show: Show) -> Show:
    """Adds what the rviz file displays to the first world, unless it is there."""
    name, world = next(iter(show.worlds.items()))
    present = {viz.type for viz in world.viz}
    needed = Viz("markers", MarkerSettings()), Viz("tf", FrameSettings())
    added = tuple(viz for viz in needed if viz.type not in present)
    world = dataclasses.replace(world, viz=world.viz + added)
    return dataclasses.replace(show, worlds={**show.worlds, name: world})


def label(node: NodeSpec, show: Show) -> str:
    """What logs call the node."""
    one_of_several = len(show.worlds) > 1 and node.package != "mocap_relay"
    return f"{node.world}/{node.name}" if one_of_several else node.name


def _take_nodes(name: str, world: World, state_folder: Path) -> Iterator[NodeSpec]:
    folder = {"folder": str(takes_folder(world.record.folder, name))}
    own = {"state_file": str(state_folder / f"{name}.recorder.json"), **folder}
    yield NodeSpec("mocap_stage", "recorder", name, "recorder", as_parameters(world.record) | own)
    replay = world.replay
    if replay.take and replay.mode == AUTO:  # The games will not be up in time for it to see them
        replay = dataclasses.replace(replay, mode=PERFORM if world.games else WATCH)
    yield NodeSpec("mocap_stage", "replayer", name, "replayer", as_parameters(replay) | folder)


def _world_nodes(name: str, world: World, state_folder: Path) -> Iterator[NodeSpec]:
    # Even where no source has trackers, a remote performer may send some.
    yield NodeSpec("mocap_body", "body", name, "body", as_parameters(world.body))
    for game in world.games:
        own = {"game": game.type, "state_file": str(state_folder / f"{name}.{game.type}.json")}
        yield NodeSpec(
            "mocap_sports", "sports", name, game.type, own | as_parameters(game.settings)
        )
    if world.props:
        declared = tuple(prop.to_json() for prop in world.props)
        props = PropsSettings(props=declared, state_file=state_folder / f"{name}.props.json")
        yield NodeSpec("mocap_stage", "props", name, "props", as_parameters(props))
    if world.gestures:
        yield NodeSpec("mocap_drivers", "gestures", name, "gestures", as_parameters(world.gestures))
    taken = {"relay", "stage", "recorder", "replayer", "body", "props", "gestures"}
    taken |= {game.type for game in world.games}
    for output in world.outputs:
        executable = f"{output.type}_out"
        taken.add(node := unique(executable, taken))
        yield NodeSpec("mocap_drivers", executable, name, node, as_parameters(output.settings))
    for viz in world.viz:
        taken.add(node := unique(viz.type, taken))
        yield NodeSpec("mocap_viz", viz.type, name, node, as_parameters(viz.settings))
    for source in world.sources:
        node = unique(_node_name(source.settings.name, source.type), taken)
        taken.add(node)
        yield NodeSpec("mocap_drivers", source.type, name, node, as_parameters(source.settings))


def _as_yaml(value: Any) -> str:
    """With all text quoted, so that ROS never takes a name for a number, and fit for any locale."""
    # YAML reads Python's escapes, but not the surrogate pairs that JSON's would make of an emoji.
    return json.dumps(value, ensure_ascii=False).encode("ascii", "backslashreplace").decode()


def _node_name(source: str, driver: str) -> str:
    """A source's name may be any text; a node's is ASCII and starts with a letter."""
    letters = unicodedata.normalize("NFKD", source).encode("ascii", "ignore").decode()
    words = re.findall("[a-z0-9]+", letters.lower()[:64])
    return "_".join(words if words and words[0][0].isalpha() else [driver, *words])
