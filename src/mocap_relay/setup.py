import shutil
import subprocess
from pathlib import Path

from setuptools import find_packages, setup
from setuptools.command.build_py import build_py
from setuptools.command.develop import develop

NAME = "mocap_relay"
SOURCE = Path(__file__).resolve().parent  # colcon may run a link to this file


def bundle_page():
    """The web page is not committed."""
    if not (npm := shutil.which("npm")):
        raise SystemExit("the web page needs npm. Install it with: sudo apt-get install npm")
    subprocess.run([npm, "ci"], cwd=SOURCE / "web", check=True)
    subprocess.run([npm, "run", "build"], cwd=SOURCE / "web", check=True)


class BuildWithPage(build_py):
    def run(self):
        bundle_page()
        super().run()


class DevelopWithPage(develop):
    """What `colcon build --symlink-install` runs instead."""

    def run(self):
        if not (SOURCE / NAME / "static" / "index.html").exists():
            bundle_page()
        super().run()


setup(
    name=NAME,
    version="0.1.0",
    packages=find_packages(exclude=["test"]),
    package_data={NAME: ["py.typed", "static/*"]},
    cmdclass={"build_py": BuildWithPage, "develop": DevelopWithPage},
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
    ],
    extras_require={"test": ["pytest"]},
    entry_points={"console_scripts": ["relay = mocap_relay.ros.node:main"]},
)
