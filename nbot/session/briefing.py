"""What a responder is told. Everything passes through one test: did the speaker witness it?"""

from collections.abc import Callable
from itertools import takewhile
from typing import NamedTuple

from nbot.cast.macros import expand
from nbot.character.runtime import CharacterRuntime
from nbot.drama.choosing import still_open
from nbot.drama.wants import open_wants
from nbot.language.names import NARRATOR, USER
from nbot.language.phrases import say
from nbot.memory import memories
from nbot.memory.past import Chronicle
from nbot.memory.recall import asks, recall
from nbot.prompt.builder import build_prompt
from nbot.prompt.request import Direction, Past, ReplyRequest, Sizing, TurnContext
from nbot.prompt.stage import scope_of
from nbot.session import directions
from nbot.session.checks import Checker
from nbot.session.floor import line_to_answer, public
from nbot.story import slots
from nbot.story.nodes import Message
from nbot.story.story import Story
from nbot.world.chance import derive_seed, lot
from nbot.world.situation import ASKED_FOR_NARRATIONS, Choice, Occasion, Why

LINES_SEARCHED = 20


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
    makes_a_move: bool = True

    @property
    def in_turn(self) -> bool:
        return self.choice.why.occasion not in ASKED_FOR_NARRATIONS


class Briefing:
    """The only way from a story to a responder, which is why secrets hold."""

    def __init__(self, story: Story) -> None:
        self._story = story
        self.runtime = CharacterRuntime(story.state)
        self.chronicle = Chronicle(story)
        self.checker = Checker(story, self._prompt_of)

    async def request_for(
        self, call: Call, sizing: Sizing, *, for_stub: bool = False
    ) -> ReplyRequest:
        """The stub reads no prompt, so it is spared what only a prompt would hold."""
        story, state, speaker = self._story, self._story.state, call.choice.speaker
        heard = self._heard(call)
        witnessed = call.answering and speaker in call.answering.witnesses
        attendance = state[slots.PREVIOUS_ATTENDANCE if call.in_turn else slots.ATTENDANCE]
        place = sum(message.speaker == speaker for message in story.this_turn())
        can_call = state.config.allow_character_cross_talk and not call.private
        # What was said in private is not what they answer aloud.
        aloud = heard if call.private else public(heard[-LINES_SEARCHED:])
        answering = call.answering if witnessed else line_to_answer(aloud)
        if state.facts and call.makes_a_move and not call.private:
            heard_this_turn = [line for line in story.this_turn() if speaker in line.witnesses]
            answering = still_open(state, speaker, heard_this_turn) or answering
        seed = derive_seed(state[slots.SEED], story.head.turn, speaker, place, call.attempt)
        context = self.runtime.before_turn(
            speaker, call.time, attendance.last_present(speaker), heard, seed
        )
        if speaker != NARRATOR:
            await self._remind(context, speaker, self._cue(answering, heard), for_stub)
            if call.makes_a_move and (for_stub or state.has_drama):
                context.direction = await self._direction(call, answering, heard, seed)
            self._add_drama(context, call, heard, for_stub)
        if not for_stub:
            readers = state.present if speaker == NARRATOR else (speaker,)
            context.past = await self._past_of(readers, in_public=speaker == NARRATOR)
        return ReplyRequest(
            speaker=speaker,
            name=state.name_of(speaker),
            stage=self.runtime.stage(call.time, sizing.size),
            history=heard,
            context=context,
            present=state.present,
            compose=lambda request: build_prompt(request).messages,
            callable=tuple(
                who
                for who in state.able
                if who != speaker and state.talkativeness[who] and can_call
            ),
            answering=answering,
            own_lines=await story.own_lines(speaker),
            private=call.private,
            occasion=call.choice.why.occasion,
            arrival=call.arrival,
            seed=seed,
            older_messages=story.window_start,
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

    async def _direction(
        self, call: Call, answering: Message | None, heard: list[Message], seed: int
    ) -> Direction:
        state, why = self._story.state, call.choice.why
        is_free = why.rule != "forced" and why.occasion != Occasion.CALLED_ON
        position = await directions.position_of(
            state,
            self.checker,
            call.choice.speaker,
            answering,
            heard,
            private=call.private,
            is_free=is_free,
        )
        return directions.direction_for(position, lot(seed, "move"), self._filler(call))

    def _filler(self, call: Call) -> Callable[[str], str]:
        def fill(text: str) -> str:
            if "{{" not in text:
                return text
            member = self._story.state.cast[call.choice.speaker]
            return expand(text, scope_of(member, self.runtime.scope(call.time)))

        return fill

    def _add_drama(
        self, context: TurnContext, call: Call, heard: list[Message], for_stub: bool
    ) -> None:
        state, who, fill = self._story.state, call.choice.speaker, self._filler(call)
        context.private = fill(state.cast[who].private)
        if not state.has_drama:
            return
        # The stub does not read the transcript, so it is given every fact that it may use.
        first_turn = self._story.head.turn if for_stub or not heard else heard[0].turn
        context.facts = tuple(
            map(fill, directions.open_facts(state, who, first_turn, call.private))
        )
        if not for_stub and (window := self._story.window()):
            context.common_facts = tuple(map(fill, directions.common_facts(state, window[0].turn)))
        context.wants = tuple(fill(want.text) for want in open_wants(state) if want.who == who)
        if for_stub:
            move = context.direction.move if context.direction else None
            context.unsayable = directions.unsayable(state, who, move)

    async def as_things_stand(self, who: str, time: int, sizing: Sizing) -> ReplyRequest:
        """What `who` would be given if they spoke now, but for a move, which is not yet drawn."""
        why = Why("forced", 1.0, say("why.forced"), occasion=Occasion.MANUAL)
        return await self.request_for(Call(Choice(who, why), time, makes_a_move=False), sizing)

    async def _prompt_of(self, who: str) -> str:
        request = await self.as_things_stand(who, self._story.head.time, Sizing())
        return "\n".join(message["content"] for message in request.messages)

    def _cue(self, answering: Message | None, heard: list[Message]) -> Message | None:
        """A second speaker searches by the user's line too, unless they were asked something."""
        if not answering or answering.speaker == USER or asks(answering.text):
            return answering
        this_turn = takewhile(lambda line: line.turn == answering.turn, reversed(heard))
        return next((line for line in this_turn if line.speaker == USER), answering)

    async def _remind(
        self, context: TurnContext, speaker: str, cue: Message | None, for_stub: bool
    ) -> None:
        if for_stub and not (cue and cue.speaker == USER):
            return
        context.memories = await memories.coming_to_mind(self._story, speaker, cue)
        if cue:
            context.recall = await recall(self._story, speaker, cue)

    async def _past_of(self, readers: tuple[str, ...], *, in_public: bool) -> Past:
        past = await self.chronicle.past_of(readers)
        return Past(public(past.lines), past.shared) if in_public else past
