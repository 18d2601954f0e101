"""Commands that write, pin and forget memories."""

from nbot.language.errors import refuse
from nbot.language.phrases import say, verbatim
from nbot.memory.memories import listed
from nbot.session.commands.table import Command, cast
from nbot.session.controls import Controls
from nbot.session.events import Events, Report
from nbot.story.arguments import Arguments
from nbot.story.nodes import Memory


async def write_memory(controls: Controls, text: str, known_to: tuple[str, ...]) -> Events:
    memory = Memory(
        controls.story.next_memory_id(), text, known_to, known_to, 1.0, say("review.by_hand")
    )
    async for event in revise(controls, memory, "note.remembered"):
        yield event


async def revise(controls: Controls, memory: Memory, note: str) -> Events:
    yield await controls.record(say(note, id=memory.id), memories=[memory])


def remember(controls: Controls, arguments: Arguments) -> Events:
    return write_memory(controls, arguments.text(), controls.state.present)


async def pin(controls: Controls, arguments: Arguments) -> Events:
    memory = await _numbered(controls, arguments)
    note = "note.unpinned" if memory.pinned else "note.pinned"
    async for event in revise(controls, memory._replace(pinned=not memory.pinned), note):
        yield event


async def forget(controls: Controls, arguments: Arguments) -> Events:
    memory = await _numbered(controls, arguments)
    async for event in revise(controls, memory._replace(forgotten=True), "note.forgotten"):
        yield event


async def _numbered(controls: Controls, arguments: Arguments) -> Memory:
    number = arguments.count(1, 10**9)
    arguments.end()
    found = await listed(controls.story, after=number - 1, count=1)
    if not found or found[0].id != number:
        raise refuse("entry.no_memory", id=number)
    return found[0]


async def list_memories(controls: Controls, arguments: Arguments) -> Events:
    who = arguments.who(last=True) if arguments else ""
    shared = controls.state.config.shared_memory
    lines = [
        verbatim(f"{memory.id}{'*' if memory.pinned else ''}. {memory.text}")
        for memory in await listed(controls.story)
        if not who or who in memory.known_to(shared)
    ]
    yield Report(say("report.memories"), lines or [say("report.no_memories")])


COMMANDS = [
    Command("remember", remember),
    Command("memories", list_memories, (cast,)),
    Command("pin", pin),
    Command("forget", forget),
]
