"""Drivers and simulators for motion-capture devices and recordings."""
