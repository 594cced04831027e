"""numba's cache, in installations that are upgraded or cannot be written to."""

import runpy

import numba
import pytest

KERNEL = """
import runpy
from pathlib import Path

from mocap_relay.codec.compiling import INT, kernel

STEP = runpy.run_path(str(Path(__file__).with_name("constants.py")))["STEP"]

@kernel(INT)
def step(value):
    return value + STEP
"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Gives the kernel's result, and whether it came from the cache."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    (tmp_path / "program.py").write_text(KERNEL)

    def run(size):
        (tmp_path / "constants.py").write_text(f"STEP = {size}")
        step = runpy.run_path(str(tmp_path / "program.py"), run_name="program")["step"]
        return step(10), bool(step.stats.cache_hits)

    return run


def test_a_kernel_is_kept_until_a_file_beside_it_changes(run):
    assert [run(1), run(1), run(2)] == [(11, False), (11, True), (12, False)]


def test_a_kernel_runs_where_nothing_can_be_written(run, tmp_path, monkeypatch):
    blocked = tmp_path / "__pycache__"
    blocked.touch()  # A file stops even root from making the folder
    for variable in ("HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(variable, str(blocked))
    assert [run(1), run(1)] == [(11, False)] * 2
