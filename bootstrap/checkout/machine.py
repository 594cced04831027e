"""What this machine has: which ROS, and whether the prerequisites are there."""

import enum
import importlib.util
import os
import platform
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

from checkout.errors import SetupError

_PYTHON = f"python{sys.version_info.major}.{sys.version_info.minor}"
_PACKAGES = {
    "apt-get": {"venv": f"{_PYTHON}-venv", "headers": f"{_PYTHON}-dev", "c++": "g++ make"},
    "dnf": {"venv": "python3", "headers": "python3-devel", "c++": "gcc-c++ make"},
    "pacman": {"venv": "python", "headers": "python", "c++": "gcc make"},
}
_DESCRIPTIONS = {
    "venv": "Python's venv module",
    "headers": "the Python headers",
    "c++": "a C++ compiler with make",
}
OLDEST_NODE = 18


class Ros(enum.Enum):
    SOURCED = "sourced"
    WHEELS = "wheels"
    NONE = "none"


def choose_ros() -> Ros:
    """The sourced installation, else the wheels where they exist, else none."""
    if os.environ.get("MOCAP_ROS") == "none":
        return Ros.NONE
    # An activated .venv of ours has rclpy too, but only a real installation sets ROS_VERSION.
    if os.environ.get("ROS_VERSION") == "2":
        if importlib.util.find_spec("rclpy") is None:
            raise SetupError(
                f"ROS is sourced, but {sys.executable} cannot import rclpy. "
                "Set MOCAP_PYTHON to the Python that ROS was built for"
            )
        return Ros.SOURCED
    on_linux_pc = sys.platform == "linux" and platform.machine() == "x86_64"
    has_wheels = on_linux_pc and platform.libc_ver()[0] == "glibc" and sys.version_info < (3, 14)
    return Ros.WHEELS if has_wheels else Ros.NONE


def require(*needs: str) -> None:
    """Raises, naming everything missing at once with the line that installs it."""
    present = {
        "venv": importlib.util.find_spec("ensurepip") is not None,
        "headers": Path(sysconfig.get_path("include"), "Python.h").exists(),
        "c++": bool(shutil.which(os.environ.get("CXX", "c++")) and shutil.which("make")),
    }
    missing = [need for need in needs if not present[need]]
    if not missing:
        return
    manager = next((name for name in _PACKAGES if shutil.which(name)), "apt-get")
    verb = "-S" if manager == "pacman" else "install"
    what = " and ".join(_DESCRIPTIONS[need] for need in missing)
    packages = " ".join(_PACKAGES[manager][need] for need in missing)
    raise SetupError(f"needs {what}. Install with: sudo {manager} {verb} {packages}")


def has_usable_npm() -> bool:
    if not (shutil.which("npm") and shutil.which("node")):
        return False
    version = subprocess.run(["node", "--version"], capture_output=True, text=True).stdout
    major = version.lstrip("v").partition(".")[0]
    return major.isdigit() and int(major) >= OLDEST_NODE
