"""Compiles the kernels into numba's cache."""

import importlib

for module in ("decoder", "history", "packer", "selection"):
    importlib.import_module(f"mocap_relay.codec.{module}")
