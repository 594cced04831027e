"""Looking for the usual reasons that a show does not work."""

import enum
from typing import NamedTuple


class Level(enum.Enum):
    OK = "ok"
    NOTE = "note"
    """Only some uses are affected."""
    PROBLEM = "PROBLEM"


class Finding(NamedTuple):
    level: Level
    subject: str
    message: str
