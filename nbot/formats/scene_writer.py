"""Scene files out, written over the old text so that its comments and spellings stay."""

from collections.abc import Iterator, MutableMapping
from typing import Any

import tomlkit
from tomlkit.container import Container
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import AoT, Comment, Table, Whitespace

from nbot.cast.temperament import suggested_by
from nbot.formats.cards import id_for
from nbot.formats.scenes import PEOPLE_KEYS
from nbot.language.errors import refuse
from nbot.language.names import USER, Named, Roster
from nbot.story.scene import Scene


def scene_text(scene: Scene, old_text: str) -> str:
    """Cards are written out in full, so the file stands alone."""
    data = scene.model_dump(mode="json", exclude_defaults=True, exclude={"source", "config"})
    data["language"] = scene.language
    data["config"] = scene.config.model_dump(exclude_defaults=True)
    data["config"]["speaker_strategy"] = scene.config.speaker_strategy
    # A budget that stands in the file is one that was set.
    if not scene.config.auto_budget:
        data["config"]["token_budget"] = scene.config.token_budget
        del data["config"]["auto_budget"]
    elif "token_budget" in data["config"] or "token_budget" in old_text:
        data["config"]["auto_budget"] = True
    for member, card in zip(data.get("cast", ()), scene.cast, strict=True):
        member["talkativeness"] = card.talkativeness
        if card.talkativeness == suggested_by(card.personality).talkativeness:
            del member["talkativeness"]
        if member["id"] == id_for(member["name"]):
            del member["id"]
    try:
        document = tomlkit.parse(old_text)
    except TOMLKitError as error:
        raise refuse("file.bad_toml", detail=str(error), line="") from None
    # tomlkit files the comments above a heading under the table before it.
    tables = list(_tables(document))
    above = [_take_closing_comments(table) for table in tables]
    user = Named(USER, scene.user.name if scene.user else USER)
    editor = _Editor(Roster((*(member.named for member in scene.cast), user)))
    # A value that the file spells out stays spelled out, with its comment, even at its default.
    editor.merge(document, data, scene.model_dump(mode="json", exclude_none=True))
    for table, comments in zip(tables[1:], above, strict=False):
        table.trivia.indent = comments + table.trivia.indent
    return document.as_string() + "".join(above[-1:])


def _tables(container: Container) -> Iterator[Table]:
    for _, item in container.body:
        for table in item.body if isinstance(item, AoT) else [item]:
            if isinstance(table, Table):
                yield from [] if table.is_super_table() else [table]
                yield from _tables(table.value)


def _take_closing_comments(table: Table) -> str:
    body, text = table.value.body, ""
    while body and isinstance(body[-1][1], Comment | Whitespace):
        text = body.pop()[1].as_string() + text
    return text


class _Editor:
    """Changes only what differs."""

    def __init__(self, people: Roster) -> None:
        self._people = people

    def merge(
        self, table: MutableMapping[str, Any], data: dict[str, Any], everything: dict[str, Any]
    ) -> None:
        for key in [key for key in table if key not in data]:
            if key in everything and not isinstance(table[key], dict | list):
                data[key] = everything[key]
            else:
                del table[key]
        for key, value in data.items():
            old = table.get(key)
            if key in PEOPLE_KEYS and self._means(key, old, value):
                continue
            is_for_all = isinstance(value, dict) and isinstance(old, str | int | float)
            if is_for_all and value == dict.fromkeys(everything.get("known_to", ()), old):
                continue
            if isinstance(old, dict) and isinstance(value, dict):
                self.merge(old, value, everything[key])
            elif isinstance(old, list) and old and value and isinstance(value[0], dict):
                self._merge_rows(old, value, everything[key])
            elif isinstance(old, list) and old != value:
                _merge_items(old, value)
            elif old != value:
                table[key] = int(value) if isinstance(value, float) and value % 1 == 0 else value

    def _merge_rows(self, old: list[Any], rows: list[Any], everything: list[Any]) -> None:
        wanted = {self._identity(w): (row, w) for row, w in zip(rows, everything, strict=True)}
        for index in reversed(range(len(old))):
            if match := wanted.pop(self._identity(old[index]), None):
                self.merge(old[index], *match)
            else:
                del old[index]
        for row, _ in wanted.values():
            old.append(row)
            if isinstance(old, AoT):
                old[-1].trivia.indent = "\n"

    def _means(self, key: str, old: Any, value: Any) -> bool:
        if isinstance(old, list):
            order = sorted if key == "between" else list
            return bool(order(map(self._who, old)) == order(value))
        return old is not None and bool(self._who(old) == value)

    def _who(self, written: object) -> str:
        return self._people.find(str(written)) or str(written)

    def _identity(self, row: dict[str, Any]) -> object:
        if "between" in row:
            return frozenset(map(self._who, row["between"]))
        if "about" in row and "id" not in row:
            return self._who(row["who"]), self._who(row["about"])
        return str(row.get("id") or row.get("content") or id_for(str(row.get("name"))))


def _merge_items(old: list[Any], new: list[Any]) -> None:
    for index in reversed(range(len(old))):
        if old[index] not in new:
            del old[index]
    for index, item in enumerate(new):
        if old[index : index + 1] != [item]:
            old.insert(index, item)
    while len(old) > len(new):
        del old[len(old) - 1]
