"""Slash commands as one table, which also feeds help, completion and the palette."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable
from typing import TYPE_CHECKING, NamedTuple

from nbot import limits
from nbot.errors import InputError, refuse, unknown
from nbot.names import NARRATOR, USER
from nbot.phrases import Phrase, say
from nbot.session.events import Events
from nbot.story.state import StoryState
from nbot.text import fold

if TYPE_CHECKING:
    from nbot.session.session import Session

_WORD = re.compile(r"""\s*(?:"([^"]*)"|“([^”]*)”|「([^」]*)」|'([^']*)'(?!\S)|(\S+))\s*""")
_CALLED = re.compile(r"([^\s，：]{1,200})[，：]\s*")  # Chinese puts no space after a name.
_WORDS_A_NAME = 6
_NUMBER = re.compile(r"[+-]?(?:[0-9]{1,9}(?:\.[0-9]{0,9})?|\.[0-9]{1,9})")

Choices = Collection[str] | Callable[[StoryState], Collection[str]]


def cast(state: StoryState) -> list[str]:
    return list(state.cast)


def people(state: StoryState) -> list[str]:
    return [*state.cast, USER]


class Command(NamedTuple):
    name: str
    run: Callable[[Session, Arguments], Events]
    choices: tuple[Choices, ...] = ()
    """What to offer for each argument."""

    @property
    def usage(self) -> Phrase:
        return say(f"usage.{self.name}")

    @property
    def summary(self) -> Phrase:
        return say(f"command.{self.name}")


class CommandTable(dict[str, Command]):
    def __init__(self, commands: Iterable[Command]) -> None:
        super().__init__((command.name, command) for command in commands)

    def add(self, *commands: Command) -> None:
        self.update((command.name, command) for command in commands)

    def find(self, name: str) -> Command:
        if command := self.get(fold(name).lstrip("/")):
            return command
        raise unknown("noun.command", name, [f"/{each}" for each in self])

    def is_named_in(self, line: str) -> bool:
        """Whether a line starts with one of the commands."""
        first = fold("".join(line[:100].split()[:1]))
        return first.startswith("/") and first[1:] in self

    def run(self, session: Session, typed: str) -> Events:
        name, *rest = typed.split(maxsplit=1)
        command = self.find(name)
        return command.run(session, Arguments("".join(rest), command, session.state))


class Arguments:
    """What follows a command's name, read from left to right."""

    def __init__(self, text: str, command: Command, state: StoryState) -> None:
        self.remaining = text
        self._command, self._state = command, state

    def __bool__(self) -> bool:
        return bool(self.remaining)

    def wrong(self) -> InputError:
        return refuse("entry.usage", usage=self._command.usage)

    def word(self) -> str:
        if not (match := _WORD.match(self.remaining)):
            raise self.wrong()
        self.remaining = self.remaining[match.end() :]
        return match[match.lastindex or 0]

    def text(self) -> str:
        """All that is left, as typed."""
        if not self.remaining:
            raise self.wrong()
        if len(self.remaining) > limits.MESSAGE_CHARS:
            raise refuse("entry.too_long", limit=limits.MESSAGE_CHARS)
        text, self.remaining = self.remaining, ""
        return text

    def phrase(self) -> str:
        """All that is left, without the quotes if it is one quoted word."""
        return self.word() if _WORD.fullmatch(self.remaining[:1000]) else self.text()

    def end(self) -> None:
        if self.remaining:
            raise self.wrong()

    def who(self, *others: str, last: bool = False) -> str:
        """A member of the cast, or one of `others`. The last argument needs no quotes."""
        typed = (self.phrase() if last else self._name()).lstrip("@＠")
        found = self._state.everyone.find(typed) or (NARRATOR if fold(typed) == NARRATOR else "")
        if found in self._state.cast or found in others:
            return found
        raise unknown("noun.character", typed, [*self._state.cast, *others])

    def _name(self) -> str:
        """One word; or a whole name that lacks its quotes, if no word of it is someone else's."""
        find, words = self._state.everyone.find, self.remaining[:1000].split()
        for count in range(min(len(words), _WORDS_A_NAME), 1, -1):
            parts = [words[0].lstrip("@＠"), *words[1:count]]
            if (who := find(" ".join(parts))) and {*map(find, parts)} <= {who, None}:
                self.remaining = "".join(self.remaining.split(maxsplit=count)[count:])
                return who
        if (called := _CALLED.match(self.remaining)) and find(called[1].lstrip("@＠")):
            self.remaining = self.remaining[called.end() :]
            return called[1]
        return self.word()

    def choice(self, what: str, known: Collection[str]) -> str:
        typed = self.word()
        wanted = fold(typed).replace("-", "_")
        for each in known:
            if wanted == fold(each).replace("-", "_"):
                return each
        raise unknown(what, typed, known)

    def number(self) -> tuple[float, bool]:
        """A number, and whether it was written with a sign."""
        typed = fold(self.word()).replace("−", "-")
        if not _NUMBER.fullmatch(typed):
            raise refuse("entry.bad_number", typed=typed[:40], usage=self._command.usage)
        return float(typed), typed[0] in "+-"

    def count(self, lowest: int, highest: int) -> int:
        value, _ = self.number()
        if not value.is_integer() or not lowest <= value <= highest:
            raise refuse("entry.out_of_range", lowest=lowest, highest=highest)
        return int(value)
