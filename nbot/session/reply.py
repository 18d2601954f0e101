"""One speaker's reply: asked for, streamed, reviewed, and saved with its effects."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING

from nbot.character.prompt import check_budget
from nbot.character.request import ReplyRequest
from nbot.errors import NbotError
from nbot.names import NARRATOR
from nbot.phrases import say
from nbot.responders.protocol import Chunk
from nbot.review.cues import read
from nbot.review.pipeline import Exchange, Judgement, ReviewPipeline
from nbot.review.self_correction import SelfCorrection
from nbot.session import lines, window
from nbot.session.draft import Draft
from nbot.session.events import Event, Events, Failure, Notice, Saved, Speaking
from nbot.session.requests import Cue, request_for
from nbot.story.nodes import Change, Message

if TYPE_CHECKING:
    from nbot.session.session import Session


class Reply:
    def __init__(self, session: Session, cue: Cue) -> None:
        self.cue = cue
        self.message: Message | None = None
        self._session, self._state, self._speaker = session, session.state, cue.choice.speaker
        self.voice = session.voices.of(self._speaker, self._state.roster)
        self._scripted = self._state.listed(f"scripted/{self._speaker}")
        self._draft = Draft(
            SelfCorrection(
                self._speaker,
                self._state.everyone,
                self._state.config.max_chars_per_turn,
                self.voice.profile.wait_for_think_end,
            )
        )
        self._ahead: asyncio.Queue[Event | None] | None = None
        self._request: ReplyRequest

    def stop(self) -> None:
        self._draft.stop()

    async def deliver(self) -> Events:
        name, draft = self._state.name_of(self._speaker), self._draft
        yield Speaking(self.cue.choice, name)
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
        elif self._scripted and not draft.stopped:  # Or it would fail for ever.
            yield await self._session.record(None, [self._script_used()], time=self.cue.time)
        if draft.fault:
            yield Failure(say("turn.failed", name=name, problem=draft.fault))

    async def prepare(self) -> None:
        in_turn = self.cue.trigger not in ("manual", "character_join")
        self._request = await request_for(self._session, self.cue, in_turn=in_turn)
        self._draft.corrector.echo = self._request.context.real_time_context["roleplay_hint"]

    def run_ahead(self, slots: asyncio.Semaphore) -> asyncio.Task[None]:
        """Start now, and keep the events until it is this speaker's turn to be shown."""
        events = self._ahead = asyncio.Queue()

        async def fill() -> None:
            try:
                if not self._draft.stopped and await self._draft.unless_stopped(slots.acquire()):
                    async for event in self._draft.stream(self._chunks):
                        events.put_nowait(event)
                    slots.release()
            finally:
                events.put_nowait(None)

        return asyncio.create_task(fill())

    def _chunks(self) -> AsyncIterator[Chunk]:
        if self._scripted:
            return _only(self._scripted[0])
        check_budget(self._request)
        return self.voice.responder.reply(self._request)

    async def _save(self) -> Events:
        story, draft, request = self._session.story, self._draft, self._request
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
            self.cue.time,
            message=message,
            changes=effects.changes,
            memories=effects.memories,
            target=self.cue.slot,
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
            witnesses=(self._speaker,) if self.cue.private else state.present,
            listener=""
            if is_narration
            else lines.listener_of(request.answering, self._speaker, state),
            private=self.cue.private,
            partial=not draft.is_whole,
            raw="" if raw.strip() == text else raw,
            why=self.cue.choice.why,
            continuity_level=gap["continuity_level"],
            elapsed_seconds=gap["elapsed_seconds"],
            worth=read(text, state.everyone).worth if draft.is_whole and not is_narration else 0.0,
        )

    async def _model_judgement(self, exchange: Exchange) -> Judgement | None:
        if not self.voice.profile.review or not (ask := getattr(self.voice.responder, "ask", None)):
            return None
        if self._draft.stopped:
            return None
        from nbot.review.model_review import judge

        return await self._draft.unless_stopped(judge(exchange, self._state.everyone, ask))

    def _housekeeping(self, message: Message) -> list[Change]:
        """Hints, a scripted line and a plot node's narration are spent; new hints are noted."""
        state, request = self._state, self._request
        changes = [self._script_used()] if self._scripted else []
        if self.cue.trigger == "plot_node":
            changes.append(state.change("plot_narrated", state.values.get("plot_node")))
        if message.role == "character":
            gap = request.context.real_time_context
            found = self._draft.corrector.check(message.text, request.own_lines, gap)
            hints = [*self._draft.result.findings, *found]
            changes.append(state.change(f"hints/{self._speaker}", hints or None))
        return changes

    def _script_used(self) -> Change:
        return self._state.change(f"scripted/{self._speaker}", list(self._scripted[1:]) or None)


@asynccontextmanager
async def all_at_once(replies: Sequence[Reply]) -> AsyncIterator[None]:
    """Make these replies together, at most `parallel` at a time for each profile."""
    for reply in replies:
        await reply.prepare()
    slots = {reply.voice: asyncio.Semaphore(reply.voice.profile.parallel) for reply in replies}
    tasks = [reply.run_ahead(slots[reply.voice]) for reply in replies]
    try:
        yield
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


async def _only(text: str) -> AsyncIterator[str]:
    yield text
