"""Slash commands as one table, which also feeds help, completion and the palette."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import NamedTuple

from nbot.language.errors import unknown
from nbot.language.names import USER
from nbot.language.phrases import Phrase, say
from nbot.language.text import fold
from nbot.session.controls import Controls
from nbot.session.events import Events, Report
from nbot.story.arguments import Arguments
from nbot.story.state import StoryState

_COMMAND_START = re.compile("/(?!/)|／[a-zA-Zａ-ｚＡ-Ｚ]")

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
    run: Callable[[Controls, Arguments], Events]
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

    def __init__(self, commands: Iterable[Command], other_names: Mapping[str, Command]) -> None:
        super().__init__((command.name, command) for command in commands)
        self._other_names = other_names
        self.add(Command("help", self._help))

    def add(self, *commands: Command) -> None:
        self.update((command.name, command) for command in commands)

    def find(self, name: str) -> Command:
        bare = fold(name).lstrip("/")
        if command := self.get(bare) or self._other_names.get(bare):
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

    async def _help(self, _: Controls, arguments: Arguments) -> Events:
        commands = [self.find(arguments.word())] if arguments else self.values()
        lines = [say("report.command", usage=each.usage, summary=each.summary) for each in commands]
        yield Report(say("report.help"), lines)

    def run(self, controls: Controls, typed: str) -> Events:
        name, *rest = typed.split(maxsplit=1)
        command = self.find(name)
        return command.run(
            controls, Arguments("".join(rest), command.usage, controls.state.everyone)
        )
