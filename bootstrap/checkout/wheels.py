"""Building messages against the ROS wheels."""

import re
import sysconfig
from pathlib import Path

QUICK_BUILD = (f"-DCMAKE_PROJECT_INCLUDE={Path(__file__).with_name('quick_build.cmake')}",)
"""CMake options that suit the locked generators. Another ROS's may differ."""

_BUILDER_NUMPY = re.compile(r'/opt/python/[^";]*/numpy/_?core/include')
_BUILDER_PYTHON = re.compile(r'/opt/python/[^";/]*/include/python[\d.]+')


def repair_cmake_exports(venv: Path) -> None:
    """Points the wheels' CMake exports at our include folders instead of their builder's."""
    numpy_include = next(venv.glob("lib/python*/site-packages/numpy/_core/include"))
    for export in venv.glob("share/*/cmake/*.cmake"):
        text = export.read_text()
        mended = _BUILDER_NUMPY.sub(lambda _: str(numpy_include), text)
        mended = _BUILDER_PYTHON.sub(lambda _: sysconfig.get_path("include"), mended)
        if mended != text:
            # uv hard-links files from its cache, which an edit in place would change too.
            replacement = export.with_suffix(".mended")
            replacement.write_text(mended)
            replacement.replace(export)
