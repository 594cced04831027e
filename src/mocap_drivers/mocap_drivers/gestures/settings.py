from dataclasses import dataclass
from pathlib import Path

from mocap_core.settings import REQUIRED, setting


@dataclass(frozen=True, kw_only=True)
class GestureSettings:
    file: Path = setting(REQUIRED, "Where the examples are kept; the first one creates it")
    tolerance: float = setting(
        1.0, "Scales every gesture's limit: more finds more, rightly or not", low=0.25, high=1.2
    )
    audience: bool = setting(False, "Watch the audience's bodies too")
