"""What a replay must know of the graph that it plays into."""

from rclpy.node import Node

from mocap_core.errors import MocapError, unknown
from mocap_core.ros import topics
from mocap_stage.takes.settings import AUTO, MODES, PERFORM, WATCH

CLOCK = "/clock"


def _running_games(node: Node) -> list[str]:
    """The nodes that keep a score in this world."""
    return _writers(node, topics.SCORE)


def props_are_live(node: Node) -> bool:
    return bool(_writers(node, topics.PROPS))


def _writers(node: Node, topic: str) -> list[str]:
    writers = node.get_publishers_info_by_topic(node.resolve_topic_name(topic))
    # Another replay writes facts too, but decides nothing; a leading _ marks `mocap replay`.
    names = {each.node_name for each in writers}
    return sorted(name for name in names - {node.get_name(), "replayer"} if name[0] != "_")


def choose_mode(node: Node, wanted: str) -> str:
    mode, games = wanted.strip().lower() or AUTO, _running_games(node)
    if mode not in MODES:
        raise MocapError(unknown("mode", wanted, MODES))
    if mode == WATCH and games:
        raise MocapError(
            f"cannot watch a take where {games[0]} runs, which would score it again: "
            "use the mode perform, or a world with no game"
        )
    return mode if mode != AUTO else PERFORM if games else WATCH


def refuse_clock_if_live(node: Node) -> None:
    """There is one `/clock` for all worlds, so a source in any of them counts."""
    sources = (topics.SOURCE_SKELETONS, topics.SOURCE_TRACKERS)
    for topic, _ in node.get_topic_names_and_types():
        for writer in node.get_publishers_info_by_topic(topic) if topic.endswith(sources) else ():
            if writer.node_name not in (node.get_name(), "relay"):
                raise MocapError(f"/clock is refused in a live show: {writer.node_name} is live")
    if others := {each.node_name for each in node.get_publishers_info_by_topic(CLOCK)} - {
        node.get_name()
    }:
        raise MocapError(f"/clock is already published by {min(others)}")
