"""Compiles the kernels afresh into numba's cache."""

import importlib
from pathlib import Path

for stale in Path(__file__).parent.glob("__pycache__/*.nb[ic]"):
    stale.unlink()
for module in ("decoder", "history", "packer", "selection"):
    importlib.import_module(f"mocap_relay.codec.{module}")
