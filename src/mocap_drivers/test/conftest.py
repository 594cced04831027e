"""These tests run `mocap sim`, which package.xml cannot name: bringup depends on the drivers."""

import importlib.util
import os
from pathlib import Path

if importlib.util.find_spec("mocap_bringup") is None:  # As under `colcon test`
    sources = [str(setup.parent) for setup in Path(__file__).parents[2].glob("*/setup.py")]
    os.environ["PYTHONPATH"] = os.pathsep.join([os.environ.get("PYTHONPATH", "."), *sources])
