from setuptools import find_packages, setup

NAME = "mocap_drivers"
DRIVERS = "bvh headset imu kinect natnet rokoko scripted unity vmc xsens"

setup(
    name=NAME,
    version="0.1.0",
    packages=find_packages(exclude=["test"]),
    package_data={NAME: ["py.typed"]},
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
    ],
    extras_require={"test": ["pytest"]},
    entry_points={
        "console_scripts": [
            *(f"{driver} = mocap_drivers.ros.drivers:{driver}" for driver in DRIVERS.split()),
            "gestures = mocap_drivers.gestures.node:main",
            "vmc_out = mocap_drivers.outputs.node:vmc",
            "vrchat_out = mocap_drivers.outputs.node:vrchat",
        ]
    },
)
