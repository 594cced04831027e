"""A Kinect's runtime, or a recording of one."""

from mocap_drivers.device import Clock, Device
from mocap_drivers.kinect import packages, sdk, stand_in
from mocap_drivers.kinect.replay import Replay
from mocap_drivers.kinect.sensor import Sensor
from mocap_drivers.kinect.settings import KinectSettings

NO_FRAMES = (
    "check its power, that it has a USB 3 port to itself, that Windows lets apps use the "
    "microphone and camera, and that Kinect Configuration Verifier passes"
)


def open_device(settings: KinectSettings, now_ns: Clock) -> Device:
    if settings.file:
        return Replay(settings, now_ns)
    if settings.runtime == "sensor":
        return Sensor(packages.open_sensor(), settings, now_ns, "the Kinect", NO_FRAMES)
    packages.restore_old_names()
    runtime = stand_in.PyKinectRuntime(sdk.BODY_FRAMES, settings.sim_port)
    where = f"the simulated Kinect on UDP port {settings.sim_port}"
    return Sensor(runtime, settings, now_ns, where, "start mocap sim kinect FILE on this machine")
