"""The one writer of a story, and the jobs that work in the background."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

from nbot.language.errors import InputError, NbotError
from nbot.story.nodes import Annotation
from nbot.story.story import Story

Job = Callable[[], Awaitable[Annotation | None]]


class Writer:
    """Lets one entry at a time change the story, and keeps a job's result between entries.

    A job only reads. Its result is tied to a node, is no step for undo, and is dropped if the
    story has left that node's branch by then.
    """

    def __init__(self, story: Story) -> None:
        self._story = story
        self._lock = asyncio.Lock()
        self._was_cut_short = False
        self._jobs: set[asyncio.Task[None]] = set()

    @property
    def is_writing(self) -> bool:
        return self._lock.locked()

    @property
    def has_jobs(self) -> bool:
        return bool(self._jobs)

    @asynccontextmanager
    async def entry(self, typed: str | None) -> AsyncIterator[None]:
        """Whatever is recorded inside is one step for undo. With `None`, it is part of the last."""
        async with self._lock:
            await self._recover()
            self._story.begin_entry(typed)
            self._was_cut_short = True
            try:
                yield
            except InputError:
                self._was_cut_short = False
                raise
            self._was_cut_short = False

    def start(self, job: Job) -> None:
        self._jobs.add(task := asyncio.create_task(self._run(job)))

        def forget(_: object) -> None:
            if task.cancelled() or not task.exception():  # A fault in nbot itself is kept.
                self._jobs.discard(task)

        task.add_done_callback(forget)

    def cancel_jobs(self) -> None:
        for task in self._jobs:
            task.cancel()

    async def finish_jobs(self) -> None:
        jobs, self._jobs = self._jobs, set()
        for outcome in await asyncio.gather(*jobs, return_exceptions=True):
            if isinstance(outcome, Exception):
                raise outcome

    async def keep(self, annotation: Annotation) -> None:
        """For a job that has more to do after its result."""
        await asyncio.shield(self._keep(annotation))

    async def _run(self, job: Job) -> None:
        try:
            if annotation := await job():
                await self.keep(annotation)
        except NbotError as error:
            self._story.store.notices.append(error.phrase)

    async def _keep(self, annotation: Annotation) -> None:
        async with self._lock:
            await self._recover()
            await self._story.annotate(annotation)

    async def _recover(self) -> None:
        if self._was_cut_short:  # Perhaps in the middle of a commit, so the file is asked.
            await self._story.store.step(0)
            await self._story.reload()
            self._was_cut_short = False
