"""The stub's stock of sentences, and picking ones that were not heard lately."""

import re
import tomllib
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from nbot.language.phrases import Language
from nbot.prompt.request import ReplyRequest

OTHERS_LINES = 10
_SLOT = re.compile(r"\{(\w+)\}")
_UNCONTRACTED = {
    "can't": "cannot",
    "won't": "will not",
    "I'm": "I am",
    "I'll": "I shall",
    "I've": "I have",
    "I'd": "I would",
    "I don't": "I do not",
    "You're": "You are",
    "you're": "you are",
    "That's": "That is",
    "that's": "that is",
    "It's been": "It has been",
    "It's": "It is",
    "it's": "it is",
}
_CONTRACTION = re.compile("|".join(_UNCONTRACTED))


class Saying(NamedTuple):
    text: str
    mark: str
    """Its longest fixed stretch, by which it is recognised in earlier lines."""
    slots: frozenset[str] = frozenset()


Pool = Sequence[Saying]


@cache
def phrasebook(language: Language, formal: bool = False) -> dict[str, Pool]:
    """Every list in the language's file, by its dotted path."""
    document = tomllib.loads(Path(__file__).with_name(f"{language}.toml").read_text("utf-8"))
    return {path: [_saying(text, formal) for text in texts] for path, texts in _lists(document, "")}


def _lists(table: dict[str, Any], prefix: str) -> Iterator[tuple[str, list[str]]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _lists(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _saying(text: str, formal: bool) -> Saying:
    if formal:
        text = _CONTRACTION.sub(lambda match: _UNCONTRACTED[match[0]], text)
    pieces = _SLOT.split(text)
    return Saying(text, max(pieces[::2], key=len), frozenset(map(str.lower, pieces[1::2])))


class Picker:
    def __init__(self, request: ReplyRequest, formal: bool = False) -> None:
        self.rng = Random(request.seed)
        self.book = phrasebook(request.language, formal)
        self.slots: dict[str, str] = {}
        others = (message.text for message in request.history[-OTHERS_LINES:])
        self._heard = "\n".join([*request.own_lines, *others])

    def fill(self, **slots: str) -> None:
        for name, value in slots.items():
            if value:
                self.slots |= {name: value, name.capitalize(): value[0].upper() + value[1:]}

    def forget(self, *names: str) -> None:
        self.slots = {
            name: value for name, value in self.slots.items() if name.lower() not in names
        }

    def has_heard(self, text: str) -> bool:
        return text in self._heard

    def noted(self, text: str) -> str:
        self._heard += text
        return text

    def chance(self, odds: float) -> bool:
        return self.rng.random() < odds

    def pick(self, *paths: str) -> str:
        """A fresh sentence from the first pool that has one, or nothing."""
        for path in paths:
            if text := self.pick_from(self.book.get(path, ())):
                return text
        return ""

    def pick_or_repeat(self, *paths: str) -> str:
        """For what must be said: a repeated sentence is better than none."""
        repeats = (self.pick_from(self.book[path], fresh=False) for path in paths)
        return self.pick(*paths) or next(filter(None, repeats), "")

    def pick_from(self, pool: Pool, *, fresh: bool = True) -> str:
        start = int(self.rng.random() * len(pool))
        for index in range(start - len(pool), start):
            text, mark, slots = pool[index]
            if slots <= self.slots.keys() and not (fresh and mark in self._heard):
                self._heard += mark
                return text.format_map(self.slots) if slots else text
        return ""
