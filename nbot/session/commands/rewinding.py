"""Commands that move about the tree. Only /purge destroys anything."""

from __future__ import annotations

from typing import TYPE_CHECKING

from nbot import limits
from nbot.errors import refuse, unknown
from nbot.phrases import say
from nbot.session import retry as retrying
from nbot.session.commands.table import Arguments, Command
from nbot.session.events import Events, Moved, Notice
from nbot.story.branches import newest_tip
from nbot.story.nodes import Node
from nbot.text import fold, one_line

if TYPE_CHECKING:
    from nbot.session.session import Session


def undo(session: Session, arguments: Arguments) -> Events:
    arguments.end()
    return _step(session, -1, "entry.nothing_to_undo")


def redo(session: Session, arguments: Arguments) -> Events:
    arguments.end()
    return _step(session, 1, "entry.nothing_to_redo")


async def _step(session: Session, offset: int, at_the_end: str) -> Events:
    if await session.story.store.step(offset):
        await session.story.reload()
        yield Moved()
    else:
        yield Notice(say(at_the_end))


async def jump(session: Session, node_id: int) -> Events:
    await session.story.store.jump(node_id)
    await session.story.reload()
    yield Moved()


def retry(session: Session, arguments: Arguments) -> Events:
    arguments.end()
    return retrying.retry(session)


async def flip(session: Session, node: Node, offset: int) -> Events:
    """Go to the next or previous version of a message, and to whatever followed that one."""
    store = session.story.store
    if not (versions := (await store.alternatives([node.slot])).get(node.slot)):
        yield Notice(say("entry.one_version"))
        return
    other = versions[(versions.index(node.id) + offset) % len(versions)]
    async for event in jump(session, newest_tip(await store.runs(), other)):
        yield event


async def flip_last(session: Session, arguments: Arguments) -> Events:
    offset = (
        -1 if arguments and arguments.choice("noun.direction", ("next", "back")) == "back" else 1
    )
    arguments.end()
    store = session.story.store
    nodes = [await store.node(message.node) for message in session.story.this_turn()]
    if not nodes:
        raise refuse("entry.no_messages")
    flippable = await store.alternatives([node.slot for node in nodes])
    node = next((node for node in reversed(nodes) if node.slot in flippable), nodes[-1])
    async for event in flip(session, node, offset):
        yield event


async def reword(session: Session, node_id: int, text: str) -> Events:
    """A new node overrides the old text, so what came after, and its effects, stay."""
    if len(text) > limits.MESSAGE_CHARS:
        raise refuse("entry.too_long", limit=limits.MESSAGE_CHARS)
    await session.story.record("edit", session.now(), target=node_id, entry=text)
    yield Moved()


def edit(session: Session, arguments: Arguments) -> Events:
    if not (last := session.story.last_message()):
        raise refuse("entry.no_messages")
    return reword(session, last.node, arguments.text())


async def mark(session: Session, arguments: Arguments) -> Events:
    name = one_line(arguments.phrase(), limits.NAME_CHARS)
    if not name:
        raise arguments.wrong()
    marks = await session.story.store.marks()
    await session.story.store.mark(next((each for each in marks if fold(each) == fold(name)), name))
    yield Notice(say("entry.marked", name=name))


async def goto(session: Session, arguments: Arguments) -> Events:
    name, marks = one_line(arguments.phrase()), await session.story.store.marks()
    node_id = next((at for each, at in marks.items() if fold(each) == fold(name)), None)
    if node_id is None:
        raise unknown("noun.mark", name, marks)
    async for event in jump(session, node_id):
        yield event


async def purge(session: Session, arguments: Arguments) -> Events:
    if fold(arguments.remaining) != "yes":
        raise refuse("entry.confirm_purge")
    yield Notice(say("entry.purged", count=await session.story.store.purge()))
    yield Moved()


COMMANDS = [
    Command("undo", undo),
    Command("redo", redo),
    Command("retry", retry),
    Command("flip", flip_last, (("next", "back"),)),
    Command("edit", edit),
    Command("mark", mark),
    Command("goto", goto),
    Command("purge", purge),
]
