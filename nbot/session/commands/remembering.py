"""Commands that write, pin and forget memories."""

from __future__ import annotations

from typing import TYPE_CHECKING

from nbot.errors import refuse
from nbot.phrases import say, verbatim
from nbot.session.commands.table import Arguments, Command, cast
from nbot.session.events import Events, Report
from nbot.story.nodes import Memory

if TYPE_CHECKING:
    from nbot.session.session import Session


async def write_memory(session: Session, text: str, known_to: tuple[str, ...]) -> Events:
    memory = Memory(
        session.story.next_memory_id(), text, known_to, known_to, 1.0, say("review.by_hand")
    )
    async for event in revise(session, memory, "note.remembered"):
        yield event


async def revise(session: Session, memory: Memory, note: str) -> Events:
    yield await session.record(say(note, id=memory.id), memories=[memory])


def remember(session: Session, arguments: Arguments) -> Events:
    return write_memory(session, arguments.text(), session.state.present)


async def pin(session: Session, arguments: Arguments) -> Events:
    memory = await _numbered(session, arguments)
    note = "note.unpinned" if memory.pinned else "note.pinned"
    async for event in revise(session, memory._replace(pinned=not memory.pinned), note):
        yield event


async def forget(session: Session, arguments: Arguments) -> Events:
    memory = await _numbered(session, arguments)
    async for event in revise(session, memory._replace(forgotten=True), "note.forgotten"):
        yield event


async def _numbered(session: Session, arguments: Arguments) -> Memory:
    number = arguments.count(1, 10**9)
    arguments.end()
    found = await session.story.store.memories(after=number - 1, count=1)
    if not found or found[0].id != number:
        raise refuse("entry.no_memory", id=number)
    return found[0]


async def list_memories(session: Session, arguments: Arguments) -> Events:
    who = arguments.who(last=True) if arguments else ""
    shared = session.state.config.shared_memory
    lines = [
        verbatim(f"{memory.id}{'*' * memory.pinned}. {memory.text}")
        for memory in await session.story.store.memories()
        if not who or who in memory.known_to(shared)
    ]
    yield Report(say("report.memories"), lines or [say("report.no_memories")])


COMMANDS = [
    Command("remember", remember),
    Command("memories", list_memories, (cast,)),
    Command("pin", pin),
    Command("forget", forget),
]
