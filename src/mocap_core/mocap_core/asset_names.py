"""The names by which a show refers to the files in its asset folder."""

from mocap_core.settings import SettingError

MODELS = (".glb", ".gltf", ".vrm")
MAX_LENGTH = 200


def stays_inside(name: str) -> bool:
    """Whether it is a relative path, with no hidden part and nothing that Windows reads oddly."""
    plain = len(name) <= MAX_LENGTH and name.isprintable() and not set(name) & set("\\:")
    return plain and all(part and part[0] != "." for part in name.split("/"))


def check_model(key: str, name: str) -> None:
    if not stays_inside(name):
        raise SettingError(
            key, f"{key}: {name!r} must be a path inside the asset folder, such as sets/hall.glb"
        )
    if not name.lower().endswith(MODELS):
        raise SettingError(key, f"{key}: {name!r} must end in {', '.join(MODELS)}")
