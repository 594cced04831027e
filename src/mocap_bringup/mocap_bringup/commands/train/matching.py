"""`mocap train matching`."""

import argparse
from pathlib import Path

from mocap_body.matching import database
from mocap_bringup.arguments import add_settings, number
from mocap_bringup.clip_cache import cached_clips
from mocap_bringup.commands.train.shared import check_destination, read_library
from mocap_core.errors import MocapError
from mocap_core.motion_files import BvhOptions

EPISODES = 6000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "recordings",
        type=Path,
        nargs="*",
        metavar="FOLDER",
        help="motion files, or folders of them; by default, those that mocap data fetched",
    )
    add("--out", type=Path, help=f"(default {database.default_path()})".replace("%", "%%"))
    add(
        "--episodes",
        type=number(int, 1, 10**5),
        default=EPISODES,
        metavar="N",
        help="stretches of a few seconds that the network learns from (default %(default)s)",
    )
    add("--seed", type=number(int, 0, 2**32), default=0)
    add_settings(parser, BvhOptions)


def run(arguments: argparse.Namespace) -> int:
    try:
        from mocap_body.matching.building import build
    except ModuleNotFoundError as error:
        raise MocapError(f"training needs {error.name}: pip install scikit-learn") from None
    if not (recordings := arguments.recordings or cached_clips()):
        raise MocapError("name a folder of recordings, or run mocap data first")
    out = _destination(arguments.out)
    library = read_library(recordings, arguments)
    print(f"Building from {library.about}", flush=True)
    database.save(out, build(library, arguments.episodes, arguments.seed))
    settings = "`method: matching`" + (f" and `database: {out}`" if arguments.out else "")
    print(f"Wrote {out}. Use it with the body's {settings}")
    return 0


def _destination(given: Path | None) -> Path:
    out = given or database.default_path()
    if not given:
        try:
            out.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise MocapError(f"cannot make {out.parent}: {error.strerror}") from None
    check_destination(out, "database", lambda file: not given or database.is_database(file))
    return out
