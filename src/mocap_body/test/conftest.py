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
    recordings = Library([motion for name in subjects for motion in read_motions(data / name)])
    path = tmp_path_factory.mktemp("matching") / "matching.npz"
    database.save(path, build(recordings, examples=250))
    return path
