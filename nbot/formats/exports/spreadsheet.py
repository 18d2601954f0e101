"""CSV of messages and of relation changes."""

import csv
from collections.abc import Callable, Sequence
from typing import Any, TextIO

from nbot.formats.exports.jsonl import message_object, relation_objects
from nbot.language.phrases import Language
from nbot.story.story import Story

_MESSAGE_COLUMNS = ("turn", "time", "role", "speaker", "name", "text", "continuity_level")
_CHANGE_COLUMNS = ("type", "dimension", "old", "new", "reason")


def _table(out: TextIO, header: Sequence[str]) -> Callable[[Sequence[Any]], None]:
    out.write("\ufeff")  # Without it, Excel reads Chinese as mojibake.
    writer = csv.writer(out)
    writer.writerow(header)
    return lambda row: writer.writerow(map(_inert, row))


def _inert(cell: Any) -> Any:
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(tuple("=+-@＝＋－＠"))
    return f"'{cell}" if is_formula else cell


async def write_messages(story: Story, out: TextIO, language: Language) -> None:
    add = _table(out, [*_MESSAGE_COLUMNS, "rule", "heard_by"])
    async for message in story.messages():
        fields = message_object(message, story.state, language)
        rule = fields["why"]["rule"] if fields["why"] else ""
        add([*map(fields.get, _MESSAGE_COLUMNS), rule, " ".join(message.witnesses)])


async def write_relations(story: Story, out: TextIO, language: Language) -> None:
    add = _table(out, ["turn", "a", "b", *_CHANGE_COLUMNS])
    async for node in story.walk():
        for change in relation_objects(node, language):
            add([node.turn, *change["between"], *map(change.get, _CHANGE_COLUMNS)])
