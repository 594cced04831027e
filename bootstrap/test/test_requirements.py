"""The wheel asks for what the packages import, and the locks cover it."""

import re
import sys
from pathlib import Path

from checkout import requirements

ROOT = Path(__file__).parents[2]
PROJECTS = {
    "foxglove": "foxglove-sdk",
    "jwt": "pyjwt",
    "nats": "nats-py",
    "prometheus_client": "prometheus-client",
    "pythonosc": "python-osc",
    "serial": "pyserial",
    "sklearn": "scikit-learn",
    "yaml": "pyyaml",
}
EXTRAS = {"foxglove-sdk", "jax", "openvr", "optax", "scikit-learn"}
OURS_OR_ROS = re.compile(r"mocap_.*|rclpy|ament_.*|launch.*|.*_(msgs|srvs|interfaces)")
IMPORT = re.compile(
    r"^\s*(?:from (\w+)[\w.]* import |import (\w+)[\w.]*(?: as \w+)?(?:$|  #))", re.M
)


def names(lines):
    return {re.match(r"[\w-]+", line)[0] for line in lines}


def test_the_wheel_needs_just_what_is_imported():
    texts = (file.read_text() for file in ROOT.glob("src/*/mocap_*/**/*.py"))
    modules = {"".join(found) for text in texts for found in IMPORT.findall(text)}
    others = (name for name in modules - sys.stdlib_module_names if not OURS_OR_ROS.fullmatch(name))
    used = {PROJECTS.get(name, name) for name in others}
    assert used - EXTRAS == names(requirements.listed("runtime"))


def test_the_locks_cover_what_the_wheel_needs():
    assert names(requirements.listed("runtime")) <= names(requirements.locked("base"))
    wanted = requirements.listed("ros-runtime")
    assert names(requirements.pinned(wanted, "ros")) == set(wanted)
