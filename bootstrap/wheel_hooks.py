"""What `pip install` runs: Hatchling's hooks, which make one wheel of all the packages."""

import sys
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.metadata.plugin.interface import MetadataHookInterface

sys.path.insert(0, str(Path(__file__).parent))  # Hatchling loads this file by its path

from checkout import machine, requirements
from checkout.contents import Contents
from checkout.errors import SetupError
from checkout.machine import Ros

_WHERE_ROS_HAS_WHEELS = (
    "sys_platform == 'linux' and platform_machine == 'x86_64' and python_version < '3.14'"
)


class Requirements(MetadataHookInterface):
    def update(self, metadata: dict[str, Any]) -> None:
        # Pinned, because the messages are compiled against these very versions.
        ros = requirements.pinned(requirements.listed("ros-runtime"), "ros") if _with_ros() else []
        metadata["dependencies"] = [
            *requirements.listed("runtime"),
            *(f"{pin}; {_WHERE_ROS_HAS_WHEELS}" for pin in ros),
        ]


class Build(BuildHookInterface):  # type: ignore[type-arg]
    def dependencies(self) -> list[str]:
        node = [] if machine.has_usable_npm() else requirements.locked("node")
        if not _with_ros():
            return node
        return [
            *node,
            *requirements.locked("ros"),
            *requirements.pinned(["cmake", "catkin-pkg"], "base"),
        ]

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            sys.exit("mocap: there is no editable install; ./mocap runs a checkout as it stands")
        root = Path(self.root)
        self._scratch = tempfile.TemporaryDirectory(prefix="mocap-wheel-")
        contents = Contents(Path(self._scratch.name))
        for setup in sorted(root.glob("src/*/setup.py")):
            contents.add_python_package(setup.parent)
        if _with_ros():
            contents.add_messages(root / "src" / "mocap_msgs", "mocap_msgs")
            contents.add_messages(root / "bootstrap" / "tf2-msgs", "tf2_msgs")
            build_data.update(pure_python=False, infer_tag=True)
        build_data["force_include"] = _each_file(contents.modules)
        build_data["shared_data"] = _each_file(contents.prefix)

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._scratch.cleanup()


def _each_file(folder: Path) -> dict[str, str]:
    """Hatchling would pass a whole folder through its file selection, which takes nothing here."""
    files = (file for file in sorted(folder.rglob("*")) if file.is_file())
    return {str(file): str(file.relative_to(folder)) for file in files}


def _with_ros() -> bool:
    """Ends the build, before anything is fetched for it, if it cannot succeed."""
    try:
        ros = machine.choose_ros()
        if ros is Ros.SOURCED:
            raise SetupError("a ROS installation is sourced, so build src/ with colcon")
        if ros is Ros.WHEELS:
            machine.require("headers", "c++")
    except SetupError as error:
        sys.exit(f"mocap: {error}\nOr set MOCAP_ROS=none, for the commands that need no ROS.")
    return ros is Ros.WHEELS
