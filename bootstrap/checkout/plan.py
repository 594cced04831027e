"""The steps from a bare clone to a working `mocap`, in order."""

import importlib.util
import os
import shutil
import sys
from pathlib import Path

from checkout import machine
from checkout.machine import Ros
from checkout.requirements import lock
from checkout.steps import Steps, fingerprint
from checkout.wheels import QUICK_BUILD, repair_cmake_exports

ROOT = Path(__file__).resolve().parents[2]
SOURCE = ROOT / "src"
VENV = ROOT / ".venv"
PYTHON = VENV / "bin" / "python"
BUILD = ROOT / ".build"
INSTALL = BUILD / "install"
TF2_MSGS = ROOT / "bootstrap" / "tf2-msgs"  # Hyphenated, or Python would take it for the package
WEB = SOURCE / "mocap_relay" / "web"
BUNDLE = SOURCE / "mocap_relay" / "mocap_relay" / "static" / "index.html"

TRAINING_COMMANDS = ("train", "eval", "test")
"""Only these wait for the training libraries, which are as large as all the rest."""


def prepare(command: str = "") -> tuple[Path, dict[str, str]]:
    """Does whatever is out of date. Returns the interpreter and the environment to run it in."""
    ros = machine.choose_ros()
    environment = _base_environment(ros)
    steps = Steps(BUILD)
    with steps.exclusive():
        packages = _install_python_packages(steps, ros)
        if command in TRAINING_COMMANDS:
            _install_training_packages(steps, packages)
        _bundle_web_page(steps, environment)
        if ros is not Ros.NONE:
            _build_workspace(steps, environment, packages, ros)
            _enter_workspace(environment)
        # Python code runs from the source tree, so an edit needs no build, with or without ROS.
        _prepend(environment, "PYTHONPATH", *(p.parent for p in SOURCE.glob("*/setup.py")))
        _compile_kernels(steps, environment, packages)
    return PYTHON, environment


def _base_environment(ros: Ros) -> dict[str, str]:
    environment = {**os.environ, "MOCAP_CHECKOUT": str(ROOT)}
    _prepend(environment, "PATH", VENV / "bin")
    if ros is Ros.WHEELS:
        _prepend(environment, "AMENT_PREFIX_PATH", VENV)
        _prepend(environment, "CMAKE_PREFIX_PATH", VENV)
    return environment


def _prepend(environment: dict[str, str], name: str, *folders: Path) -> None:
    parts = [*map(str, sorted(folders)), environment.get(name, "")]
    environment[name] = os.pathsep.join(filter(None, parts))


def _enter_workspace(environment: dict[str, str]) -> None:
    """What colcon's `local_setup.sh` does, which is slow and breaks on a space in the path."""
    for name in ("AMENT_PREFIX_PATH", "CMAKE_PREFIX_PATH", "COLCON_PREFIX_PATH"):
        _prepend(environment, name, INSTALL)
    _prepend(environment, "PATH", INSTALL / "bin")
    _prepend(environment, "LD_LIBRARY_PATH", INSTALL / "lib")
    with_entry_points = (info.parent for info in BUILD.glob("colcon/*/*.egg-info"))
    libraries = (*INSTALL.glob("lib/python*/*-packages"), *with_entry_points)
    _prepend(environment, "PYTHONPATH", *libraries)


def _install(steps: Steps, *locks: Path) -> None:
    lists = [part for file in locks for part in ("--requirement", str(file))]
    uv = VENV / "bin" / "uv"
    # Compiled now, or each node would do it as it starts wherever Python may not save the result.
    options = ["--require-hashes", "--compile-bytecode"]
    steps.run([uv, "pip", "install", "--python", PYTHON, *options, *lists])


def _install_python_packages(steps: Steps, ros: Ros) -> str:
    """Returns a fingerprint of the result, for the steps that build on it."""
    interpreter = fingerprint([lock("uv")], ROOT, sys.base_prefix, sys.version, ros)

    def create() -> None:
        machine.require("venv", *([] if ros is Ros.NONE else ["headers", "c++"]))
        for step in ("packages", "training"):
            (BUILD / f"{step}.done").unlink(missing_ok=True)
        shared = ["--system-site-packages"] if ros is Ros.SOURCED else []
        base_python = getattr(sys, "_base_executable", sys.executable)
        steps.run([base_python, "-m", "venv", "--clear", *shared, VENV])
        steps.run([PYTHON, "-m", "pip", "install", "--require-hashes", "-r", lock("uv")])

    steps.ensure("venv", "Creating a virtual environment", interpreter, PYTHON, create)

    locks = [lock("base"), *([lock("ros")] if ros is Ros.WHEELS else [])]
    packages = fingerprint(locks, interpreter)

    def install() -> None:
        _install(steps, *locks)
        if ros is Ros.WHEELS:
            repair_cmake_exports(VENV)

    title = "Installing Python packages" + (" and ROS 2 Jazzy" if ros is Ros.WHEELS else "")
    steps.ensure("packages", title, packages, PYTHON, install)
    return packages


def _install_training_packages(steps: Steps, packages: str) -> None:
    steps.ensure(
        "training",
        "Installing the training libraries",
        fingerprint([lock("train")], packages),
        PYTHON,
        lambda: _install(steps, lock("train")),
    )


def _bundle_web_page(steps: Steps, environment: dict[str, str]) -> None:
    if not (VENV / "bin" / "npm").exists() and not machine.has_usable_npm():
        steps.ensure(
            "node",
            "Installing Node.js",
            fingerprint([lock("node")]),
            VENV / "bin" / "npm",
            lambda: _install(steps, lock("node")),
        )
    steps.ensure(
        "npm",
        "Installing the web page's packages",
        fingerprint([WEB / "package-lock.json"]),
        WEB / "node_modules",
        lambda: steps.run(["npm", "ci"], environment, WEB),
    )
    sources = [file for file in (*WEB.glob("*"), *WEB.glob("src/**/*")) if file.is_file()]
    steps.ensure(
        "web",
        "Bundling the web page",
        fingerprint(sources),
        BUNDLE,
        lambda: steps.run(["npm", "run", "build"], environment, WEB),
    )


def _build_workspace(steps: Steps, environment: dict[str, str], packages: str, ros: Ros) -> None:
    def build(*selection: str, folder: Path = SOURCE) -> None:
        steps.run(
            [
                *(str(PYTHON), "-m", "colcon", f"--log-base={BUILD / 'log'}", "build"),
                *(f"--base-paths={folder}", f"--build-base={BUILD / 'colcon'}"),
                *(f"--install-base={INSTALL}", "--merge-install", "--symlink-install", *selection),
                *("--cmake-args", f"-DPython3_EXECUTABLE={PYTHON}", "-DBUILD_TESTING=OFF"),
                *(QUICK_BUILD if ros is Ros.WHEELS else ()),
            ],
            environment,
        )

    def build_messages() -> None:
        machine.require("headers", "c++")
        # CMake trusts half-written objects and keeps deleted messages, so start clean.
        (BUILD / "workspace.done").unlink(missing_ok=True)
        for folder in (BUILD / "colcon", INSTALL):
            shutil.rmtree(folder, ignore_errors=True)
        build("--packages-select", "mocap_msgs")

    definitions = [file for file in (SOURCE / "mocap_msgs").rglob("*") if file.is_file()]
    messages = fingerprint(definitions, packages, os.environ.get("ROS_DISTRO"))
    title = "Building the messages (a minute or two)"
    steps.ensure("messages", title, messages, INSTALL / "share" / "mocap_msgs", build_messages)

    def build_tf2_msgs() -> None:
        shutil.rmtree(BUILD / "colcon" / "tf2_msgs", ignore_errors=True)
        build(folder=TF2_MSGS)

    if ros is Ros.WHEELS or importlib.util.find_spec("tf2_msgs") is None:
        inputs = fingerprint(TF2_MSGS.rglob("*.*"), packages)
        title = "Building tf2_msgs, which this ROS lacks"
        steps.ensure("tf2_msgs", title, inputs, INSTALL / "share" / "tf2_msgs", build_tf2_msgs)

    manifests = [*SOURCE.glob("*/setup.*"), *SOURCE.glob("*/package.xml")]
    linked = sorted(SOURCE.glob("*/launch/*.py")) + sorted(SOURCE.glob("*/shows/*"))
    steps.ensure(
        "workspace",
        "Building the workspace",
        fingerprint(manifests, messages, linked),
        INSTALL / "share" / "mocap_bringup",
        lambda: build("--packages-skip", "mocap_msgs"),
    )


def _compile_kernels(steps: Steps, environment: dict[str, str], packages: str) -> None:
    """Fills numba's cache now, so that the first show does not wait for the compiler."""
    codec = SOURCE / "mocap_relay" / "mocap_relay" / "codec"
    steps.ensure(
        "kernels",
        "Compiling the pose codec",
        fingerprint(codec.glob("*.py"), packages),
        codec / "__pycache__",
        lambda: steps.run([PYTHON, "-m", "mocap_relay.codec"], environment),
    )
