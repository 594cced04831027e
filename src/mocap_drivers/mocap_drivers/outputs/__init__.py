"""Sends one performer on to other software: as VMC, or as VRChat's OSC trackers."""
