"""Commands that move about the tree. Only /purge destroys anything."""

from nbot.inputs import limits
from nbot.language.errors import refuse, unknown
from nbot.language.phrases import say
from nbot.language.text import fold, one_line
from nbot.session import retry as retrying
from nbot.session.commands.table import Command
from nbot.session.controls import Controls
from nbot.session.events import Events, Moved, Notice
from nbot.story.arguments import Arguments
from nbot.story.branches import newest_tip
from nbot.story.nodes import Message, Node


def undo(controls: Controls, arguments: Arguments) -> Events:
    arguments.end()
    return _step(controls, -1, "entry.nothing_to_undo")


def redo(controls: Controls, arguments: Arguments) -> Events:
    arguments.end()
    return _step(controls, 1, "entry.nothing_to_redo")


async def _step(controls: Controls, offset: int, at_the_end: str) -> Events:
    if await controls.story.store.step(offset):
        await controls.story.reload()
        yield Moved()
    else:
        yield Notice(say(at_the_end))


async def jump(controls: Controls, node_id: int) -> Events:
    await controls.story.store.jump(node_id)
    await controls.story.reload()
    yield Moved()


def retry(controls: Controls, arguments: Arguments) -> Events:
    arguments.end()
    return retrying.retry(controls)


async def flip(controls: Controls, node: Node, offset: int) -> Events:
    """Go to the next or previous version of a message, and to whatever followed that one."""
    store = controls.story.store
    if not (versions := (await store.alternatives([node.first_version])).get(node.first_version)):
        yield Notice(say("entry.one_version"))
        return
    other = versions[(versions.index(node.id) + offset) % len(versions)]
    async for event in jump(controls, newest_tip(await store.runs(), other)):
        yield event


async def flip_last(controls: Controls, arguments: Arguments) -> Events:
    offset = (
        -1 if arguments and arguments.choice("noun.direction", ("next", "back")) == "back" else 1
    )
    arguments.end()
    store = controls.story.store
    nodes = [await store.node(message.node) for message in controls.story.this_turn()]
    if not nodes:
        raise refuse("entry.no_messages")
    flippable = await store.alternatives([node.first_version for node in nodes])
    node = next((node for node in reversed(nodes) if node.first_version in flippable), nodes[-1])
    async for event in flip(controls, node, offset):
        yield event


async def swipe(controls: Controls, arguments: Arguments) -> Events:
    arguments.end()
    line = next((each for each in reversed(controls.story.this_turn()) if _is_main(each)), None)
    events = (
        next_version(controls, await controls.story.store.node(line.node), is_last=True)
        if line
        else flip_last(controls, arguments)
    )
    async for event in events:
        yield event


def _is_main(line: Message) -> bool:
    return line.why is not None and line.role == "character"


async def next_version(controls: Controls, node: Node, *, is_last: bool = False) -> Events:
    """Past the newest version of a reply, another is made."""
    first = node.first_version
    versions = (await controls.story.store.alternatives([first])).get(first, [node.id])
    is_newest = versions[-1] == node.id and node.message and node.message.why
    retried = None if is_last else node
    async for event in retrying.retry(controls, retried) if is_newest else flip(controls, node, 1):
        yield event


async def mark(controls: Controls, arguments: Arguments) -> Events:
    name = one_line(arguments.phrase(), limits.NAME_CHARS)
    if not name:
        raise arguments.wrong()
    marks = await controls.story.store.marks()
    await controls.story.store.mark(
        next((each for each in marks if fold(each) == fold(name)), name)
    )
    yield Notice(say("entry.marked", name=name))


async def goto(controls: Controls, arguments: Arguments) -> Events:
    name, marks = one_line(arguments.phrase()), await controls.story.store.marks()
    node_id = next((at for each, at in marks.items() if fold(each) == fold(name)), None)
    if node_id is None:
        raise unknown("noun.mark", name, marks)
    async for event in jump(controls, node_id):
        yield event


async def purge(controls: Controls, arguments: Arguments) -> Events:
    if fold(arguments.remaining) != "yes":
        raise refuse("entry.confirm_purge")
    yield Notice(say("entry.purged", count=await controls.story.store.purge()))
    yield Moved()


COMMANDS = [
    Command("undo", undo),
    Command("redo", redo),
    Command("retry", retry),
    Command("flip", flip_last, (("next", "back"),)),
    Command("swipe", swipe),
    Command("mark", mark),
    Command("goto", goto),
    Command("purge", purge),
]
