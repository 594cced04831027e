"""The motions to choose from and the network that guides the choice, as one NPZ file."""

import functools
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mocap_body.learned import senses
from mocap_body.matching import features, search
from mocap_core import npz_files, rig, text_files
from mocap_core.arrays import Floats, Ints
from mocap_core.errors import BrokenFile, MocapError
from mocap_core.user_folders import cache_folder

FORMAT = "mocap-matching-database"
VERSION = 1

RATE = 30
HIDDEN = 96
LEAD_IN, LEAD_OUT = 1, 9
"""Frames at the start and end of a clip that may be played, but not jumped to."""

# The columns of a pose.
ROTATIONS = slice(0, 4 * rig.COUNT)
CONTACTS = slice(ROTATIONS.stop, ROTATIONS.stop + 2)
HEAD_HEIGHT = CONTACTS.stop
TRAVEL = slice(HEAD_HEIGHT + 1, HEAD_HEIGHT + 3)  # The head's velocity along the ground
CHANNELS = TRAVEL.stop


class Database(NamedTuple):
    """Clips end to end at `RATE`, on one body of average height that always faces +x."""

    offsets: Floats
    """(22, 3) that body's bones."""
    poses: Floats
    """(frames, CHANNELS). Within a clip, no rotation changes sign."""
    vectors: Floats
    """(frames, features.COUNT, 3)."""
    left: Ints
    """(frames,) how many more its clip has."""
    blocks: Ints
    """The frames that may be jumped to, as `search.blocks_of` groups them."""
    first_layer: Floats
    second_layer: Floats
    last_layer: Floats
    """The network's weights, each with its biases as a last row."""

    def predict(self, inputs: Floats) -> Floats:
        """(players, features.COUNT, 3) from what `senses.sense` gives, and in the same axes."""
        for layer in (self.first_layer, self.second_layer):
            inputs = np.maximum(inputs @ layer[:-1] + layer[-1], 0)
        outputs: Floats = inputs @ self.last_layer[:-1] + self.last_layer[-1]
        return outputs.reshape(-1, features.COUNT, 3)


def default_path() -> Path:
    return cache_folder() / "matching.npz"


def save(path: Path, database: Database) -> None:
    with text_files.replacing(path) as file:
        np.savez(file, format=FORMAT, version=VERSION, **database._asdict())


def is_database(path: Path) -> bool:
    """Whether the file was written by `save`, in this version or another."""
    return npz_files.has_format(path, FORMAT)


def load(path: Path | None = None) -> Database:
    """The database at `path`, or in the user's cache. If there is none, says how to make one."""
    where = path or default_path()
    if not where.is_file():
        raise MocapError(
            f"motion matching needs a database, and there is none at {where}: make it with "
            f"mocap train matching{f' --out {path}' if path else ''} FOLDER, from your own "
            "recordings, or without FOLDER from those that mocap data fetches"
        )
    return _read(where, where.stat().st_mtime_ns)


@functools.lru_cache(1)
def _read(path: Path, _changed_ns: int) -> Database:
    again = "make it again with mocap train matching"
    try:
        with npz_files.opened(text_files.read_bytes(path)) as archive:
            if "format" not in archive or str(archive["format"]) != FORMAT:
                raise MocapError(f"{path}: not a database written by mocap train matching")
            if (version := int(archive["version"])) != VERSION:
                raise MocapError(
                    f"{path}: the database is version {version}, and this mocap reads version "
                    f"{VERSION}; {again}"
                )
            database = Database(*(archive[name] for name in Database._fields))
            if not _is_sound(database):
                raise BrokenFile("its arrays are damaged")
            return database
    except BrokenFile as error:
        raise MocapError(f"{path}: not a matching database: {error}; {again}") from None


def _is_sound(database: Database) -> bool:
    frames, blocks, left = len(database.poses), database.blocks, database.left
    shapes = (
        *((rig.COUNT, 3), (frames, CHANNELS), (frames, features.COUNT, 3), (frames,)),
        (len(blocks), search.BLOCK),
        *((senses.COUNT + 1, HIDDEN), (HIDDEN + 1, HIDDEN), (HIDDEN + 1, 3 * features.COUNT)),
    )
    return bool(
        tuple(array.shape for array in database) == shapes
        and all(np.isfinite(array).all() for array in database)
        and blocks.dtype.kind == left.dtype.kind == "i"
        and LEAD_IN <= blocks.min() <= blocks.max() < frames
        and left[blocks].min() >= LEAD_OUT
        and (np.arange(frames) + left < frames).all()
    )
