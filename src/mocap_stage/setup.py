from setuptools import find_packages, setup

NAME = "mocap_stage"

setup(
    name=NAME,
    version="0.1.0",
    packages=find_packages(exclude=["test"]),
    package_data={NAME: ["py.typed"]},
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
        (f"share/{NAME}/config", ["config/rosbag2_qos.yaml"]),
    ],
    extras_require={"test": ["pytest"]},
    entry_points={
        "console_scripts": [
            "stage = mocap_stage.node:main",
            "props = mocap_stage.props.ros.node:main",
            "recorder = mocap_stage.takes.ros.recorder:main",
            "replayer = mocap_stage.takes.ros.replayer:main",
        ]
    },
)
