"""What a soak does. It imports no ROS, so that the command can list its options anywhere."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

SCENARIOS = ("kills", "network", "files", "endurance")
PARTS = (
    *("shooter", "suit", "body", "stage", "basketball", "props", "recorder", "replayer"),
    *("gestures", "vmc_out", "markers", "tf", "relay", "edge", "nats"),
)
"""By their nodes' names. The first two are drivers."""
PATIENCE_S = 60.0
"""For anything that should take a few seconds."""


class Plan(NamedTuple):
    clips: Sequence[Path]
    parts: Sequence[str]
    """Those to kill. A show has the nodes that nothing else needs only if they are among these."""
    lossy_s: float
    partitions_s: Sequence[float]
    endurance_s: float
    avatars: int
