"""The rules that keep the packages apart. test_run.py checks the one about topics."""

import ast
import sys
from functools import cache
from pathlib import Path
from xml.etree import ElementTree

import pytest

SOURCE = Path(__file__).parents[2]
PACKAGES = sorted(setup.parent.name for setup in SOURCE.glob("*/setup.py"))
SHARED = {"mocap_core", "mocap_msgs"}

ROS_FACING = ("node", "ros", "launch", "launching", "typed_events")
"""A module may import ROS if it, or a folder that it is in, has one of these names."""
ROS_ON_DEMAND = {
    ("record.py", "mocap_bringup.ros.takes"),
    ("replay.py", "mocap_bringup.ros.takes"),
    ("runner.py", "ament_index_python.get_package_prefix"),
    ("calibrate.py", "mocap_bringup.ros.calls"),
    ("doctor.py", "mocap_bringup.ros.calls"),
    ("doctor.py", "mocap_bringup.ros.examination"),
    ("gesture.py", "mocap_bringup.ros.calls"),
    ("sports.py", "mocap_bringup.bench.ros.players"),
}
"""Imported only after a check that ROS is there."""
NOT_IN_ROSDEP = {"mcap", "nats", "foxglove", "pythonosc", "openvr", "jax", "optax"}
NOT_IN_ROSDEP |= {"lz4", "zstandard"}
"""rosdep has no key for these, and stops at a key that it does not know."""

each_package = pytest.mark.parametrize("package", PACKAGES)


@cache
def imports(file):
    """Every module that the file imports, with the names in `from` imports as submodules."""
    found = []
    for node in ast.walk(ast.parse(file.read_text())):
        if isinstance(node, ast.Import):
            found += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and not node.level:
            found += [f"{node.module}.{alias.name}" for alias in node.names]
    return found


def libraries(files):
    return {name.partition(".")[0] for file in files for name in imports(file)}


def runtime_files(package):
    return [*SOURCE.glob(f"{package}/{package}/**/*.py"), *SOURCE.glob(f"{package}/launch/*.py")]


def is_ros(library):
    tools = ("rclpy", "ament_index_python", "launch", "launch_ros")
    return library in tools or library.endswith(("_msgs", "_srvs", "_interfaces"))


def needs_ros(name):
    library, *parts = name.split(".")
    return is_ros(library) or (library in PACKAGES and any(part in ROS_FACING for part in parts))


def declared(package):
    manifest = ElementTree.parse(SOURCE / package / "package.xml")
    return {item.text for tag in ("depend", "exec_depend") for item in manifest.iter(tag)}


def imported(package):
    """As rosdep keys."""
    used = libraries(runtime_files(package)) - {*sys.stdlib_module_names, *NOT_IN_ROSDEP, package}
    return {
        name if name in PACKAGES or is_ros(name) else f"python3-{name.replace('_', '-')}"
        for name in used
    }


@pytest.mark.parametrize("package", [name for name in PACKAGES if name != "mocap_bringup"])
def test_only_bringup_combines_packages(package):
    used = libraries([*runtime_files(package), *SOURCE.glob(f"{package}/test/**/*.py")])
    assert {name for name in used if name.startswith("mocap_")} <= {package, *SHARED}


@each_package
def test_only_ros_facing_modules_import_ros(package):
    offences = {
        (file.name, name)
        for file in runtime_files(package)
        if not set(file.relative_to(SOURCE).with_suffix("").parts) & set(ROS_FACING)
        for name in imports(file)
        if needs_ros(name)
    }
    assert offences - ROS_ON_DEMAND == set()


@each_package
def test_package_xml_lists_all_that_is_imported(package):
    assert imported(package) - declared(package) == set()


@each_package
def test_package_xml_lists_nothing_unused(package):
    # A package uses the core's arrays and messages even where it does not import their modules.
    used = imported(package) | imported("mocap_core")
    if package == "mocap_bringup":
        used |= set(PACKAGES)  # It starts their nodes
    assert declared(package) - used == set()
