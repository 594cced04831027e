"""Opening the sensor through pykinect2024 or pykinect2, neither of which works as published.

Nothing on disk is changed: a faulty module is mended as it is loaded.
"""

import importlib
import importlib.util
import re
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np

from mocap_core.errors import MocapError
from mocap_drivers.kinect import sdk

PACKAGES = {"pykinect2024": "PyKinect2024", "pykinect2": "PyKinectV2"}
"""Each with its module of COM interfaces, the better first."""

_FAULTY_LINES = re.compile(
    r"""^(?:
        assert\ sizeof\(tagSTATSTG\)            # True only in 32 bits; body tracking never uses it
      | import\ numpy\.distutils                # Gone in Python 3.12, and used only for that size
      | required_size\ =
      | from\ comtypes\ import\ _check_version  # Refuses every current comtypes
    ).*""",
    re.MULTILINE | re.VERBOSE,
)
_ADVICE = "it needs Windows, the Kinect for Windows Runtime 2.0, and pip install pykinect2024"


def restore_old_names() -> None:
    """Both packages use names that have since been removed.

    The want of `numpy.object` is swallowed in their reader thread: the sensor lights up, and no
    frame ever comes.
    """
    vars(np).setdefault("object", object)
    vars(time).setdefault("clock", time.perf_counter)


def open_sensor() -> Any:
    """A `PyKinectRuntime` that tracks bodies."""
    restore_old_names()
    failures = []
    for package, interfaces in PACKAGES.items():
        if importlib.util.find_spec(package) is None:
            continue
        try:
            _load_mended(package, interfaces)
            module = importlib.import_module(f"{package}.PyKinectRuntime")
            return module.PyKinectRuntime(sdk.BODY_FRAMES)
        except Exception as error:  # Such as an OSError for the DLL, or a COMError
            failures.append(f"{package} failed with {type(error).__name__}: {error}")
    cause = " ".join("; ".join(failures).split()) or "neither package is installed"
    elsewhere = "" if sys.platform == "win32" else "; run mocap send kinect there, or set file"
    raise MocapError(f"cannot open the Kinect ({cause}): {_ADVICE}{elsewhere}")


def _load_mended(package: str, name: str) -> None:
    spec = importlib.util.find_spec(f"{package}.{name}")
    if spec is None or spec.origin is None:
        raise ImportError(f"it has no module {name}")
    if spec.name not in sys.modules:
        source = _FAULTY_LINES.sub("", Path(spec.origin).read_text("latin-1"))
        module = importlib.util.module_from_spec(spec)
        exec(compile(source, spec.origin, "exec"), vars(module))
        sys.modules[spec.name] = module
        setattr(sys.modules[package], name, module)
