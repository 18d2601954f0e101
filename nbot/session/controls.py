"""What a command has to work with."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from itertools import count
from pathlib import Path

from nbot.language.clock import check_in_calendar
from nbot.language.phrases import Phrase
from nbot.prompt.request import ReplyRequest
from nbot.responders.lookup import Voices
from nbot.session import window
from nbot.session.briefing import Briefing, Call
from nbot.session.draft import Draft
from nbot.session.events import Events, Saved
from nbot.session.lineup import Lineup
from nbot.session.replies import Replaced, Replies
from nbot.session.reply import Reply
from nbot.session.reviews import Reviews
from nbot.session.story_clock import StoryClock
from nbot.session.turn import Turn
from nbot.session.writer import Writer
from nbot.story.nodes import Change, Memory
from nbot.story.slots import Slot, Value
from nbot.story.story import Story


class Controls(ABC):
    """A story with its clock and voices, and the two ways to add to it: a turn, and a record."""

    def __init__(self, story: Story, voices: Voices) -> None:
        self.story, self.state, self.voices = story, story.state, voices
        self.clock = StoryClock(story)
        self.briefing = Briefing(story)
        self.writer = Writer(story)
        self.reviews = Reviews(story)
        self.folder = Path()
        """Where `/join FILE` looks first."""
        self.turn: Turn | None = None
        """The turn being played."""
        self.draft: Draft | None = None
        """What is being written outside a turn."""
        self.stopped = False
        self.drafts = count()
        """So that each `/impersonate` has a seed of its own."""
        self.spoilers = True
        """Whether to show what the user's character does not know. The app turns this off."""

    def new_turn(
        self,
        lineup: Lineup | None = None,
        *,
        time: int | None = None,
        replaced: Mapping[str, Replaced] = {},
        held: Mapping[str, float] = {},
    ) -> Turn:
        """The arguments are for a turn that /retry takes up again."""

        def make_reply(call: Call) -> Reply:
            voice = self.voices.of(call.choice.speaker, self.state.roster)
            return Reply(
                call,
                self.story,
                self.briefing,
                voice,
                held,
                self.reviews,
                sizes_story=voice is self.voices.default,
            )

        self.writer.cancel_jobs()  # A reply never waits for one.
        lineup = lineup or Lineup(self.story)
        time = self.clock.now() if time is None else time
        replies = Replies(self.state, lineup, make_reply, time, replaced)
        self.turn = Turn(self.story, lineup, replies, self.consequences)
        if self.stopped:
            self.turn.replies.stop()
        return self.turn

    async def next_request(self, who: str) -> ReplyRequest:
        """What `who` would be given if they spoke now."""
        sizing = self.voices.of(who, self.state.roster).sizing
        return await self.briefing.as_things_stand(who, self.clock.now(), sizing)

    @abstractmethod
    def consequences(self) -> Events:
        """Play the effects that are due, and the beats whose time has come."""

    def stop(self) -> None:
        """End the entry as soon as possible. What a speaker had said is kept, marked partial."""
        self.stopped = True
        if self.draft:
            self.draft.stop()
        if self.turn:
            self.turn.replies.stop()

    async def record(
        self,
        note: Phrase | None,
        changes: Sequence[Change] = (),
        memories: Sequence[Memory] = (),
        *,
        time: int | None = None,
        levels: Mapping[str, float] = {},
    ) -> Saved:
        """Save a command and its effects."""
        if not self.writer.is_writing:
            raise RuntimeError("Only an entry may record: use Session.perform, or a Writer job.")
        check_in_calendar(time := self.clock.now() if time is None else time)
        changes = [*changes, *await window.move_back(self.story, changes)]
        return Saved(
            await self.story.record(
                "command", time, note=note, changes=changes, memories=memories, levels=levels
            )
        )

    async def put(self, note: Phrase | None, slot: Slot[Value], value: Value | None) -> Saved:
        return await self.record(note, [self.state.change(slot, value)])
