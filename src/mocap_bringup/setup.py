from pathlib import Path

from setuptools import find_packages, setup

NAME = "mocap_bringup"

setup(
    name=NAME,
    version="0.1.0",
    packages=find_packages(exclude=["test"]),
    package_data={NAME: ["py.typed"]},
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        ("bin", ["bin/mocap"]),
        (f"share/{NAME}", ["package.xml"]),
        (f"share/{NAME}/launch", [str(file) for file in Path("launch").glob("*.launch.py")]),
        (f"share/{NAME}/shows", [str(file) for file in Path("shows").glob("*.yaml")]),
    ],
    extras_require={"test": ["pytest"]},
    entry_points={"console_scripts": ["mocap = mocap_bringup.cli:main"]},
)
