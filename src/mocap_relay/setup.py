import shutil
import subprocess

from setuptools import find_packages, setup
from setuptools.command.build_py import build_py

NAME = "mocap_relay"


class BuildWithPage(build_py):
    """Bundles the web page, which is not committed."""

    def run(self):
        if not shutil.which("npm"):
            raise SystemExit("the web page needs npm. Install it with: sudo apt-get install npm")
        subprocess.run(["npm", "ci"], cwd="web", check=True)
        subprocess.run(["npm", "run", "build"], cwd="web", check=True)
        super().run()


setup(
    name=NAME,
    version="0.1.0",
    packages=find_packages(exclude=["test"]),
    package_data={NAME: ["py.typed", "static/*"]},
    cmdclass={"build_py": BuildWithPage},
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
    ],
    extras_require={"test": ["pytest"]},
    entry_points={"console_scripts": ["relay = mocap_relay.ros.node:main"]},
)
