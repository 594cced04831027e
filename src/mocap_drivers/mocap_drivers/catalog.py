"""Every driver, by its show-file `type`, which is also the name of its folder and executable.

Only settings are imported up front, so that one driver does not need another's libraries.
"""

import importlib
from typing import Any

from mocap_core.errors import MocapError
from mocap_drivers.bvh.settings import BvhSettings
from mocap_drivers.device import Clock, Device
from mocap_drivers.headset.settings import HeadsetSettings
from mocap_drivers.imu.settings import ImuSettings
from mocap_drivers.kinect.settings import KinectSettings
from mocap_drivers.natnet.settings import NatNetSettings
from mocap_drivers.rokoko.settings import RokokoSettings
from mocap_drivers.scripted.settings import ScriptedSettings
from mocap_drivers.settings import SourceSettings
from mocap_drivers.unity.settings import UnitySettings
from mocap_drivers.vmc.settings import VmcSettings
from mocap_drivers.xsens.settings import XsensSettings

DRIVERS: dict[str, type[SourceSettings]] = {
    "bvh": BvhSettings,
    "headset": HeadsetSettings,
    "imu": ImuSettings,
    "kinect": KinectSettings,
    "natnet": NatNetSettings,
    "rokoko": RokokoSettings,
    "scripted": ScriptedSettings,
    "unity": UnitySettings,
    "vmc": VmcSettings,
    "xsens": XsensSettings,
}
SIMULATED = tuple(driver for driver in DRIVERS if driver not in ("bvh", "scripted"))


def open_device(driver: str, settings: SourceSettings, now_ns: Clock) -> Device:
    """`settings.name` must be filled in."""
    device: Device = _module(driver, "device").open_device(settings, now_ns)
    return device


def simulator(driver: str) -> Any:
    """The driver's `sim` module; see `simulation`."""
    return _module(driver, "sim")


def _module(driver: str, name: str) -> Any:
    what = f"the {driver} {'simulator' if name == 'sim' else 'driver'}"
    try:
        return importlib.import_module(f"mocap_drivers.{driver}.{name}")
    except ModuleNotFoundError as error:
        raise MocapError(f"{what} needs the Python module {error.name}") from None
    except OSError as error:  # A native library that was built for another processor
        raise MocapError(f"{what} cannot be loaded here: {error}") from None
