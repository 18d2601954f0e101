"""Playing one script over many seeds."""

import asyncio
import gc
import multiprocessing
import signal
from collections.abc import AsyncIterator, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import aclosing
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from nbot.inputs import limits
from nbot.lab.dynamics import Dynamics, measure
from nbot.lab.expectations import EXPECT, MEASURE
from nbot.lab.replay import RECORD
from nbot.lab.scripts import Entry, play_entries
from nbot.language.errors import refuse
from nbot.language.phrases import Phrase
from nbot.memory.memories import listed
from nbot.session.commands.table import Command
from nbot.session.controls import Controls
from nbot.session.events import Checked, Events, Failure
from nbot.session.session import Session
from nbot.session.startup import Options, new_story, voices_for
from nbot.storage.in_memory import InMemoryStore
from nbot.story import slots
from nbot.story.arguments import Arguments
from nbot.story.nodes import Change, Memory, Message, Node
from nbot.story.scene import Scene
from nbot.story.story import Story


@dataclass(frozen=True)
class Moment:
    """A story at one point, with enough of its past to go on from there."""

    values: dict[str, Any]
    messages: list[Message]
    memories: list[Memory]
    turn: int
    time: int

    @classmethod
    async def of(cls, story: Story, time: int) -> "Moment":
        messages = max(story.recent(), story.window(), key=len)
        memories = await listed(story)
        return cls(dict(story.state.values), messages, memories, story.head.turn, time)

    async def fork(self, seed: int) -> InMemoryStore:
        values = self.values | {slots.SEED.key: seed, slots.CLOCK.key: ["story", self.time]}
        changes = [Change(key, None, value) for key, value in values.items()]
        number = self.messages[0].number - 1 if self.messages else 0
        store = InMemoryStore(Node(1, 0, 0, "root", 0, number, self.time, changes=changes))
        for depth, message in enumerate(self.messages, start=1):
            place = (message.turn, message.number, message.time)
            copied = replace(message, node=depth + 1)
            await store.append(
                Node(depth + 1, depth, depth, "message", *place, copied), new_step=False
            )
        head = store.head
        last = Node(
            head.id + 1, head.id, head.depth + 1, "command", self.turn, head.number, self.time
        )
        last.memories = self.memories
        await store.append(last, new_step=False)
        return store


class Variant(NamedTuple):
    strategy: str
    what_if: tuple[str, ...] = ()


@dataclass(frozen=True)
class Rehearsal:
    """A script and where it starts, ready to be played with any seed."""

    start: Scene | Moment
    script: Sequence[Entry]
    options: Options

    async def play(self, variant: Variant, seed: int) -> tuple[InMemoryStore, Dynamics]:
        for entry in variant.what_if:
            if not entry.lstrip().startswith("/"):
                raise refuse("lab.not_a_command", text=entry[:80])
        setting_up = [Entry("--what-if", entry) for entry in variant.what_if]
        if isinstance(self.start, Moment):
            store = await self.start.fork(seed)
            setting_up.insert(0, Entry("--strategy", f"/strategy {variant.strategy}"))
        else:
            store = await new_story(
                self.start, replace(self.options, seed=seed, strategy=variant.strategy)
            )
        first_depth, failures = store.head.depth + 1, list[Phrase]()
        checks: dict[tuple[int, str], bool] = {}
        async with aclosing(voices_for(self.options)) as voices:
            session = Session(await Story.open(store), voices)
            session.commands.add(
                EXPECT, MEASURE, RECORD, *(Command(name, _nothing) for name in _LOOKS_ONLY)
            )
            async for event in play_entries(session, [*setting_up, *self.script]):
                if isinstance(event, Failure):
                    failures.append(event.phrase)
                elif isinstance(event, Checked):
                    checks[event.line, event.condition] = event.held
        dynamics = await measure(session.story, first_depth)
        dynamics.first_failure = next(iter(failures), None)
        dynamics.happenings.checks = checks
        return store, dynamics

    async def runs(
        self, jobs: Sequence[tuple[Variant, int]], workers: int
    ) -> AsyncIterator[Dynamics]:
        """One result for each job, in order. Each depends on its seed alone, not on its worker."""
        # The first is played here, so that a bad script is refused before any process starts.
        for job in jobs[: 1 if workers > 1 else None]:
            yield (await self.play(*job))[1]
            await asyncio.sleep(0)
        if workers > 1 and len(jobs) > 1:
            for dynamics in self._in_processes(jobs[1:], workers):
                yield dynamics
                await asyncio.sleep(0)  # Lets Ctrl+C in.

    def _in_processes(
        self, jobs: Sequence[tuple[Variant, int]], workers: int
    ) -> Iterator[Dynamics]:
        context = multiprocessing.get_context("spawn")
        pool = ProcessPoolExecutor(min(workers, len(jobs)), context, _prepare_worker, (self,))
        try:
            _hold_interrupts(hold=True)  # Workers inherit this, and so start without a traceback.
            try:
                runs = pool.map(_play_in_worker, jobs, chunksize=max(1, min(8, len(jobs) // 32)))
            finally:
                _hold_interrupts(hold=False)
            yield from runs
        finally:
            pool.shutdown(cancel_futures=True)


_LOOKS_ONLY = ("export", "theme", "model")
_assigned: list[Rehearsal] = []


async def _nothing(_controls: Controls, _arguments: Arguments) -> Events:
    return
    yield


def _hold_interrupts(*, hold: bool) -> None:
    if hasattr(signal, "pthread_sigmask"):  # Windows has none.
        signal.pthread_sigmask(signal.SIG_BLOCK if hold else signal.SIG_UNBLOCK, {signal.SIGINT})


def _prepare_worker(rehearsal: Rehearsal) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl+C ends a worker at once, and quietly.
    _hold_interrupts(hold=False)
    gc.set_threshold(limits.OBJECTS_BETWEEN_COLLECTIONS)
    _assigned.append(rehearsal)


def _play_in_worker(job: tuple[Variant, int]) -> Dynamics:
    return asyncio.run(_assigned[0].play(*job))[1]
