"""Slash commands as one table, which also feeds help, completion and the palette."""

import re
from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

from nbot.inputs import limits
from nbot.language.errors import InputError, refuse, unknown
from nbot.language.names import NARRATOR, USER
from nbot.language.phrases import Phrase, say
from nbot.language.text import fold
from nbot.session.controls import Controls
from nbot.session.events import Events, Report
from nbot.story.state import StoryState

_WORD = re.compile(r"""\s*(?:"([^"]*)"|“([^”]*)”|「([^」]*)」|'([^']*)'(?!\S)|(\S+))\s*""")
_CALLED = re.compile(r"([^\s，：]{1,200})[，：]\s*")  # Chinese puts no space after a name.
_COMMAND_START = re.compile("/(?!/)|／[a-zA-Zａ-ｚＡ-Ｚ]")
_WORDS_A_NAME = 6
_NUMBER = re.compile(r"[+-]?(?:[0-9]{1,9}(?:\.[0-9]{0,9})?|\.[0-9]{1,9})")

Choices = Collection[str] | Callable[[StoryState], Collection[str]]


def cast(state: StoryState) -> list[str]:
    return list(state.cast)


def people(state: StoryState) -> list[str]:
    return [*state.cast, USER]


def is_command(line: str) -> bool:
    """Whether a line is meant as a command, rightly spelt or not. `//` starts a message."""
    return _COMMAND_START.match(line) is not None


class Command(NamedTuple):
    name: str
    run: "Callable[[Controls, Arguments], Events]"
    choices: tuple[Choices, ...] = ()
    """What to offer for each argument."""

    @property
    def usage(self) -> Phrase:
        return say(f"usage.{self.name}")

    @property
    def summary(self) -> Phrase:
        return say(f"command.{self.name}")


class CommandTable(dict[str, Command]):
    """The commands that one session takes, by name. `/help` is its own."""

    def __init__(self, commands: Iterable[Command]) -> None:
        super().__init__((command.name, command) for command in commands)
        self.add(Command("help", self._help))

    def add(self, *commands: Command) -> None:
        self.update((command.name, command) for command in commands)

    def find(self, name: str) -> Command:
        if command := self.get(fold(name).lstrip("/")):
            return command
        raise unknown("noun.command", name, [f"/{each}" for each in self])

    def entries_in(self, draft: str) -> list[str]:
        """A draft, split where a line starts a command: a whisper must never be said aloud.

        A misspelt command refuses the whole draft, so that none of it is sent.
        """
        entries: list[str] = []
        for line in draft.split("\n"):
            if is_command(line.strip()):
                self.find(line.split()[0])
                entries.append(line.strip())
            elif entries:
                entries[-1] += f"\n{line}"
            else:
                entries.append(line)
        return entries

    async def _help(self, _: Controls, arguments: "Arguments") -> Events:
        commands = [self.find(arguments.word())] if arguments else self.values()
        lines = [say("report.command", usage=each.usage, summary=each.summary) for each in commands]
        yield Report(say("report.help"), lines)

    def run(self, controls: Controls, typed: str) -> Events:
        name, *rest = typed.split(maxsplit=1)
        command = self.find(name)
        return command.run(controls, Arguments("".join(rest), command, controls.state))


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
