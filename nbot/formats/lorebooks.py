"""Lorebooks: inside a card, or as a SillyTavern world file."""

import re
from typing import Any

from nbot.cast.characters import LoreEntry
from nbot.formats import loose
from nbot.inputs import limits
from nbot.language.errors import refuse

_DECORATORS = re.compile(r"\A(?:@@.*(?:\n|\Z))+")
_IGNORED = (
    "position",
    "depth",
    "probability",
    "group",
    "sticky",
    "cooldown",
    "delay",
    "vectorized",
)


def lorebook_from(book: Any) -> tuple[LoreEntry, ...]:
    return tuple(map(_entry, _rows(book)))


def ignored_in(book: Any) -> list[str]:
    rows = [row | loose.table(row.get("extensions")) for row in _rows(book)]
    return [f"entries.{name}" for name in _IGNORED if any(row.get(name) for row in rows)]


def _rows(book: Any) -> list[dict[str, Any]]:
    entries = loose.table(book).get("entries") or []
    rows = list(entries.values()) if isinstance(entries, dict) else entries
    if not isinstance(rows, list):
        raise refuse("file.bad_lorebook")
    if len(rows) > limits.LORE_ENTRIES:
        raise refuse("value.too_many", limit=limits.LORE_ENTRIES)
    return [row for row in rows if isinstance(row, dict)]


def _entry(row: dict[str, Any]) -> LoreEntry:
    def field(*names: str) -> Any:
        found = (
            source.get(n) for source in (row, loose.table(row.get("extensions"))) for n in names
        )
        return next((value for value in found if value is not None), None)

    content = loose.text(row.get("content"))
    decorators = found[0].split() if (found := _DECORATORS.match(content)) else []
    enabled = loose.switch(field("enabled"), True) and not loose.switch(field("disable"))
    selective = loose.switch(field("selective"), True)
    return LoreEntry(
        content=_DECORATORS.sub("", content),
        title=loose.text(field("comment", "name")),
        keys=_keys(field("keys", "key")),
        secondary_keys=_keys(field("secondary_keys", "keysecondary")) if selective else (),
        logic=int(loose.number(field("selectiveLogic"), 0)) % 4,
        constant=loose.switch(field("constant")) or "@@activate" in decorators,
        enabled=enabled and "@@dont_activate" not in decorators,
        case_sensitive=loose.switch(field("case_sensitive", "caseSensitive")),
        order=loose.number(field("insertion_order", "order"), 100),
    )


def _keys(value: Any) -> tuple[str, ...]:
    return tuple(loose.texts(value.split(",") if isinstance(value, str) else value))
