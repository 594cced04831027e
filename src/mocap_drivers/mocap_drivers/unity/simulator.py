"""Recordings as the datagrams that a Unity stage would send."""

from collections.abc import Iterator, Sequence

from mocap_core import unity_stage
from mocap_core.motion import Motion
from mocap_core.names import unique
from mocap_drivers.simulation import timeline

DECIMALS = 6


def simulate(
    motions: Sequence[Motion], rate: float = 60, loop: bool = False
) -> Iterator[tuple[float, list[bytes]]]:
    """Yields the seconds from the start at which to send, and a datagram for each avatar."""
    names: list[str] = []
    for motion in motions:  # One socket sends them all, so only their names tell them apart.
        names.append(unique(motion.performer, names, " "))
    for at_s, _, poses in timeline(motions, rate, loop):
        texts = unity_stage.encode(names, poses.positions, poses.rotations, len(names), DECIMALS)
        yield at_s, [text.encode() for text in texts]
