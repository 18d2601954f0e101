"""Trying a reply again, or finishing a turn that was cut short."""

from __future__ import annotations

from typing import TYPE_CHECKING

from nbot.errors import refuse
from nbot.group.models import clamp
from nbot.names import NARRATOR
from nbot.session.events import Events, Moved, Saved
from nbot.session.turn import Turn
from nbot.story.nodes import Change, Node
from nbot.story.state import StoryState
from nbot.story.story import Story
from nbot.world.situation import Choice

if TYPE_CHECKING:
    from nbot.session.session import Session

_PAGE = 8
_ASKED_FOR = ("why.narration_manual", "why.narration_character_join")


async def retry(session: Session, chosen: Node | None = None) -> Events:
    """Another version of `chosen`, or else of the last reply."""
    story = session.story
    nodes = await _turn_up_to(story, chosen or story.head)
    old = chosen or next((node for node in reversed(nodes) if _is_main_line(node)), None)
    if old and old.message and not old.message.why and old is not nodes[0]:
        raise refuse("entry.retry_by_hand")
    if not old or (not old.turn and not (old.message and old.message.why)):
        raise refuse("entry.nothing_to_retry")
    turn, head = Turn(session), story.head
    turn.time = old.time
    turn.prompt = nodes[0].message if old.turn else None
    planned = await _planned(turn, nodes[0]) if old.turn else []
    answered = {node.message.speaker for node in nodes if node.message and node.message.why}
    missing = [c for c in planned if c.speaker not in answered]
    message = old.message if old.message and old.message.why else None
    # If someone never got to answer, a whole last reply stays and they do.
    replaces = message and (chosen or message.partial or message.speaker == NARRATOR or not missing)
    if message and replaces:
        await _go(story, old.parent)
        versions = (await story.store.alternatives([old.slot])).get(old.slot, [old.id])
        turn.replacing[message.speaker] = (old.slot, len(versions))
    else:
        await _go(story, old.id if chosen else head.id)
    turn.spoken = [
        m for m in story.this_turn() if m.role == "character" and m.why and not m.partial
    ]
    yield Moved()

    said_something = False
    if replaces:
        async for event in _keep_commands(session, old, [n for n in nodes if n.depth > old.depth]):
            yield event
    if session.state.clock.mode == "story":
        turn.time = session.now()
    if message and message.why and replaces and message.speaker == NARRATOR:
        events = turn.narrate(message.why.detail.key.removeprefix("why.narration_"))
    else:
        again = (
            [Choice(message.speaker, message.why)] if message and message.why and replaces else []
        )
        turn.queue = [
            choice for choice in again + missing if choice.speaker in session.state.present
        ]
        events = turn.carry_on()
    async for event in events:
        said_something |= isinstance(event, Saved) and event.node.message is not None
        yield event
    if not said_something:  # The old version is better than none.
        await story.store.step(0 if story.entry_is_unrecorded else -1)
        await story.reload()
        yield Moved()


def _is_main_line(node: Node) -> bool:
    """Not a command, nor narration that merely followed a reply."""
    message = node.message
    if message and message.why and message.speaker == NARRATOR:
        return message.partial or message.why.detail.key in _ASKED_FOR
    return node.kind in ("message", "turn")


async def _turn_up_to(story: Story, last: Node) -> list[Node]:
    nodes = [last]
    while nodes[0].depth and nodes[0].turn == last.turn:
        nodes[:0] = await story.store.span(nodes[0].depth - _PAGE, nodes[0].depth - 1)
    return [node for node in nodes if node.turn == last.turn]


async def _planned(turn: Turn, first: Node) -> list[Choice]:
    await _go(turn.story, first.id)
    return turn.plan_speakers()


async def _go(story: Story, node_id: int) -> None:
    if story.head.id != node_id:
        await story.store.look_back(node_id)
        await story.reload()


async def _keep_commands(session: Session, old: Node, later: list[Node]) -> Events:
    """Whoever changes a setting and then retries wants the new version made with it."""
    state = session.state
    if used := [change for change in old.changes if change.key.startswith("scripted/")]:
        yield await session.record(None, used, time=old.time)
    # Pinning a memory of the old version must not bring that memory back.
    gone = {memory.id for node in (old, *later) if node.message for memory in node.memories}
    for node in later:
        if node.kind == "command" and gone.isdisjoint(memory.id for memory in node.memories):
            changes = [_again(c, state) for c in node.changes if c.key != "memory_count"]
            yield await session.record(node.note, changes, node.memories, time=node.time)
        elif node.kind == "edit" and node.slot < old.id:
            await session.story.record("edit", node.time, target=node.target, entry=node.entry)
            yield Moved()


def _again(change: Change, state: StoryState) -> Change:
    new = change.new
    if change.key.startswith("relation/"):  # Without what the old reply did to it.
        new = round(clamp(state.values.get(change.key, 0.0) + new - (change.old or 0.0)), 2)
    return state.change(change.key, new, change.reason)
