"""Every driver's settings, by its show-file `type`, which is also its executable's name."""

from mocap_drivers.bvh.settings import BvhSettings
from mocap_drivers.scripted.settings import ScriptedSettings
from mocap_drivers.settings import SourceSettings
from mocap_drivers.xsens.settings import XsensSettings

DRIVERS: dict[str, type[SourceSettings]] = {
    "bvh": BvhSettings,
    "scripted": ScriptedSettings,
    "xsens": XsensSettings,
}
