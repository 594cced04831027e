"""A prop as a show file declares it, and the `props` node's settings."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

from mocap_core import settings
from mocap_core.asset_names import check_model
from mocap_core.errors import MocapError
from mocap_core.settings import REQUIRED, SettingError, setting
from mocap_stage.names import tidy

BOX, SPHERE, CYLINDER = SHAPES = ("box", "sphere", "cylinder")
EVERYONE, PERFORMERS, NOBODY = HOLDERS = ("everyone", "performers", "nobody")
SMALLEST_M, LARGEST_M = 0.01, 50.0
MAX_PROPS = 256
KIND = "prop"
"""In `objects`."""
SOURCE = "@props"


@dataclass(frozen=True, kw_only=True)
class Prop:
    name: str = setting(REQUIRED, "The prop's name, unique in its world")
    shape: str = setting(BOX, "How it looks without a model, and how it lands", choices=SHAPES)
    model: str = setting("", "A glTF file in the asset folder, drawn in place of the shape")
    colour: str = setting("#c08040", "The shape's colour")
    size: float = setting(0.3, "Metres across", low=SMALLEST_M, high=LARGEST_M)
    position: tuple[float, float, float] = setting(
        (0.0, 0.0, 1.0), "Where its centre starts, in metres", low=-1000, high=1000
    )
    yaw: float = setting(0.0, "Degrees by which it starts turned, anticlockwise")
    held_by: str = setting(EVERYONE, "Who may pick it up", choices=HOLDERS)
    group: str = setting("", "Props with the same one start grouped")
    scale: tuple[float, float] = setting(
        (0.25, 4.0), "The least and the most that a holder may multiply its size by", low=0.01
    )
    reach: float = setting(50.0, "Metres from its start that it may go", low=0, high=1000)
    spin: float = setting(0.0, "Degrees a second that it turns while free", low=-1800, high=1800)
    fall: bool = setting(False, "Whether it drops to the floor while free, and can be thrown")
    bounce: float = setting(0.3, "The share of its speed that a landing leaves", low=0, high=0.95)
    floor: float = setting(0.0, "The height at which it lands, in metres", low=-1000, high=1000)
    return_after: float = setting(
        0.0, "Seconds left alone after which it goes back to its start; 0 is never", low=0
    )

    def __post_init__(self) -> None:
        object.__setattr__(self, "name", tidy(self.name))
        if not self.name:
            raise SettingError("name", "a prop needs a name")
        if self.model:
            check_model("model", self.model)
        if not re.fullmatch("#[0-9a-fA-F]{6}", self.colour):
            raise SettingError("colour", f'colour: expected such as "#c08040", not {self.colour!r}')
        if not self.scale[0] <= 1 <= self.scale[1]:
            raise SettingError("scale", "scale: expected such as [0.5, 2], on either side of 1")

    def to_json(self) -> str:
        """An item of the node's `props` parameter."""
        return json.dumps(settings.as_parameters(self), ensure_ascii=False)


@dataclass(frozen=True, kw_only=True)
class PropsSettings:
    props: tuple[str, ...] = setting((), "Each a JSON object with a show file's keys")
    state_file: Path | None = setting(None, "Where holders, groups and places outlive a restart")

    def declared(self) -> list[Prop]:
        try:
            props = [settings.load(Prop, dict(json.loads(text))) for text in self.props]
        except (ValueError, TypeError, MocapError) as error:
            raise MocapError(f'props: expected such as {{"name": "crate"}}: {error}') from None
        if len({prop.name for prop in props}) < len(props):
            raise MocapError("props: two have the same name")
        if len(props) > MAX_PROPS:
            raise MocapError(f"props: a world holds at most {MAX_PROPS}")
        return props
