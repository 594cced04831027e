"""Set-up runs what is needed, no more, and survives being cut short."""

import os
import signal
import sys
from functools import partial
from pathlib import Path

import psutil
import pytest

from checkout import machine
from checkout.errors import SetupError
from checkout.steps import Steps, fingerprint
from checkout.wheels import repair_cmake_exports
from harness.processes import wait_for


def test_a_step_runs_again_only_if_its_inputs_change_or_its_product_goes(tmp_path):
    steps, source, product, runs = Steps(tmp_path), tmp_path / "source", tmp_path / "product", []

    def ensure():
        steps.ensure(
            "make", "Making", fingerprint([source]), product, lambda: runs.append(product.touch())
        )
        return len(runs)

    source.write_text("one")
    assert (ensure(), ensure()) == (1, 1)
    source.write_text("two")
    assert (ensure(), ensure()) == (2, 2)
    product.unlink()
    assert ensure() == 3


def test_a_failed_step_shows_its_output_and_is_tried_again(tmp_path, capsys):
    steps = Steps(tmp_path)
    for _ in range(2):
        with pytest.raises(SetupError, match=r"Making failed; the whole output is in .*setup.log"):
            steps.ensure(
                "make", "Making", "", tmp_path, lambda: steps.run(["sh", "-c", "echo why; false"])
            )
        assert "why" in capsys.readouterr().err


SLOW_STEP = """
import sys
from pathlib import Path
from checkout.steps import Steps
steps = Steps(Path(sys.argv[1]))
with steps.exclusive():
    steps.ensure("make", "Making", "", Path(), lambda: steps.run(["sh", "-c", sys.argv[2]]))
"""


def test_an_interrupted_step_leaves_nothing_running_and_is_not_taken_for_done(processes, tmp_path):
    environment = {**os.environ, "PYTHONPATH": str(Path(__file__).parents[1])}

    def start(script):
        return processes.start(sys.executable, "-c", SLOW_STEP, tmp_path, script, env=environment)

    first = start("sleep 60 & wait")
    family = partial(psutil.Process(first.pid).children, recursive=True)
    wait_for(lambda: len(family()) == 2)
    children, second = family(), start(f"touch '{tmp_path}/again'")
    second.wait_for_output("Waiting for another")
    first.send_signal(signal.SIGINT)
    assert second.wait(30) == 0
    assert (tmp_path / "again").exists()
    wait_for(lambda: not any(c.is_running() and c.status() != "zombie" for c in children))


def test_a_missing_prerequisite_comes_with_the_line_that_installs_it(tmp_path, monkeypatch):
    (tmp_path / "dnf").touch(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("CXX", raising=False)
    with pytest.raises(SetupError, match=r"C\+\+ compiler .* sudo dnf install gcc-c\+\+ make$"):
        machine.require("c++")
    assert not machine.has_usable_npm()


def test_wheel_exports_are_replaced_and_not_edited_through_their_hard_links(tmp_path):
    numpy_include = tmp_path / "lib/python3.11/site-packages/numpy/_core/include"
    export, cached = tmp_path / "share/std_msgs/cmake/export.cmake", tmp_path / "cached"
    for folder in (numpy_include, export.parent):
        folder.mkdir(parents=True)
    builder = "/opt/python/cp311-cp311"
    original = (
        f'"{builder}/include/python3.11;{builder}/lib/python3.11/site-packages/numpy/_core/include"'
    )
    cached.write_text(original)
    export.hardlink_to(cached)
    repair_cmake_exports(tmp_path)
    python_include, numpy = export.read_text().strip('"').split(";")
    assert Path(python_include, "Python.h").exists()
    assert numpy == str(numpy_include)
    assert cached.read_text() == original
