"""A long way between a client and a server, on loopback."""

from mocap_bringup.bench.slow_line import Direction, slow_line


def delayed(port, seconds):
    """Gives another TCP port that leads to `port`, `seconds` later in each direction."""
    return slow_line(port, Direction(seconds), Direction(seconds))
