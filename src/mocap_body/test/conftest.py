import os

import pytest

from harness.needs import missing
from mocap_body.matching import database
from mocap_body.training.library import Library
from mocap_core.motion_files import read_motions


@pytest.fixture(scope="session")
def matching_database(data, tmp_path_factory):
    """A small one, from two performers who stand, walk, run, crouch and jump between them."""
    try:
        from mocap_body.matching.building import build
    except ImportError:
        missing("scikit-learn")
    subjects = ("accad/corpus/train/Female1.npz", "cmu/corpus/train/16.npz")
    folder = tmp_path_factory.getbasetemp()
    # Workers share it, as it takes half a minute.
    path = (folder.parent if "PYTEST_XDIST_WORKER" in os.environ else folder) / "matching.npz"
    if not path.exists():
        recordings = Library([motion for name in subjects for motion in read_motions(data / name)])
        database.save(folder / "unfinished.npz", build(recordings, examples=250))
        (folder / "unfinished.npz").rename(path)
    return path
