from dataclasses import dataclass
from pathlib import Path

import pytest

from mocap_core.settings import REQUIRED, SettingError, as_parameters, load, setting


@dataclass(frozen=True, kw_only=True)
class Example:
    file: Path = setting(REQUIRED, "the recording")
    key: Path | None = setting(None, "")
    name: str = setting("", "")
    port: int = setting(1, "", low=1, high=65535)
    loop: bool = setting(False, "")
    up: str = setting("y", "", choices=("y", "z"))
    position: tuple[float, float, float] = setting((0.0, 0.0, 0.0), "")
    players: tuple[str, ...] = setting((), "")
    joints: dict[str, str] = setting({}, "")


def test_text_takes_the_declared_type_and_survives_as_parameters():
    values = {"file": "a.bvh", "name": "06_14", "port": "80", "loop": "Yes", "up": "Z"}
    values |= {"position": ["1", 2, 3.5], "players": "no", "joints": {"hips": "Root"}}
    loaded = load(Example, values, Path("/shows"))
    assert loaded == Example(
        file=Path("/shows/a.bvh"),
        name="06_14",
        port=80,
        loop=True,
        up="z",
        position=(1.0, 2.0, 3.5),
        players=("no",),
        joints={"hips": "Root"},
    )
    assert load(Example, as_parameters(loaded)) == loaded


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"prot": 1}, "unknown key 'prot'; did you mean 'port'"),
        ({"port": "80.5"}, "port: expected a whole number, not '80.5'"),
        ({"port": 70000}, "at most 65535"),
        ({"port": "9" * 400}, "at most 65535"),
        ({"port": [1]}, "expected one value"),
        ({"loop": "maybe"}, "expected true or false"),
        ({"up": "x"}, "choose from y, z"),
        ({"position": [1, 2]}, "a list of 3"),
        ({"position": [1, 2, "nan"]}, "expected a number"),
        ({"joints": ["hips"]}, "expected pairs"),
        ({}, "file is missing: the recording"),
    ],
)
def test_a_bad_setting_names_its_cause(values, message):
    with pytest.raises(SettingError, match=message):
        load(Example, values)
