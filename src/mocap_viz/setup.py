from setuptools import find_packages, setup

NAME = "mocap_viz"
NODES = ("markers", "tf", "joint_states", "joint_pose")

setup(
    name=NAME,
    version="0.1.0",
    packages=find_packages(exclude=["test"]),
    package_data={NAME: ["py.typed"]},
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml", "rviz/mocap.rviz"]),
    ],
    extras_require={"test": ["pytest"]},
    entry_points={"console_scripts": [f"{node} = {NAME}.ros.{node}:main" for node in NODES]},
)
