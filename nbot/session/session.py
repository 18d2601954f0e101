"""The one object that the app, the script runner and the simulator all talk to."""

from collections.abc import AsyncGenerator, Callable

from nbot.inputs import limits
from nbot.language.errors import refuse
from nbot.language.text import clean
from nbot.responders.lookup import Voices
from nbot.session.commands import COMMANDS, SILLYTAVERN_NAMES
from nbot.session.commands.table import CommandTable, is_command
from nbot.session.consequences import play_out
from nbot.session.controls import Controls
from nbot.session.events import Event, Events, Notice
from nbot.session.idle import Idling
from nbot.story.story import Story


class Session(Controls):
    """A story being played: it takes entries, one at a time, and yields what happens."""

    def __init__(self, story: Story, voices: Voices | None = None) -> None:
        super().__init__(story, voices or Voices())
        self.idling = Idling(self)
        self.can_amend = False
        """The last entry added to the story. After an undo, an amendment would end the redo."""
        self.commands = CommandTable(COMMANDS, SILLYTAVERN_NAMES)

    def play(self, typed: str) -> AsyncGenerator[Event, None]:
        """One entry. Bad input raises InputError before anything has changed."""
        typed = clean(typed).strip()
        if is_command(typed):
            typed = f"/{typed[1:]}"  # The slash may be a Chinese keyboard's.
        return self.perform(lambda: self._dispatch(typed), typed)

    async def perform(
        self, action: Callable[[], Events], typed: str = ""
    ) -> AsyncGenerator[Event, None]:
        """Run an entry, or something done in a form, as one step for undo."""
        notices = self.story.store.notices
        async with self.writer.entry(typed):
            self.stopped = self.can_amend = False
            try:
                async for event in action():
                    while notices:
                        yield Notice(notices.pop(0))
                    yield event
                self.can_amend = not self.story.entry_is_unrecorded
                if self.can_amend and not typed.startswith("/record"):
                    async for event in self.consequences():
                        yield event
            finally:
                self._end_turn()

    async def amend(self) -> AsyncGenerator[Event, None]:
        """Save what the reviews in the background have found, as part of the last step."""
        async with self.writer.entry(None):
            changes, memories = await self.reviews.corrections()
            if changes or memories:
                with self.story.causing():
                    yield await self.record(None, changes, memories)

    def consequences(self) -> Events:
        return play_out(self, self.commands)

    async def aclose(self) -> None:
        self.writer.cancel_jobs()
        try:
            await self.writer.finish_jobs()
        finally:
            await self.voices.aclose()

    def _end_turn(self) -> None:
        self.turn, self.draft, self.state.group.active_speaker = None, None, ""
        self.state.group.speaker_queue.clear()

    async def _dispatch(self, typed: str) -> Events:
        if is_command(typed):
            events = self.commands.run(self, typed)
        elif len(typed) > limits.MESSAGE_CHARS:
            raise refuse("entry.too_long", limit=limits.MESSAGE_CHARS)
        elif typed:
            events = self.new_turn().play(typed.removeprefix("/"))
        else:
            return
        async for event in events:
            yield event
