"""Fixtures for every package's tests."""

import os
import uuid
from pathlib import Path

import pytest
from hypothesis import settings

from harness.needs import missing
from harness.processes import Processes
from mocap_core.ros_domain import private_domain

os.environ.update(private_domain())
os.environ.pop("ROS_STATIC_PEERS", None)
os.environ["OPENBLAS_NUM_THREADS"] = "1"  # Its spare threads spin, on the other workers' cores

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    """One worker runs a file. One runs all whole shows, since two at once starve each other."""
    for item in items if config.pluginmanager.hasplugin("xdist") else ():
        file = item.nodeid.partition("::")[0]
        is_heavy = "processes" in item.fixturenames and not item.get_closest_marker("light")
        is_show = is_heavy and file.startswith("src/mocap_bringup/")
        item.add_marker(pytest.mark.xdist_group("shows" if is_show else file))


@pytest.fixture(scope="session")
def data():
    """The folder of real recordings."""
    folder = os.environ.get("MOCAP_DATA")
    if not folder or not Path(folder, "cmu").is_dir():
        missing("real recordings: set MOCAP_DATA to their folder")
    return Path(folder).resolve()


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    """Keeps tests out of the user's own cache and saved state."""
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("XDG_CACHE_HOME", str(home / "cache"))
    monkeypatch.setenv("XDG_STATE_HOME", str(home / "state"))
    monkeypatch.setenv("ROS_LOG_DIR", str(home / "log"))


@pytest.fixture
def processes(tmp_path):
    """Starts programs, and ends them after the test."""
    with Processes(tmp_path) as started:
        yield started


@pytest.fixture
def world():
    """A world's name that no other test uses."""
    return f"world_{uuid.uuid4().hex[:8]}"


@pytest.fixture
def probe(world):
    """A spinning node in the test's own namespace, for publishing and listening."""
    rclpy = pytest.importorskip("rclpy", reason="needs ROS")
    from mocap_core.ros.spinning import spinning

    context = rclpy.Context()
    context.init()
    node = rclpy.create_node("probe", namespace=world, context=context)
    with spinning(node):
        yield node
    context.shutdown()


@pytest.fixture(scope="module")
def browser():
    """A real Chromium."""
    from harness.browser import chromium

    with chromium() as browser:
        yield browser
