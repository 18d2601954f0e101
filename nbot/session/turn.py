"""One turn, from top to bottom."""

from collections.abc import Callable, Sequence

from nbot.session.events import Events, Notice, Saved
from nbot.session.lines import record_turn_start
from nbot.session.lineup import Lineup
from nbot.session.new_story import late_opening
from nbot.session.replies import Replies
from nbot.story import slots
from nbot.story.story import Story
from nbot.world.engine import get_world_engine
from nbot.world.situation import Choice


class Turn:
    """The user's line, if there is one, and everything that follows from it.

    The `lineup` says who speaks and why. `replies` has each of them speak, and saves it.
    `consequences` plays what the scene's rules make of it.
    """

    def __init__(
        self, story: Story, lineup: Lineup, replies: Replies, consequences: Callable[[], Events]
    ) -> None:
        self._story, self.lineup, self.replies = story, lineup, replies
        self._consequences = consequences

    async def play(
        self, text: str = "", *, whisper_to: str = "", force: Sequence[str] = ()
    ) -> Events:
        async for opening in late_opening(self._story, self.replies.time):
            yield opening
        start = await record_turn_start(self._story, self.replies.time, text, whisper_to, force)
        self.lineup.prompt = start.message
        yield Saved(start)
        first_speakers = self.lineup.first_speakers()
        for notice in self.lineup.notices(first_speakers):
            yield Notice(notice)
        async for event in self.carry_on(first_speakers):
            yield event

    async def carry_on(self, first_speakers: Sequence[Choice]) -> Events:
        async for event in self.replies.of(first_speakers):
            yield event
        if not self.lineup.is_private:
            while joining_in := self.lineup.joining_in():
                async for event in self.replies.of(joining_in):
                    yield event
            async for event in self.replies.of(self.lineup.called_on()):
                yield event
        lines_so_far = self._story.head.number
        async for event in self._consequences():
            yield event
        if not self.lineup.is_private and self._story.head.number == lines_so_far:
            async for event in self._narration():
                yield event

    async def _narration(self) -> Events:
        state, prompt = self._story.state, self.lineup.prompt
        if not state.config.auto_narrate or not self.lineup.spoken:
            return
        # A turning point is narrated once, not after every turn that it stays active.
        is_told = state[slots.NARRATED_PLOT] == state[slots.ACTIVE_PLOT]
        due = get_world_engine().narrations_due(
            prompt.text if prompt else "",
            None if is_told else state.plot_node,
            self._story.head.turn,
            state.config.narrate_interval,
        )
        if due:
            async for event in self.replies.narration(due[0]):
                yield event
