"""Scene files out, written over the old text so that its comments stay."""

from collections.abc import MutableMapping
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from nbot.errors import refuse
from nbot.formats.cards import id_for
from nbot.story.scene import Scene


def scene_text(scene: Scene, old_text: str) -> str:
    """Cards are written out in full, so the file stands alone."""
    data = scene.model_dump(mode="json", exclude_defaults=True, exclude={"source", "config"})
    data["language"] = scene.language
    data["config"] = scene.config.model_dump(exclude_defaults=True)
    data["config"]["speaker_strategy"] = scene.config.speaker_strategy
    try:
        document = tomlkit.parse(old_text)
    except TOMLKitError as error:
        raise refuse("file.bad_toml", detail=str(error)) from None
    # A value that the file spells out stays spelled out, with its comment, even at its default.
    _merge(document, data, scene.model_dump(mode="json", exclude_none=True))
    return document.as_string()


def _merge(
    table: MutableMapping[str, Any], data: dict[str, Any], everything: dict[str, Any]
) -> None:
    for key in [key for key in table if key not in data]:
        if key in everything and not isinstance(table[key], dict | list):
            data[key] = everything[key]
        else:
            del table[key]
    for key, value in data.items():
        old = table.get(key)
        if isinstance(old, dict) and isinstance(value, dict):
            _merge(old, value, everything[key])
        elif isinstance(old, list) and old and value and isinstance(value[0], dict):
            _merge_rows(old, value, everything[key])
        elif old != value:
            table[key] = value


def _merge_rows(old: list[Any], rows: list[dict[str, Any]], everything: list[Any]) -> None:
    wanted = {_identity(row): (row, whole) for row, whole in zip(rows, everything, strict=True)}
    for index in reversed(range(len(old))):
        if match := wanted.pop(_identity(old[index]), None):
            _merge(old[index], *match)
        else:
            del old[index]
    for row, _ in wanted.values():
        old.append(row)


def _identity(row: dict[str, Any]) -> object:
    if "between" in row:
        return frozenset(id_for(str(who)) for who in row["between"])
    if "about" in row:
        return id_for(str(row["who"])), id_for(str(row["about"]))
    return str(row.get("id") or row.get("content") or id_for(str(row.get("name"))))
