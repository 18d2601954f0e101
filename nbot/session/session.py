"""The one object that the app, the script runner and the simulator all talk to."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from nbot import limits
from nbot.character.runtime import CharacterRuntime
from nbot.clock import check_in_calendar
from nbot.errors import InputError, refuse
from nbot.phrases import Phrase
from nbot.responders.lookup import Voices
from nbot.session import window
from nbot.session.commands import COMMANDS
from nbot.session.commands.table import CommandTable
from nbot.session.events import Events, Saved
from nbot.session.turn import Turn
from nbot.story.nodes import Change, Memory
from nbot.story.state import StoryState
from nbot.story.story import Story
from nbot.text import clean


class Session:
    def __init__(self, story: Story, voices: Voices | None = None) -> None:
        self.story = story
        self.voices = voices or Voices()
        self.runtime = CharacterRuntime(story.state)
        self.commands = CommandTable(COMMANDS)
        self.wall_clock: Callable[[], float] = time.time
        self.folder = Path()
        """Where `/join FILE` looks first."""
        self.turn: Turn | None = None
        """The turn being played; its queue can be rearranged meanwhile."""
        self.stopped = False
        self._interrupted = False

    @property
    def state(self) -> StoryState:
        return self.story.state

    def now(self) -> int:
        mode, seconds = self.state.clock
        return seconds + int(self.wall_clock()) if mode == "real" else seconds

    def freeze_clock(self) -> None:
        """Let no real time pass, even in a story that follows it: scripts must repeat exactly."""
        frozen = self.story.head.time - self.state.clock.seconds
        self.wall_clock = lambda: frozen

    def play(self, typed: str) -> Events:
        """One entry. Bad input raises InputError before anything has changed."""
        typed = clean(typed).strip()
        if typed.startswith("／") and self.commands.is_named_in(typed):  # From a Chinese keyboard.
            typed = f"/{typed[1:]}"
        return self.perform(lambda: self._dispatch(typed), typed)

    async def perform(self, action: Callable[[], Events], typed: str = "") -> Events:
        """Run an entry, or something done in a form, as one step for undo."""
        if self._interrupted:  # The last one was cut short, perhaps in the middle of a commit.
            await self.story.store.step(0)
            await self.story.reload()
        self.story.begin_entry(typed)
        self.stopped, self._interrupted = False, True
        try:
            async for event in action():
                yield event
        except InputError:
            self._interrupted = False
            raise
        finally:
            self.turn = None
        self._interrupted = False

    def stop(self) -> None:
        """End the entry as soon as possible. What a speaker had said is kept, marked partial."""
        self.stopped = True
        if self.turn:
            self.turn.stop()

    async def record(
        self,
        note: Phrase | None,
        changes: Sequence[Change] = (),
        memories: Sequence[Memory] = (),
        *,
        time: int | None = None,
    ) -> Saved:
        """Save a command and its effects."""
        check_in_calendar(time := self.now() if time is None else time)
        changes = [*changes, *await window.move_back(self.story, changes)]
        return Saved(
            await self.story.record("command", time, note=note, changes=changes, memories=memories)
        )

    async def put(self, note: Phrase | None, key: str, value: Any) -> Saved:
        return await self.record(note, [self.state.change(key, value or None)])

    async def _dispatch(self, typed: str) -> Events:
        if typed.startswith("/") and not typed.startswith("//"):
            events = self.commands.run(self, typed)
        elif len(typed) > limits.MESSAGE_CHARS:
            raise refuse("entry.too_long", limit=limits.MESSAGE_CHARS)
        elif typed:
            events = Turn(self).play(typed.removeprefix("/"))
        else:
            return
        async for event in events:
            yield event
