"""`mocap coach`: a report on one player's shots."""

import argparse
from pathlib import Path

from mocap_bringup.arguments import number
from mocap_bringup.commands.play import add_game_settings, game_settings
from mocap_bringup.progress import warn
from mocap_core import text_files
from mocap_core.errors import MocapError
from mocap_core.motion_files import performer_name
from mocap_sports import offline
from mocap_sports.basketball.settings import BasketballSettings
from mocap_sports.coach.report import best_of, report
from mocap_sports.coach.session import Session, Shot, study


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("recordings", metavar="RECORDING", nargs="+", type=Path, help="all of one player")
    add("--out", type=Path, metavar="FILE", help="by default, the first's name with -coach.html")
    add(
        "--reference",
        metavar="N|FILE[:N]",
        help="the shot to compare with: one of these, or of another recording; by default the best",
    )
    add("--shot", type=number(int, 1), metavar="N", help="the shot to draw over the reference")
    add("--player", default="", metavar="NAME", help="whose shots, if several people shoot")
    add("--in-place", action="store_true", help="never move the player to the free-throw line")
    add_game_settings(parser)


def run(arguments: argparse.Namespace) -> int:
    out = arguments.out or Path(f"{performer_name(arguments.recordings[0])}-coach.html")
    if out.suffix.lower() not in (".html", ".htm"):
        raise MocapError(f"--out: {out} must end in .html")
    settings = game_settings(arguments, BasketballSettings)

    def studied(paths: list[Path], player: str) -> Session:
        recordings = [(performer_name(path), offline.read(path, warn)) for path in paths]
        return study(recordings, settings, player, arguments.in_place)

    session = studied(arguments.recordings, arguments.player)
    file, wanted = _reference(arguments.reference or "")
    models = studied([file], "") if file else session
    reference = _numbered(models, wanted, "--reference") or best_of(models.shots)
    page = report(session, reference, _numbered(session, arguments.shot, "--shot"))
    with text_files.replacing(out) as written:
        written.write(page.encode(errors="replace"))
    scored = sum(shot.scored for shot in session.shots)
    print(f"{scored} of {len(session.shots)} scored; wrote {out}")
    return 0


def _reference(text: str) -> tuple[Path | None, int | None]:
    file, _, last = text.rpartition(":")
    if last.isdecimal():
        return Path(file) if file else None, int(last)
    return Path(text) if text else None, None


def _numbered(session: Session, wanted: int | None, option: str) -> Shot | None:
    if wanted is not None and not 1 <= wanted <= len(session.shots):
        raise MocapError(f"{option}: there is no shot {wanted}; the last is {len(session.shots)}")
    return None if wanted is None else session.shots[wanted - 1]
