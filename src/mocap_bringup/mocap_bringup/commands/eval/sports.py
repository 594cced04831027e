"""`mocap eval sports`."""

import argparse
import json
import math
import os
import sys
from pathlib import Path

from mocap_bringup.bench.checks import Check
from mocap_core.errors import MocapError
from mocap_core.user_folders import cache_folder
from mocap_sports.evaluation.figure import Figure
from mocap_sports.evaluation.sports import ROWS, evaluate

CAVEAT = "The labels are model-labelled and few. No clip is scored by a model trained on it."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add, data = parser.add_argument, os.environ.get("MOCAP_DATA") or None
    add("data", nargs="?", type=Path, default=data, help="the recordings (default: $MOCAP_DATA)")
    add("--only", nargs="+", choices=ROWS, default=ROWS)
    add("--json", action="store_true", help="print the figures as one JSON object")


def run(arguments: argparse.Namespace) -> int:
    if arguments.data is None:
        raise MocapError("name the folder of recordings, or set MOCAP_DATA")
    table = sys.stderr if arguments.json else sys.stdout
    print(CAVEAT, "The first run trains those models, which takes a minute or two.", file=table)
    checks = []
    for figure in evaluate(arguments.data, cache_folder() / "shots", arguments.only):
        check = _check(figure)
        checks.append({**check._asdict(), "name": check.name.strip(), "notes": figure.notes})
        print(check, *(f"      {note}" for note in figure.notes), sep="\n", file=table, flush=True)
    if arguments.json:
        print(json.dumps({"caveat": CAVEAT, "checks": checks}))
    return 0


def _check(figure: Figure) -> Check:
    name, value, low, high, _ = figure
    limits = [f"{limit:g}" for limit in (low, high) if math.isfinite(limit)]
    sign = "" if len(limits) != 1 else ">= " if math.isfinite(low) else "<= "
    return Check(name, value, sign + " to ".join(limits) or None, low <= value <= high)
