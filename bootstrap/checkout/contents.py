"""Builds what goes into a wheel. Each package's own build files say what that is."""

import contextlib
import importlib.metadata
import os
import runpy
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unittest import mock

from checkout.wheels import QUICK_BUILD, repair_cmake_exports

_LEFT_BY_BUILDS = shutil.ignore_patterns("__pycache__", "*.egg-info", "node_modules", "static")
_NODE_SCRIPT = """\
#!/usr/bin/env python3
import sys

from {module} import {function}

sys.exit({function}())
"""


class Contents:
    """`modules` is bound for site-packages, and `prefix` for the root of the environment."""

    def __init__(self, folder: Path) -> None:
        self.modules, self.prefix, self._work = (folder / n for n in ("modules", "prefix", "work"))

    def add_python_package(self, source: Path) -> None:
        """Lays out an ament package as colcon would, building in a copy of it."""
        copy = shutil.copytree(source, self._work / source.name, ignore=_LEFT_BY_BUILDS)
        declared = _declarations(copy)
        build = ["setup.py", "--quiet", "build_py", "--build-lib", str(self.modules)]
        subprocess.run([sys.executable, *build], cwd=copy, check=True)
        for folder, files in declared["data_files"]:
            if folder != "bin":  # The installer writes commands, in the form that its system needs
                for file in files:
                    self._put(copy / file, Path(folder, Path(file).name))
        for entry in declared.get("entry_points", {}).get("console_scripts", []):
            name, module, function = entry.replace("=", " ").replace(":", " ").split()
            script = self._work / "script"
            script.write_text(_NODE_SCRIPT.format(module=module, function=function))
            script.chmod(0o755)
            self._put(script, Path("lib", source.name, name))

    def add_messages(self, source: Path, package: str) -> None:
        """Compiles an interface package against the ROS wheels of this build's environment."""
        build, built = self._work / f"{package}-build", self._work / package
        ros = _prefix_of("ros-rclpy")
        repair_cmake_exports(ros)
        environment = {
            "CMAKE_BUILD_PARALLEL_LEVEL": str(os.cpu_count() or 1),
            **os.environ,
            "AMENT_PREFIX_PATH": str(ros),
            "CMAKE_PREFIX_PATH": str(ros),
        }
        options = [f"-DCMAKE_INSTALL_PREFIX={built}", "-DPYTHON_INSTALL_DIR=modules"]
        options += [f"-DPython3_EXECUTABLE={sys.executable}", "-DBUILD_TESTING=OFF", *QUICK_BUILD]
        for arguments in (
            ["-S", str(source), "-B", str(build), *options],
            ["--build", str(build)],
            ["--install", str(build), "--strip"],
        ):
            subprocess.run(["cmake", *arguments], env=environment, check=True)

        litter = shutil.ignore_patterns("__pycache__", "*.c")
        shutil.copytree(built / "modules" / package, self.modules / package, ignore=litter)
        # Not the headers and CMake exports, which name folders that go when this build ends.
        for pattern in (
            "lib/*.so",
            "share/*/package.xml",
            "share/*/msg/*",
            "share/*/srv/*",
            "share/ament_index/resource_index/packages/*",
            "share/ament_index/resource_index/rosidl_interfaces/*",
        ):
            for file in built.glob(pattern):
                self._put(file, file.relative_to(built))

    def _put(self, file: Path, place: Path) -> None:
        (self.prefix / place).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(file, self.prefix / place)


def _declarations(package: Path) -> dict[str, Any]:
    """The arguments that a package's setup.py gives to `setup`."""
    with _inside(package), mock.patch("setuptools.setup") as setup:
        runpy.run_path("setup.py")
    return dict(setup.call_args.kwargs)


@contextlib.contextmanager
def _inside(folder: Path) -> Iterator[None]:
    """`contextlib.chdir`, which Python 3.10 lacks."""
    before = Path.cwd()
    os.chdir(folder)
    try:
        yield
    finally:
        os.chdir(before)


def _prefix_of(distribution: str) -> Path:
    """pip keeps a build's requirements in a prefix of their own, which is not `sys.prefix`."""
    site_packages = importlib.metadata.distribution(distribution).locate_file("")
    return Path(str(site_packages)).parents[2]
