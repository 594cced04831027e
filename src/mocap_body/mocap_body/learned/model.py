"""A trained network and the skeleton that it poses, as one NPZ file."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from mocap_body.learned import network
from mocap_core import npz_files, rig, text_files
from mocap_core.arrays import Floats
from mocap_core.errors import BrokenFile, MocapError

FORMAT = "mocap-body-model"
VERSION = 1
SHIPPED = Path(__file__).with_name("weights.npz")


class Model(NamedTuple):
    weights: network.Weights
    offsets: Floats
    """(22, 3) the middling build of those it was trained on, at `rig.REST_HEAD_HEIGHT`."""
    about: str
    """What it was trained on, and for how long."""


def save(path: Path, model: Model) -> None:
    arrays = {name: np.asarray(model.weights[name], np.float32) for name in network.SHAPES}
    facts = {"format": FORMAT, "version": VERSION, "about": model.about, "offsets": model.offsets}
    with text_files.replacing(path) as file:
        np.savez_compressed(file, **facts, **arrays)  # type: ignore[arg-type]


def is_model(path: Path) -> bool:
    """Whether the file was written by `save`, in this version or another."""
    return npz_files.has_format(path, FORMAT)


def load(path: Path = SHIPPED) -> Model:
    content = text_files.read_bytes(path)
    shapes = {**network.SHAPES, "offsets": (rig.COUNT, 3)}
    try:
        with npz_files.opened(content) as archive:
            if "format" not in archive or str(archive["format"]) != FORMAT:
                raise MocapError(f"{path}: not a model written by mocap train body")
            if (version := int(archive["version"])) != VERSION:
                raise MocapError(
                    f"{path}: the model is version {version}; this mocap reads version {VERSION}"
                )
            arrays = {name: archive[name].astype(np.float32) for name in shapes}
            about = str(archive["about"])
    except BrokenFile as error:
        raise MocapError(f"{path}: not a model written by mocap train body: {error}") from None
    for name, shape in shapes.items():
        if arrays[name].shape != shape or not np.isfinite(arrays[name]).all():
            raise MocapError(f"{path}: {name} is not an array of {shape} finite numbers")
    offsets = arrays.pop("offsets").astype(float)
    return Model(arrays, offsets, about)
