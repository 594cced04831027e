"""From a YAML file's entries to settings, with errors that name the line."""

from collections.abc import Collection, Mapping
from typing import Any, TypeVar

from mocap_bringup.show.yaml_file import Entry, Place
from mocap_core import settings
from mocap_core.errors import MocapError, unknown
from mocap_core.settings import SettingError

S = TypeVar("S")

MAX_ITEMS = 256


def typed(entry: Entry, what: str, schemas: Mapping[str, type[S]]) -> tuple[str, S]:
    """A list's item such as `{type: xsens, port: 9763}`, or just `xsens`."""
    one = f"{'an' if what == 'output' else 'a'} {what}"
    keys = {"type": entry} if isinstance(entry.value, str) else keys_of(entry, one)
    if "type" not in keys:
        allow_only(keys, sorted({"type"}.union(*map(settings.fields, schemas.values()))))
        raise entry.place.error(f"{one} needs a type: one of {', '.join(schemas)}")
    named = keys.pop("type")
    name = str(named.plain() or "")
    if name.lower() not in schemas:
        raise named.place.error(unknown(f"{what} type", name, schemas))
    return name.lower(), settings_of(schemas[name.lower()], keys, entry.place)


def section(schema: type[S], keys: dict[str, Entry], key: str) -> S:
    return (
        settings_of(schema, keys_of(keys[key], key), keys[key].place) if key in keys else schema()
    )


def settings_of(schema: type[S], keys: dict[str, Entry], place: Place) -> S:
    allow_only(keys, settings.fields(schema))
    values = {key: entry.plain() for key, entry in keys.items() if entry.value is not None}
    try:
        return settings.load(schema, values, place.file.parent)
    except SettingError as error:
        raise (keys[error.key].place if error.key in keys else place).error(error) from None
    except MocapError as error:
        raise place.error(error) from None


def mapping(entry: Entry, what: str) -> dict[str, Entry]:
    if entry.value is not None and not isinstance(entry.value, dict):
        found = "a list" if isinstance(entry.value, list) else repr(entry.value[:40])
        raise entry.place.error(f"{what} is written as 'key: value' pairs, not as {found}")
    return entry.value or {}


def keys_of(entry: Entry, what: str) -> dict[str, Entry]:
    """A mapping whose keys are our own words, in which letter case does not count."""
    entries = mapping(entry, what)
    refuse_repeats([(repr(key.lower()), item.place) for key, item in entries.items()])
    return {key.lower(): item for key, item in entries.items()}


def list_of(keys: dict[str, Entry], key: str) -> list[Entry]:
    items = keys[key].value if key in keys else None
    if items is not None and not isinstance(items, list):
        raise keys[key].place.error(f"{key} is a list: start each item with '- '")
    if items and len(items) > MAX_ITEMS:
        raise items[MAX_ITEMS].place.error(f"a world holds at most {MAX_ITEMS} {key}")
    return items or []


def allow_only(keys: dict[str, Entry], known: Collection[str]) -> None:
    for key, entry in keys.items():
        if key.isdigit() and entry.value is None:  # {speed: 0,5}
            raise entry.place.error(f"',{key[:20]}' starts a new key; {settings.NO_COMMAS}")
        if key not in known:
            raise entry.place.error(unknown("key", key, known))


def refuse_repeats(uses: list[tuple[str, Any]]) -> None:
    first: dict[str, Place] = {}
    for what, place in uses:
        if what in first:
            raise place.error(f"{what} is already on line {first[what].line}")
        first[what] = place
