"""Runs what the user asks for, one thing at a time, and passes its events to the screen."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import NamedTuple, Protocol

from nbot.errors import NbotError, refuse
from nbot.phrases import Phrase
from nbot.session.events import Event, Events, Saved
from nbot_tui.desk import Desk

GRACE_SECONDS = 1.0


class Audience(Protocol):
    async def begin_entry(self) -> None: ...

    async def show(self, event: Event) -> None: ...

    async def end_entry(self) -> None: ...

    def refuse_entry(self, problem: Phrase, unsent: str) -> None: ...

    def crash(self, error: Exception) -> None: ...


class _Job(NamedTuple):
    events: Callable[[], Events]
    typed: str = ""
    """What goes back to the composer if it is refused or never runs."""


class Director:
    def __init__(self, desk: Desk) -> None:
        self.audience: Audience
        self._desk = desk
        self._waiting: list[_Job] = []
        self._unsaved = ""
        self._task: asyncio.Task[None] | None = None
        self._lock = asyncio.Lock()

    @property
    def busy(self) -> bool:
        return bool(self._waiting) or self._lock.locked()

    @property
    def waiting(self) -> list[str]:
        """What was typed during the entry being played."""
        return [job.typed for job in self._waiting if job.typed]

    @property
    def unsent(self) -> list[str]:
        """What was typed and is not in the story yet."""
        return list(filter(None, [self._unsaved, *self.waiting]))

    def play(self, entry: str, *, typed: bool = False) -> None:
        """An entry given during a reply waits its turn."""
        self._enqueue(_Job(lambda: self._desk.session.play(entry), entry * typed))

    def perform(self, action: Callable[[], Events]) -> None:
        self._enqueue(_Job(lambda: self._desk.session.perform(action)))

    async def perform_now(self, action: Callable[[], Events]) -> None:
        """For a dialog, which shows the error itself and stays open."""
        await self.exclusively(lambda: self._run(self._desk.session.perform(action)))

    async def play_now(self, *entries: str) -> None:
        """Several commands as one step for undo."""
        session = self._desk.session

        async def events() -> Events:
            for entry in entries:
                async for event in session.commands.run(session, entry):
                    yield event

        await self.exclusively(
            lambda: self._run(session.perform(events, entries[0] * (len(entries) == 1)))
        )

    async def exclusively(self, work: Callable[[], Awaitable[None]]) -> None:
        if self.busy:
            raise refuse("app.busy")
        async with self._lock:
            await work()

    def stop(self) -> list[str]:
        """Stop the reply, and give back the entries that were waiting."""
        waiting, self._waiting = self._waiting, []
        if self._lock.locked():
            self._desk.session.stop()
        return [job.typed for job in waiting if job.typed]

    async def idle(self) -> None:
        if self._task:
            await self._task

    async def finish(self) -> list[str]:
        """On the way out: what a speaker had said is saved. Gives what was never sent."""
        waiting = self.stop()
        with suppress(TimeoutError):
            await asyncio.wait_for(self.idle(), GRACE_SECONDS)
        return [*self.unsent, *waiting]

    def _enqueue(self, job: _Job) -> None:
        self._waiting.append(job)
        if not self._task or self._task.done():
            self._task = asyncio.create_task(self._work())

    async def _work(self) -> None:
        while self._waiting:
            async with self._lock:
                if not self._waiting:
                    return
                job = self._waiting.pop(0)
                self._unsaved = job.typed
                try:
                    await self._run(job.events())
                except NbotError as error:
                    unsent, self._unsaved = self._unsaved, ""
                    self.audience.refuse_entry(error.phrase, unsent)
                except Exception as error:
                    self.audience.crash(error)
                    return

    async def _run(self, events: Events) -> None:
        await self.audience.begin_entry()
        try:
            async for event in events:
                if isinstance(event, Saved):
                    self._unsaved = ""
                await self.audience.show(event)
            self._unsaved = ""
        finally:
            await self.audience.end_entry()
