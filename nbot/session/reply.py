"""One speaker's reply: asked for, streamed, reviewed, and saved with its effects."""

import asyncio
from collections.abc import Mapping, Sequence

from nbot.drama import knowledge
from nbot.drama.wording import refuses, tells
from nbot.language.errors import NbotError, ReplyError
from nbot.language.names import NARRATOR, USER
from nbot.language.phrases import say
from nbot.prompt.builder import build_prompt
from nbot.prompt.filling import Filling
from nbot.prompt.request import Recalled, ReplyRequest
from nbot.responders.lookup import Voice
from nbot.review.pipeline import Exchange, Judgement
from nbot.review.self_correction import SelfCorrection
from nbot.session import attempts, lines, window
from nbot.session.briefing import Briefing, Call
from nbot.session.draft import Draft
from nbot.session.events import Event, Events, Failure, Notice, Saved, Speaking
from nbot.session.reviews import Reviews, Waiting
from nbot.story import pinned_replies, slots
from nbot.story.moves import TELLING, Kind
from nbot.story.nodes import Change, Message, Recollection
from nbot.story.story import Story
from nbot.world.situation import Occasion


class Reply:
    """`deliver` does it all. A reply that fails is reported, and the turn goes on without it."""

    def __init__(
        self,
        call: Call,
        story: Story,
        briefing: Briefing,
        voice: Voice,
        held: Mapping[str, float],
        reviews: Reviews,
        *,
        sizes_story: bool,
    ) -> None:
        """`held` are relations that were set after an earlier version, and must stay so.

        Only the story's main voice `sizes_story`, so that two models do not pull it to and fro.
        """
        self.call, self.voice = call, voice
        self.message: Message | None = None
        self._story, self._state, self._briefing = story, story.state, briefing
        self._sizes_story, self._reviews = sizes_story, reviews
        self._speaker, self._held = call.choice.speaker, held
        self._pinned = pinned_replies.next_for(self._state, self._speaker)
        max_chars = attempts.longest_reply(self._state.config.max_chars_per_turn, voice)
        self._draft = Draft(SelfCorrection(self._speaker, self._state.everyone, max_chars))
        self._is_ready = False
        self._ahead: asyncio.Queue[Event | None] | None = None
        self._request: ReplyRequest

    def stop(self) -> None:
        self._draft.stop()

    async def deliver(self) -> Events:
        name, draft = self._state.name_of(self._speaker), self._draft
        yield Speaking(self.call.choice, name)
        if self._ahead is None:
            async for event in self.get_ready():
                yield event
            await self.prepare()
        direction = self._request.context.direction
        if direction and direction.move.aside and direction.move.target != USER:
            yield Speaking(self.call.choice, name, aside_to=direction.move.target)
        if self._ahead:
            while made := await self._ahead.get():
                yield made
        else:
            async for event in self._write():
                yield event
        if draft.result.text:
            async for event in self._save():
                yield event
        elif self._pinned and not draft.stopped:  # Or it would fail for ever.
            used = pinned_replies.use_next(self._state, self._speaker)
            yield Saved(await self._story.record("command", self.call.time, changes=used))
        if keys := self._request.context.keys_given_up:
            yield Notice(say("turn.keys_given_up", keys=[key[:60] for key in keys[:10]]))
        if draft.fault:
            yield Failure(say("turn.failed", name=name, problem=draft.fault))

    async def get_ready(self) -> Events:
        """Load the model. The story's budget then follows what has been learnt of it."""
        if self._is_ready or self._pinned or not (responder := self.voice.with_model):
            return
        self._is_ready = True
        await self.prepare()
        async for event in self._draft.follow(lambda: responder.get_ready(self._request)):
            yield event
        size = responder.sizing.size
        if self._sizes_story and size and size != self._state[slots.MODEL_SIZE]:
            changes = [self._state.change(slots.MODEL_SIZE, size)]
            changes += await window.move_back(self._story, changes)
            yield Saved(await self._story.record("command", self.call.time, changes=changes))

    async def prepare(self) -> None:
        call = self.call._replace(makes_a_move=not self._pinned)
        self._request = await self._briefing.request_for(
            call, self.voice.sizing, for_stub=bool(self._pinned) or self.voice.is_stub
        )
        self._draft.corrector.echo = self._request.context.real_time_context["roleplay_hint"]

    def run_ahead(self, places: asyncio.Semaphore) -> asyncio.Task[None]:
        """Start now, and keep the events until it is this speaker's turn to be shown."""
        events = self._ahead = asyncio.Queue()

        async def fill() -> None:
            try:
                if not self._draft.stopped and await self._draft.unless_stopped(places.acquire()):
                    async for event in self._write():
                        events.put_nowait(event)
                    places.release()
            finally:
                events.put_nowait(None)

        return asyncio.create_task(fill())

    async def _write(self) -> Events:
        draft = self._draft
        if not draft.is_whole:
            return
        if self._pinned:
            events = attempts.write_pinned(draft, self._pinned)
        else:
            events = attempts.write(draft, self.voice, self._request, self._carries_its_move)
        async for event in events:
            yield event
        if draft.is_whole and not draft.result.text:
            draft.fault = draft.why_empty()

    def _carries_its_move(self, text: str) -> bool:
        """A model cannot be trusted to tell what it is told to, or to give in."""
        direction, state = self._request.context.direction, self._state
        if not direction or self.voice.is_stub:
            return True
        if direction.move.kind in TELLING:
            return tells(text, state.facts[direction.move.fact], self._speaker, state.everyone)
        return direction.move.kind != Kind.YIELD or not refuses(text)

    async def _save(self) -> Events:
        story, draft, request = self._story, self._draft, self._request
        filling = self._filling()
        if filling and (pins := [memory.id for memory in filling.pins.waiting]):
            yield Notice(
                say("turn.pins_left_out", name=request.name, ids=pins[:20], count=len(pins))
            )
        self.message = message = self._message(filling.recall.taken if filling else [])
        effects = lines.Effects([], [])
        if draft.is_whole and message.role == "character":
            answering = None if message.is_aside else request.answering
            exchange = lines.exchange_of(story, message, answering)
            try:
                judgement = await self._model_judgement(message, exchange)
            except NbotError as error:
                judgement = None
                yield Notice(say("model.review_failed", problem=error.phrase))
            effects = lines.effects_of(story, message, exchange, answering, judgement)
        elif told := knowledge.told_in(self._state, message, request.answering):  # It was heard.
            effects.changes.extend(
                knowledge.changes_by(self._state, message, told, story.head.turn)
            )
        if draft.is_whole:
            effects.changes.extend(self._housekeeping(message))
            stage = self._briefing.runtime.stage(self.call.time)
            effects.changes.extend(window.move_on(story, stage))
        node = await story.record(
            "message",
            self.call.time,
            message=message,
            changes=[change for change in effects.changes if change.key not in self._held],
            memories=effects.memories,
            target=self.call.replaces,
            levels=self._held,
        )
        yield Saved(node)

    def _filling(self) -> Filling | None:
        """What the prompt held of the speaker's pins and recall, if they had any."""
        context = self._request.context
        if self._pinned or not (context.recall.lines or any(m.pinned for m in context.memories)):
            return None
        try:
            return build_prompt(self._request, self.voice.sizing).filling
        except ReplyError:  # A responder that reads no prompt has answered all the same.
            return None

    def _message(self, recalled: Sequence[Recalled]) -> Message:
        state, draft, request = self._state, self._draft, self._request
        text, raw, gap = draft.result.text, draft.raw, request.context.real_time_context
        move = request.context.direction.move if request.context.direction else None
        listener = lines.listener_of(request.answering, self._speaker, state)
        if move and move.target not in ("", self._speaker) and move.kind != Kind.DEFEND:
            listener = move.target
        only_to = USER if self.call.private else move.target if move and move.aside else ""
        return Message(
            role=lines.role_of(self._speaker),
            speaker=self._speaker,
            name=request.name,
            text=text,
            witnesses=lines.alone_with(self._speaker, only_to) if only_to else state.present,
            listener="" if self._speaker == NARRATOR else listener,
            private=bool(only_to),
            move=move,
            is_stock=move is not None and self.voice.is_stub,
            partial=not draft.is_whole,
            cut=draft.result.cut,
            raw="" if raw.strip() == text else raw,
            why=self.call.choice.why,
            continuity_level=gap["continuity_level"],
            elapsed_seconds=gap["elapsed_seconds"],
            lore=request.context.lore_reasons,
            recalled=tuple(Recollection(line.number, terms) for line, terms in recalled),
        )

    async def _model_judgement(self, message: Message, exchange: Exchange) -> Judgement | None:
        if not self.voice.profile.review or not (responder := self.voice.with_model):
            return None
        if self._draft.stopped:
            return None
        if self._reviews.in_background:
            self._reviews.ask_later(Waiting(message, exchange, responder.model))
            return None
        from nbot.review.model_review import judge

        return await self._draft.unless_stopped(
            judge(exchange, self._state.everyone, responder.model.ask)
        )

    def _housekeeping(self, message: Message) -> list[Change]:
        """Hints, a pinned reply and a plot node's narration are spent; new hints are noted."""
        state, request = self._state, self._request
        changes = pinned_replies.use_next(state, self._speaker) if self._pinned else []
        timers = {name: list(ends) for name, ends in request.context.lore_timers.items()}
        changes.append(state.change_key(slots.LORE_TIMERS.of(self._speaker).key, timers or None))
        if request.occasion == Occasion.PLOT_NODE:
            changes.append(state.change(slots.NARRATED_PLOT, state[slots.ACTIVE_PLOT]))
        if message.role == "character":
            gap = request.context.real_time_context
            found = self._draft.corrector.check(message.text, request.own_lines, gap)
            hints = dict.fromkeys([*self._draft.result.findings, *found])
            changes.append(state.change(slots.HINTS.of(self._speaker), tuple(hints)))
        return changes
