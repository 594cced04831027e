"""The topics that make up a world."""

from mocap_core.ros import topics
from mocap_msgs import msg

STATE = {
    topics.SOURCE_SKELETONS: msg.Skeletons,
    topics.SOURCE_TRACKERS: msg.Trackers,
    topics.SOURCE_HANDS: msg.Hands,
    topics.SOURCE_FACES: msg.Faces,
    topics.SOURCE_LEANS: msg.Leans,
    topics.INFERRED_SKELETONS: msg.Skeletons,
    topics.SKELETONS: msg.Skeletons,
    topics.HANDS: msg.Hands,
    topics.FACES: msg.Faces,
    topics.OBJECTS: msg.Objects,
    topics.VOICES: msg.Voice,
}
TWINS = {
    topics.CUES: msg.Event,
    topics.SHOTS: msg.Shot,
    topics.BASKETS: msg.Basket,
    topics.HITS: msg.Hit,
    topics.KICKS: msg.Kick,
}
"""Each shares its id with an event on `events`."""
EVENTS = {topics.EVENTS: msg.Event, topics.RECENTRES: msg.Event, topics.CHAT: msg.Event, **TWINS}
GAME_FACTS = {topics.SCORE: msg.Score, topics.ARENA: msg.Arena}
FACTS = {topics.RIG: msg.Rig, topics.CAST: msg.Cast, topics.PROPS: msg.Props, **GAME_FACTS}
