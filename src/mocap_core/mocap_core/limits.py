"""How much a file may hold, and how much it may ask for. docs/limits.md gives the reasons."""

from mocap_core.errors import MocapError

MB = 2**20

RECORDING_BYTES = 2048 * MB
DOCUMENT_BYTES = 16 * MB
"""Of settings, labels and saved state."""
RECORD_BYTES = 64 * MB
"""Of one message or chunk of a take, unpacked."""
LINE_CHARACTERS = MB
DEPTH = 20
"""Of YAML and XML."""
JOINTS = 2000
LONGEST_S = 30 * 24 * 3600
SHORTEST_STEP_S = 1e-5


def unpacked_bytes(packed_bytes: int) -> int:
    """The most that a file may unpack to. Motion packs about 10 to 1, and a still pose 200."""
    return 8 * MB + 256 * packed_bytes


def check_resampling(recorded: int, wanted: float, seconds: float) -> None:
    """Both count poses. A few frames that lie far apart would be filled in without end."""
    if wanted > 100_000 + 100 * recorded:
        raise MocapError(
            f"{recorded} poses over {seconds:g} s would become {wanted:.0f} at a steady rate; "
            "check that the times are seconds, and cut out the long gaps"
        )
