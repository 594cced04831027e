"""`mocap train body`."""

import argparse
import time
from pathlib import Path

from mocap_body.learned import model
from mocap_bringup.arguments import add_settings, number
from mocap_bringup.commands.train.shared import check_destination, read_library
from mocap_core.errors import MocapError
from mocap_core.motion_files import BvhOptions

STEPS = 10_000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("recordings", type=Path, nargs="+", metavar="FILE", help="motion files, or folders of them")
    add("--out", type=Path, default=Path("body-model.npz"), help="(default %(default)s)")
    add("--steps", type=number(int, 1, 10**8), default=STEPS, help="(default %(default)s)")
    add("--seed", type=number(int, 0, 2**32), default=0)
    add_settings(parser, BvhOptions)


def run(arguments: argparse.Namespace) -> int:
    out = arguments.out
    check_destination(out, "model", model.is_model)
    library = read_library(arguments.recordings, arguments)
    try:
        from mocap_body.training.fitting import fit
    except ModuleNotFoundError as error:
        raise MocapError(f"training needs {error.name}: pip install jax optax") from None
    print(f"Training on {library.about}", flush=True)

    started = time.monotonic()
    for step, terms, trained in fit(library, arguments.steps, arguments.seed):
        model.save(out, trained)
        minutes = (time.monotonic() - started) / 60 * (arguments.steps / step - 1)
        print(
            f"step {step}: error {100 * terms['position']:.1f} cm, "
            f"sliding {100 * terms['sliding']:.1f} cm/s; {minutes:.0f} min to go",
            flush=True,
        )
    print(f"Wrote {out}. Use it with the body's `model` setting, or with mocap eval body --model")
    return 0
