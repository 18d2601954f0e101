"""A reply while it streams in: corrected as it grows, and stoppable at any moment."""

import asyncio
import traceback
from collections.abc import AsyncIterator, Awaitable, Callable
from pathlib import Path
from typing import TypeVar

from nbot import limits
from nbot.errors import NbotError
from nbot.phrases import Phrase, say
from nbot.responders.protocol import Chunk, Remark, Thinking, Usage
from nbot.review.self_correction import Correction, SelfCorrection
from nbot.session.events import Event, Events, Notice, Writing
from nbot.text import clean, one_line

Result = TypeVar("Result")


class Draft:
    def __init__(self, corrector: SelfCorrection) -> None:
        self.corrector = corrector
        self.stopped = False
        self.fault: Phrase | None = None
        self.result = Correction("")
        self._text = self._thought = ""
        self._waiter: asyncio.Task[object] | None = None

    @property
    def raw(self) -> str:
        return clean(f"<think>{self._thought}</think>{self._text}" if self._thought else self._text)

    @property
    def is_whole(self) -> bool:
        return not self.stopped and not self.fault

    def stop(self) -> None:
        if self._waiter and not self.stopped:
            self._waiter.cancel()
        self.stopped = True

    async def unless_stopped(
        self, work: Awaitable[Result], task: asyncio.Task[object] | None = None
    ) -> Result | None:
        """Cancels only this wait, not the task. Call it only while not yet stopped."""
        self._waiter = task = task or asyncio.current_task()
        try:
            return await work
        except asyncio.CancelledError:
            if self.stopped and task and not task.uncancel():
                return None
            raise
        finally:
            self._waiter = None

    async def stream(self, start: Callable[[], AsyncIterator[Chunk]]) -> Events:
        """Whatever the responder raises becomes `fault`: a plug-in must not end the story."""
        try:
            chunks, task = aiter(start()), asyncio.current_task()
            try:
                while not self.stopped and not self.result.finished:
                    if (chunk := await self.unless_stopped(anext(chunks, None), task)) is None:
                        break
                    if event := self._take(chunk):
                        yield event
            finally:
                if close := getattr(chunks, "aclose", None):
                    await close()
        except NbotError as error:
            self.fault = error.phrase
        except Exception as error:
            frame = traceback.extract_tb(error.__traceback__)[-1]
            place = f"{Path(frame.filename).name}:{frame.lineno}"
            self.fault = say("model.plugin_failed", detail=one_line(repr(error), 200), place=place)
        if self.is_whole and not self.result.finished:
            self.result = self.corrector.correct(self._text)
        if self.is_whole and not self.result.text:
            self.fault = say(self._why_empty())

    def _take(self, chunk: Chunk) -> Event | None:
        if isinstance(chunk, Usage):
            return chunk
        if isinstance(chunk, Remark):
            return Notice(chunk.phrase)
        if isinstance(chunk, Thinking):
            self._thought += chunk.text
            self.corrector.wait_for_think_end = False
        else:
            self._text += chunk[: limits.RAW_REPLY_CHARS]
            self.result = self.corrector.correct(self._text, complete=False)
        if len(self._text) + len(self._thought) >= limits.RAW_REPLY_CHARS:
            self.result = self.result._replace(finished=True)
        return Writing(self.result.text, thinking=not self.result.text)

    def _why_empty(self) -> str:
        if "spoke_for_others" in self.result.findings:
            return "model.only_others"
        if "<think" in self.raw:
            return "model.only_thought"
        return "model.only_echo" if self.raw.strip() else "model.empty"
