"""One speaker's reply: asked for, streamed, reviewed, and saved with its effects."""

import asyncio
from collections.abc import AsyncIterator, Mapping

from nbot.language.errors import NbotError
from nbot.language.names import NARRATOR
from nbot.language.phrases import say
from nbot.models.model import Chunk
from nbot.prompt.builder import check_budget
from nbot.prompt.request import ReplyRequest
from nbot.responders.lookup import Voice
from nbot.review.cues import read
from nbot.review.pipeline import Exchange, Judgement, ReviewPipeline
from nbot.review.self_correction import SelfCorrection
from nbot.review.thinking import ThinkingFilter
from nbot.session import lines, window
from nbot.session.briefing import Briefing, Call
from nbot.session.draft import Draft
from nbot.session.events import Event, Events, Failure, Notice, Saved, Speaking
from nbot.story import pinned_replies, slots
from nbot.story.nodes import Change, Message
from nbot.story.story import Story
from nbot.world.situation import Occasion


class Reply:
    """`deliver` does it all. A reply that fails is reported, and the turn goes on without it."""

    def __init__(
        self, call: Call, story: Story, briefing: Briefing, voice: Voice, held: Mapping[str, float]
    ) -> None:
        """`held` are relations that were set after an earlier version, and must stay so."""
        self.call, self.voice = call, voice
        self.message: Message | None = None
        self._story, self._state, self._briefing = story, story.state, briefing
        self._speaker, self._held = call.choice.speaker, held
        self._pinned = pinned_replies.next_for(self._state, self._speaker)
        self._draft = Draft(
            SelfCorrection(
                self._speaker, self._state.everyone, self._state.config.max_chars_per_turn
            ),
            ThinkingFilter(starts_thinking=voice.profile.wait_for_think_end),
        )
        self._ahead: asyncio.Queue[Event | None] | None = None
        self._request: ReplyRequest

    def stop(self) -> None:
        self._draft.stop()

    async def deliver(self) -> Events:
        name, draft = self._state.name_of(self._speaker), self._draft
        yield Speaking(self.call.choice, name)
        if self._ahead:
            while event := await self._ahead.get():
                yield event
        else:
            await self.prepare()
            async for event in draft.stream(self._chunks):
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

    async def prepare(self) -> None:
        self._request = await self._briefing.request_for(self.call, self.voice.sizing)
        self._draft.corrector.echo = self._request.context.real_time_context["roleplay_hint"]

    def run_ahead(self, places: asyncio.Semaphore) -> asyncio.Task[None]:
        """Start now, and keep the events until it is this speaker's turn to be shown."""
        events = self._ahead = asyncio.Queue()

        async def fill() -> None:
            try:
                if not self._draft.stopped and await self._draft.unless_stopped(places.acquire()):
                    async for event in self._draft.stream(self._chunks):
                        events.put_nowait(event)
                    places.release()
            finally:
                events.put_nowait(None)

        return asyncio.create_task(fill())

    def _chunks(self) -> AsyncIterator[Chunk]:
        if self._pinned:
            return _only(self._pinned)
        check_budget(self._request)
        return self.voice.responder.reply(self._request)

    async def _save(self) -> Events:
        story, draft, request = self._story, self._draft, self._request
        self.message = message = self._message()
        effects = lines.Effects([], [])
        if draft.is_whole and message.role == "character":
            exchange = lines.exchange_of(story, message, request.answering)
            try:
                judgement = await self._model_judgement(exchange)
            except NbotError as error:
                judgement = None
                yield Notice(say("model.review_failed", problem=error.phrase))
            effects = lines.effects_of(
                story, exchange, ReviewPipeline().review(exchange, judgement)
            )
        if draft.is_whole:
            effects.changes.extend(self._housekeeping(message))
            window.move_on(story, request.stage, effects)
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

    def _message(self) -> Message:
        state, draft, request = self._state, self._draft, self._request
        text, raw, gap = draft.result.text, draft.raw, request.context.real_time_context
        is_narration = self._speaker == NARRATOR
        return Message(
            role=lines.role_of(self._speaker),
            speaker=self._speaker,
            name=request.name,
            text=text,
            witnesses=(self._speaker,) if self.call.private else state.present,
            listener=""
            if is_narration
            else lines.listener_of(request.answering, self._speaker, state),
            private=self.call.private,
            partial=not draft.is_whole,
            raw="" if raw.strip() == text else raw,
            why=self.call.choice.why,
            continuity_level=gap["continuity_level"],
            elapsed_seconds=gap["elapsed_seconds"],
            worth=read(text, state.everyone).worth if draft.is_whole and not is_narration else 0.0,
        )

    async def _model_judgement(self, exchange: Exchange) -> Judgement | None:
        if not self.voice.profile.review or not (model := self.voice.model):
            return None
        if self._draft.stopped:
            return None
        from nbot.review.model_review import judge

        return await self._draft.unless_stopped(judge(exchange, self._state.everyone, model.ask))

    def _housekeeping(self, message: Message) -> list[Change]:
        """Hints, a pinned reply and a plot node's narration are spent; new hints are noted."""
        state, request = self._state, self._request
        changes = pinned_replies.use_next(state, self._speaker) if self._pinned else []
        if request.occasion == Occasion.PLOT_NODE:
            changes.append(state.change(slots.NARRATED_PLOT, state[slots.ACTIVE_PLOT]))
        if message.role == "character":
            gap = request.context.real_time_context
            found = self._draft.corrector.check(message.text, request.own_lines, gap)
            hints = [*self._draft.result.findings, *found]
            changes.append(state.change(slots.HINTS.of(self._speaker), tuple(hints)))
        return changes


async def _only(text: str) -> AsyncIterator[str]:
    yield text
