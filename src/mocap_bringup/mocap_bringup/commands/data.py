"""`mocap data`: downloads the CMU clips that the demo plays."""

import argparse
import re
import sys
from functools import partial

from mocap_bringup import clip_cache, clip_list
from mocap_bringup.clip_list import Clip
from mocap_core.errors import MocapError, unknown

_BAR = 24


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("clips", nargs="*", metavar="CLIP", help="such as 06_14; all by default")
    parser.add_argument("--list", action="store_true", help="show the clips and download nothing")
    parser.add_argument(
        "--mirror",
        default=clip_cache.HOST,
        metavar="URL",
        help="a server with the same paths as %(default)s",
    )


def run(arguments: argparse.Namespace) -> int:
    known = {clip.name.removesuffix(".bvh"): clip for clip in clip_list.CLIPS}
    names = dict.fromkeys(name.removesuffix(".bvh") for name in arguments.clips or known)
    for name in names:
        if name not in known:
            raise MocapError(unknown("clip", name, known))
    if not re.fullmatch(
        r"https?://([\w.-]+|\[[0-9a-f:]+\])(:\d{1,5})?(/[!-~]*)?", arguments.mirror
    ):
        raise MocapError(f"--mirror: expected an http or https URL, not {arguments.mirror!r}")
    clips = [known[name] for name in names]
    missing = [clip for clip in clips if not clip_cache.is_sound(clip)]
    if arguments.list:
        for name, clip in zip(names, clips, strict=True):
            state = "missing" if clip in missing else "cached"
            print(f"{name:11}{clip.size / 1e6:4.1f} MB  {state}")
        return 0
    print(clip_cache.CREDIT, clip_cache.TERMS, sep="\n", end="\n\n", flush=True)
    if missing:
        clip_cache.prepare()
        _download(missing, arguments.mirror)
    count = "1 clip is" if len(clips) == 1 else f"{len(clips)} clips are"
    print(f"{count} in {clip_cache.folder()}, where mocap demo will look.")
    return 0


def _download(clips: list[Clip], host: str) -> None:
    """One bad clip does not hold up the rest."""
    total, done, failures = sum(clip.size for clip in clips), 0, []
    for number, clip in enumerate(clips, start=1):
        label = f"[{number}/{len(clips)}] {clip.name}"
        try:
            clip_cache.download(clip, host, partial(_draw_bar, label, total, done))
            outcome = f"{clip.size / 1e6:.1f} MB"
        except clip_cache.Unreachable:
            raise
        except MocapError as error:
            failures.append(error)
            outcome = f"failed ({error})"
        finally:
            if sys.stdout.isatty():
                print("\r\x1b[K", end="", flush=True)
        done += clip.size
        print(f"{label}  {outcome}", flush=True)
    if failures:
        raise MocapError(
            f"{len(failures)} of {len(clips)} clips failed; run again to retry them. {failures[0]}"
        )


def _draw_bar(label: str, total: int, earlier: int, received: int) -> None:
    if sys.stdout.isatty():
        done = earlier + received
        bar = "#" * (_BAR * done // total)
        print(
            f"\r{label}  [{bar:{_BAR}}] {done / 1e6:.1f} of {total / 1e6:.1f} MB",
            end="",
            flush=True,
        )
