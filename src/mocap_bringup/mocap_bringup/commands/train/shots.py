"""`mocap train shots`."""

import argparse
import os
from pathlib import Path

from mocap_core.errors import MocapError
from mocap_sports.basketball import network
from mocap_sports.training import examples
from mocap_sports.training.fit import fit
from mocap_sports.training.recordings import read_corpus


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add, data = parser.add_argument, os.environ.get("MOCAP_DATA") or None
    add("data", nargs="?", type=Path, default=data, help="public recordings (default: $MOCAP_DATA)")
    add("--labels", nargs="+", type=Path, default=[], metavar="FILE", help="of your own recordings")
    add("--out", type=Path, default=Path("shots.json"), help="the model (default: %(default)s)")


def run(arguments: argparse.Namespace) -> int:
    data, out = arguments.data, arguments.out
    if data is None and not arguments.labels:
        raise MocapError("name a folder of recordings, set MOCAP_DATA, or give --labels")
    _check_replaceable(out)
    every = [each for file in arguments.labels for each in examples.from_labels(file)]
    if data:
        every += examples.from_corpora({name: read_corpus(data, name) for name in examples.SETS})
    print(f"Learning from {len(every)} recordings and {examples.SCRIPTED_SHOTS} scripted shots")
    every += examples.scripted()
    model = fit(every)
    model.save(out, examples.CREDITS if data else ())
    right = [(model.predict(network.inputs(each.lagged)) > 0.5) == each.has_ball for each in every]
    share = sum(each.sum() for each in right) / sum(map(len, right))
    print(f"Wrote {out}, which is right for {share:.1%} of the poses that it learnt from.")
    print(f"Play with it by setting model: {out}")
    return 0


def _check_replaceable(out: Path) -> None:
    """Before the wait, and so that a slip of the hand costs nobody their labels."""
    if not out.parent.is_dir():
        raise MocapError(f"cannot write {out}: there is no folder {out.parent}")
    if out.suffix != ".json" or out.is_dir():
        raise MocapError(f"--out must name a .json file, not {out}")
