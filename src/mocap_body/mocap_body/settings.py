"""What a show file's `body` and the body node's parameters can set."""

from dataclasses import dataclass
from pathlib import Path

from mocap_core.settings import setting


@dataclass(frozen=True, kw_only=True)
class BodySettings:
    method: str = setting(
        "learned", "How the body is inferred", choices=("learned", "matching", "procedural")
    )
    model: Path | None = setting(None, "Weights from `mocap train body`, in place of our own")
    database: Path | None = setting(
        None, "From `mocap train matching`, in place of the one in the user's cache"
    )
    floor: float = setting(0.0, "Height of the level ground, metres", low=-1000, high=1000)
    glance_time: float = setting(
        1.0,
        "A look aside that is shorter than this leaves the torso still, seconds",
        low=0,
        high=10,
    )
    fill_legs: str = setting(
        "guessed",
        "Which legs of a skeleton are replaced: lost ones, those and the sensor's guesses, or none",
        choices=("lost", "guessed", "never"),
    )
    fill_except: tuple[str, ...] = setting((), "Sources whose lost legs are to stay lost")
    max_lag: float = setting(
        0.2, "Frames are skipped to keep within this, seconds; 0 for never", low=0, high=10
    )
    forget_after: float = setting(
        10.0, "A player who is silent this long has left, seconds", low=0.1, high=3600
    )
