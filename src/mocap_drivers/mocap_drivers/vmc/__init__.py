"""The Virtual Motion Capture protocol: an avatar's bones, blend shapes and devices, over OSC."""
