"""Installs of what is committed, made outside the checkout as a user would. See .ci/installs."""

import os
import shutil
import sys
from pathlib import Path

import pytest

from harness.user import User

SOME_TESTS = (
    "test_settings.py",
    "is_named",
    "test_tf_",
    "test_a_crowd",
    "test_topics_",
    "test_launch",
)
"""Some of each package's, and most of them start its installed nodes."""


@pytest.fixture(scope="session")
def user(tmp_path_factory):
    return User(tmp_path_factory.mktemp("user"))


@pytest.fixture(scope="session")
def from_git(user):
    """An environment that was given the repository's URL."""
    venv = user.venv("git")
    user.run(venv / "bin/pip", "install", user.git_url)
    return venv


@pytest.fixture(scope="session")
def wheel(user):
    """An environment that was given a wheel, and no tools.

    pip keeps what it builds from a commit, so this and `from_git` compile the messages once.
    """
    venv = user.venv("wheel")
    user.run(venv / "bin/pip", "wheel", "--no-deps", "--wheel-dir", "dist", user.git_url)
    (built,) = (user.folder / "dist").iterdir()
    user.without_tools().run(venv / "bin/pip", "install", built)
    return venv


@pytest.fixture(scope="session")
def without_ros(user):
    """An environment made with no compiler and no Node.js on PATH."""
    source, venv = user.clone("plain-source"), user.venv("without ROS")
    user.without_tools().run(venv / "bin/python", "-m", "pip", "install", source, MOCAP_ROS="none")
    shutil.rmtree(source)
    return venv


@pytest.fixture(scope="session")
def edge_image(user):
    """What the edge image holds."""
    source, venv = user.clone("edge-source"), user.folder / "edge"
    user.without_tools().run(source / "docker/install-edge.sh", venv)
    shutil.rmtree(source)
    return venv


@pytest.fixture(scope="session")
def ros_user(user):
    """A user who has sourced a ROS: the checkout's own, but none of what it has built."""
    venv = sys.prefix
    assert Path(venv, "share/rclpy").is_dir(), "run these through ./mocap, with the ROS wheels"
    path = f"{venv}/bin{os.pathsep}{user.environment['PATH']}"
    return user.having(PATH=path, AMENT_PREFIX_PATH=venv, CMAKE_PREFIX_PATH=venv)


@pytest.fixture(scope="session")
def show_image(ros_user):
    """What the show's image holds, with colcon's reports, after the source and build have gone."""
    source, image = ros_user.clone("workspace"), ros_user.folder / "image"
    shutil.copytree(source / "bootstrap/tf2-msgs", source / "src/tf2_msgs")  # The wheels lack it
    # Every test is collected, but `./mocap test` has just run them all.
    ros_user.run(
        source / "docker/build-workspace.sh", image / "install", "-k", " or ".join(SOME_TESTS)
    )
    shutil.copy(source / "docker/entrypoint.sh", image)
    for report in source.glob("build/*/pytest.xml"):
        shutil.copy(report, image / f"{report.parent.name}.xml")
    shutil.rmtree(source)
    return image
