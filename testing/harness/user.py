"""Someone at a shell of their own, who has nothing of this checkout's environment."""

import copy
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

_PYTHON = Path(sys._base_executable)
_OURS = ("AMENT_", "CMAKE_PREFIX", "COLCON_", "LD_LIBRARY", "MOCAP_", "PYTEST_", "PYTHON", "_ROS_")
_BASIC_TOOLS = ("dirname", "env", "mktemp", "rm", "sh", "uname")
_LONGEST_S = 1800


class User:
    def __init__(self, folder):
        self.folder = folder
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(_OURS)}
        path = [part for part in os.get_exec_path() if not Path(part).is_relative_to(ROOT)]
        self.environment = inherited | {
            "PATH": os.pathsep.join(path),
            "PIP_CACHE_DIR": str(folder / "pip-cache"),
            "XDG_STATE_HOME": str(folder / "state"),
            "ROS_LOG_DIR": str(folder / "log"),
        }
        self.commit = self.run("git", "-C", ROOT, "rev-parse", "HEAD").strip()
        self.git_url = f"git+{ROOT.as_uri()}@{self.commit}"

    def having(self, **variables):
        other = copy.copy(self)
        other.environment = self.environment | variables
        return other

    def without_tools(self):
        """With no compiler, CMake, git or Node.js."""
        tools = self.folder / "basic-tools"
        if not tools.exists():
            tools.mkdir()
            (tools / "python3").symlink_to(_PYTHON)
            for name in _BASIC_TOOLS:
                (tools / name).symlink_to(shutil.which(name))
        return self.having(PATH=str(tools))

    def run(self, *command, status=0, **variables):
        """Returns what it printed, on both streams."""
        result = subprocess.run(
            [str(part) for part in command],
            env=self.environment | variables,
            cwd=self.folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=_LONGEST_S,
        )
        assert result.returncode == status, f"{command}\n{result.stdout[-8000:]}"
        return result.stdout

    def start(self, processes, *command):
        return processes.start(*command, env=self.environment, cwd=self.folder)

    def clone(self, name):
        self.run("git", "clone", "--quiet", ROOT, name)
        self.run("git", "-C", name, "checkout", "--quiet", self.commit)
        return self.folder / name

    def venv(self, name):
        self.run(_PYTHON, "-m", "venv", name)
        return self.folder / name
