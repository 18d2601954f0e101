"""What a responder is told. Everything passes through one test: did the speaker witness it?"""

from typing import NamedTuple

from nbot.character.runtime import CharacterRuntime
from nbot.language.names import NARRATOR
from nbot.memory import memories
from nbot.prompt.builder import build_prompt
from nbot.prompt.request import ReplyRequest, Sizing
from nbot.session.floor import line_to_answer, public
from nbot.story import slots
from nbot.story.nodes import Memory, Message
from nbot.story.story import Story
from nbot.world.chance import derive_seed
from nbot.world.situation import ASKED_FOR_NARRATIONS, Choice


class Call(NamedTuple):
    """Someone's call to speak."""

    choice: Choice
    time: int
    answering: Message | None = None
    private: bool = False
    blind: bool = False
    """They do not hear the other replies of this turn."""
    arrival: str = ""
    """Whose arrival the narrator is to tell."""
    replaces: int | None = None
    """Under /retry, the first version of the reply."""
    attempt: int = 0

    @property
    def in_turn(self) -> bool:
        return self.choice.why.occasion not in ASKED_FOR_NARRATIONS


class Briefing:
    """The only way from a story to a responder, which is why secrets hold."""

    def __init__(self, story: Story) -> None:
        self._story = story
        self.runtime = CharacterRuntime(story.state)

    async def request_for(self, call: Call, sizing: Sizing) -> ReplyRequest:
        story, state, speaker = self._story, self._story.state, call.choice.speaker
        heard = self._heard(call)
        witnessed = call.answering and speaker in call.answering.witnesses
        attendance = state[slots.PREVIOUS_ATTENDANCE if call.in_turn else slots.ATTENDANCE]
        place = sum(message.speaker == speaker for message in story.this_turn())
        can_call = state.config.allow_character_cross_talk and not call.private
        recalled = await self._recalled(speaker, heard)
        return ReplyRequest(
            speaker=speaker,
            name=state.name_of(speaker),
            stage=self.runtime.stage(call.time, sizing.size),
            history=heard,
            context=self.runtime.before_turn(
                speaker, call.time, attendance.last_present(speaker), heard, recalled
            ),
            present=state.present,
            compose=lambda request: build_prompt(request).messages,
            callable=tuple(
                who
                for who in state.able
                if who != speaker and state.talkativeness[who] and can_call
            ),
            answering=call.answering if witnessed else line_to_answer(heard),
            own_lines=await story.own_lines(speaker),
            private=call.private,
            occasion=call.choice.why.occasion,
            arrival=call.arrival,
            seed=derive_seed(state[slots.SEED], story.head.turn, speaker, place, call.attempt),
            older_messages=story.head.number - len(story.window()),
            sizing=sizing,
        )

    def _heard(self, call: Call) -> list[Message]:
        story, speaker = self._story, call.choice.speaker
        if speaker == NARRATOR:
            # Everyone present hears the narrator, so it may know only what all of them know.
            present = set(story.state.present)
            return [line for line in public(story.window()) if present.issubset(line.witnesses)]
        heard = [line for line in story.window() if speaker in line.witnesses]
        if call.blind:
            return [m for m in heard if m.turn < story.head.turn or m.role != "character"]
        return heard

    async def _recalled(self, speaker: str, heard: list[Message]) -> tuple[Memory, ...]:
        if speaker == NARRATOR:
            return ()
        state, terms = self._story.state, memories.search_terms(speaker, heard)
        found = await self._story.store.recall(speaker, state.config.shared_memory, terms)
        return memories.rank(found, state[slots.LEFT_PROMPT_UP_TO])
