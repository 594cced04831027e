"""Reports the checks that are written in C#, in program/."""

import re
from pathlib import Path

import pytest

NAMES = [
    f"{source.stem}.{name}"
    for source in sorted(Path(__file__).with_name("program").glob("*Checks.cs"))
    for name in re.findall(r"\[Check\] static void (\w+)", source.read_text())
]


@pytest.fixture(scope="module")
def failures(csharp):
    found = csharp("checks")
    assert sorted(found) == sorted(NAMES)
    return found


@pytest.mark.parametrize("name", NAMES)
def test_core(failures, name):
    if failures[name]:
        pytest.fail(failures[name], pytrace=False)
