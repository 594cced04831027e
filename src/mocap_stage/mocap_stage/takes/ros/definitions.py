"""A message type's class, definition and hash, from the packages that are installed."""

import functools
import importlib
import json
import re
from pathlib import Path
from typing import Any

from ament_index_python import get_package_share_directory
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from mocap_core.errors import MocapError
from mocap_core.frames import NANOSECONDS
from mocap_core.takes.metadata import Qos, Topic

_FIELD_TYPE = re.compile(r"^\s*(?:(\w+)/)?([A-Z]\w*)(?:\[[^\]]*\])?\s+\w", re.MULTILINE)
"""Built-in types start with a small letter."""
_TYPE = re.compile(r"\w+/(msg|srv|action)/\w+")


def type_name(message_type: Any) -> str:
    return f"{message_type.__module__.partition('.')[0]}/msg/{message_type.__name__}"


def message_class(name: str) -> Any:
    try:
        if _TYPE.fullmatch(name):
            package, kind, short = name.split("/")
            get_package_share_directory(package)  # A bag may name any module; import only ROS's
            return getattr(importlib.import_module(f"{package}.{kind}"), short)
    except (ImportError, AttributeError, LookupError, ValueError):
        pass
    raise MocapError(f"the message type {name} is not installed")


def describe(topic: str, type: str, profile: QoSProfile) -> Topic:
    qos = Qos(
        profile.depth,
        profile.reliability == ReliabilityPolicy.RELIABLE,
        profile.durability == DurabilityPolicy.TRANSIENT_LOCAL,
        profile.lifespan.nanoseconds // NANOSECONDS,
    )
    return Topic(topic, type, _definition(type), _hash(type), qos)


@functools.cache
def _definition(type: str) -> str:
    """As rosbag2 joins them: the .msg file, then each that it uses. Empty if one is missing."""
    names, texts = [type.replace("/msg/", "/")], list[str]()
    for name in names:
        package, _, short = name.partition("/")
        text = _shared_text(package, f"{short}.msg")
        if text is None:
            return ""
        texts.append(f"\n{'=' * 80}\nMSG: {name}\n{text}" if texts else text)
        used = (f"{owner or package}/{field}" for owner, field in _FIELD_TYPE.findall(text))
        names += [each for each in dict.fromkeys(used) if each not in names]
    return "".join(texts)


@functools.cache
def _hash(type: str) -> str:
    package, _, short = type.split("/")
    hashes = json.loads(_shared_text(package, f"{short}.json") or "{}").get("type_hashes", [])
    return next((each["hash_string"] for each in hashes if each["type_name"] == type), "")


def _shared_text(package: str, file: str) -> str | None:
    try:
        return Path(get_package_share_directory(package), "msg", file).read_text("utf-8")
    except (OSError, LookupError, ValueError):
        return None
