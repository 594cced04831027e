"""What rosbag2 keeps in `metadata.yaml`, with our own keys in its `custom_data`."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from mocap_core import limits
from mocap_core.errors import MocapError
from mocap_core.text_files import read_text

VERSION = 1
"""Of a take: which topics it holds, and what they mean."""
FILE_NAME = "metadata.yaml"
OUTER_KEY = "rosbag2_bagfile_information"
RECORD_NAME, RECORD_KEY = "rosbag2", "serialized_metadata"
"""Where an MCAP file has its own copy."""

_BAG_VERSION = 9
_MOST_BYTES = 2 * limits.MB
"""Some 3,000 topics."""
_NO_LIMIT = {"sec": 9223372036, "nsec": 854775807}
# Every value stays text: rosbag2 would write a world named "no" without quotes.
_Loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_Dumper = getattr(yaml, "CSafeDumper", yaml.SafeDumper)


class Qos(NamedTuple):
    depth: int
    reliable: bool = False
    transient_local: bool = False
    lifespan_s: int = 0

    def as_offered(self) -> list[dict[str, Any]]:
        lifespan = {"sec": self.lifespan_s, "nsec": 0} if self.lifespan_s else dict(_NO_LIMIT)
        profile = {
            "history": "keep_last",
            "depth": self.depth,
            "reliability": "reliable" if self.reliable else "best_effort",
            "durability": "transient_local" if self.transient_local else "volatile",
            "deadline": dict(_NO_LIMIT),
            "lifespan": lifespan,
            "liveliness": "automatic",
            "liveliness_lease_duration": dict(_NO_LIMIT),
            "avoid_ros_namespace_conventions": False,
        }
        return [profile]


class Topic(NamedTuple):
    name: str
    type: str
    definition: str
    """The .msg text and that of all it uses; empty if there is none."""
    hash: str
    qos: Qos


class Entry(NamedTuple):
    """One recorded message."""

    time_ns: int
    """When the recorder received it."""
    topic: str
    data: bytes


@dataclass
class Tally:
    """What one storage file holds."""

    path: str
    start_ns: int = 0
    end_ns: int = 0
    counts: Counter[Topic] = field(default_factory=Counter)


class About(NamedTuple):
    """What can be known of a take without opening its storage."""

    start_ns: int = 0
    duration_ns: int = 0
    world: str | None = None
    """The namespace, with no slash at either end; None in a bag that we did not write."""
    performers: tuple[str, ...] = ()
    files: tuple[str, ...] = ()


def describe(files: Sequence[Tally], world: str, performers: Sequence[str]) -> dict[str, Any]:
    counts = sum((file.counts for file in files), Counter[Topic]())
    end_ns = max(file.end_ns for file in files)
    return {
        "version": _BAG_VERSION,
        "storage_identifier": "mcap",
        **_span(files[0].start_ns, end_ns, counts),
        "topics_with_message_count": [
            {"topic_metadata": _topic(topic), "message_count": count}
            for topic, count in counts.items()
        ],
        "compression_format": "",
        "compression_mode": "",
        "relative_file_paths": [file.path for file in files],
        "files": [{"path": f.path, **_span(f.start_ns, f.end_ns, f.counts)} for f in files],
        # rosbag2 reads these as a map of text to text.
        "custom_data": {
            "mocap_take_version": str(VERSION),
            "mocap_world": world,
            "mocap_performers": json.dumps(list(performers)),
        },
        "ros_distro": "jazzy",
    }


def as_yaml(value: object) -> str:
    return yaml.dump(value, Dumper=_Dumper, sort_keys=False)


def read_about(folder: Path) -> About:
    """Empty if the file is missing or damaged: the storage files say all that is needed."""
    try:
        text = read_text(folder / FILE_NAME, _MOST_BYTES)
    except MocapError:
        return About()
    return parse_about(text, folder)


def parse_about(text: str, take: Path) -> About:
    """Refuses a take from a later version."""
    try:
        document = _load(text)
        bag = document.get(OUTER_KEY, document)
        own = bag["custom_data"] if isinstance(bag.get("custom_data"), dict) else {}
        if (version := int(own.get("mocap_take_version", VERSION))) > VERSION:
            raise MocapError(
                f"{take}: this take is version {version}, and this mocap reads version {VERSION}"
            )
        return About(
            int(bag["starting_time"]["nanoseconds_since_epoch"]),
            int(bag["duration"]["nanoseconds"]),
            own["mocap_world"].strip("/") if "mocap_world" in own else None,
            tuple(map(str, json.loads(own.get("mocap_performers", "[]")))),
            tuple(Path(name).name for name in bag["relative_file_paths"]),
        )
    except (yaml.YAMLError, AttributeError, KeyError, TypeError, ValueError, RecursionError):
        return About()


def _load(text: str) -> Any:
    """libyaml's loader recurses in C, so deep nesting would end the process."""
    if len(text) > _MOST_BYTES:
        raise ValueError("too large")
    depth = 0
    for event in yaml.parse(text, _Loader):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if depth > limits.DEPTH:
            raise ValueError("nested too deeply")
    return yaml.load(text, _Loader)


def _span(start_ns: int, end_ns: int, counts: Mapping[Topic, int]) -> dict[str, Any]:
    return {
        "duration": {"nanoseconds": end_ns - start_ns},
        "starting_time": {"nanoseconds_since_epoch": start_ns},
        "message_count": sum(counts.values()),
    }


def _topic(topic: Topic) -> dict[str, Any]:
    return {
        "name": topic.name,
        "type": topic.type,
        "serialization_format": "cdr",
        "offered_qos_profiles": topic.qos.as_offered(),
        "type_description_hash": topic.hash,
    }
