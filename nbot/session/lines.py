"""Messages and the effects that are saved with them."""

from collections.abc import Sequence
from typing import NamedTuple

from nbot.group.models import clamp
from nbot.language.names import NARRATOR, USER
from nbot.language.phrases import say
from nbot.review.pipeline import Delta, Exchange, Review
from nbot.review.time_context import continuity_level
from nbot.story import slots
from nbot.story.nodes import Change, Memory, Message, Node, Role
from nbot.story.slots import relation_slot
from nbot.story.state import StoryState
from nbot.story.story import Story


class Effects(NamedTuple):
    changes: list[Change]
    memories: list[Memory]


def role_of(speaker: str) -> Role:
    return "user" if speaker == USER else "narrator" if speaker == NARRATOR else "character"


def hand_written(
    state: StoryState, speaker: str, text: str, time: int, whisper_to: str = ""
) -> Message:
    previous = state.attendance.last_present(speaker)
    elapsed = None if previous is None else max(0, time - previous)
    return Message(
        role=role_of(speaker),
        speaker=speaker,
        name=state.name_of(speaker),
        text=text,
        witnesses=(whisper_to,) if whisper_to else state.present,
        listener=whisper_to,
        private=bool(whisper_to),
        continuity_level=continuity_level(elapsed),
        elapsed_seconds=elapsed or 0,
    )


async def record_turn_start(
    story: Story, time: int, text: str, whisper_to: str, force: Sequence[str]
) -> Node:
    """A turn's first node: the user's line, or a mere marker when the cast goes on alone."""
    return await story.record(
        "message" if text else "turn",
        time,
        message=hand_written(story.state, USER, text, time, whisper_to) if text else None,
        changes=turn_start(story.state, time, force, uses_queue=not whisper_to),
        new_turn=True,
    )


def turn_start(
    state: StoryState, time: int, force: Sequence[str] = (), *, uses_queue: bool = True
) -> list[Change]:
    """Take attendance, and turn what the user arranged for the next turn into this turn's."""
    missed = {
        who: state.attendance.last_present(who) for who in state.cast if who not in state.present
    }
    changes = [
        state.change_key(slots.PREVIOUS_ATTENDANCE.key, state.values.get(slots.ATTENDANCE.key)),
        state.change(slots.ATTENDANCE, slots.Attendance(time, missed)),
    ]
    queued, skipped = tuple(force), tuple[str, ...]()
    if uses_queue and not force:
        queued = tuple(who for who in state[slots.QUEUED_NEXT_TURN] if who in state.present)
        skipped = state[slots.SKIPPED_NEXT_TURN]
        changes.append(state.change(slots.QUEUED_NEXT_TURN, None))
        changes.append(state.change(slots.SKIPPED_NEXT_TURN, None))
    changes.append(state.change(slots.QUEUED_THIS_TURN, queued))
    changes.append(state.change(slots.SKIPPED_THIS_TURN, skipped))
    return [change for change in changes if change.old != change.new]


def exchange_of(story: Story, message: Message, answering: Message | None) -> Exchange:
    state = story.state
    prompt = answering if answering and answering.role == "user" else None
    since = [m for m in story.recent() if m.number > prompt.number] if prompt else []
    node = state.plot_node
    return Exchange(
        speaker=message.speaker,
        reply=message.text,
        listener=message.listener,
        prompt=prompt.text if prompt else "",
        first_answer=not any(m.listener == USER and not m.partial for m in since),
        roster=state.everyone,
        witnesses=[w for w in message.witnesses if not prompt or w in prompt.witnesses],
        level_of=state.relation,
        real_time_context={
            "continuity_level": message.continuity_level,
            "elapsed_seconds": message.elapsed_seconds,
        },
        plot_level=node.level if node else "normal",
        language=state.premise.phrase_language,
    )


def listener_of(answering: Message | None, speaker: str, state: StoryState) -> str:
    known = answering and answering.speaker in state.everyone.names and answering.speaker != speaker
    return answering.speaker if answering and known else ""


def effects_of(story: Story, exchange: Exchange, review: Review) -> Effects:
    effects = Effects(_relation_changes(story.state, review.deltas), [])
    if review.memory:
        witnesses = tuple(exchange.witnesses or ())
        took_part = tuple(who for who in witnesses if who in (exchange.speaker, exchange.listener))
        details = (review.memory_value, review.cause, story.head.number + 1)
        effects.memories.append(
            Memory(story.next_memory_id(), review.memory, witnesses, took_part, *details)
        )
    return effects


def _relation_changes(state: StoryState, deltas: Sequence[Delta]) -> list[Change]:
    changes: dict[str, Change] = {}
    for a, b, dimension, amount, reason in deltas:
        slot = relation_slot(a, b, dimension)
        level = state.relation(a, b, dimension)
        if earlier := changes.get(slot.key):
            level = earlier.new
            if earlier.reason != reason:
                reason = say("review.both", first=earlier.reason, second=reason)
        changes[slot.key] = state.change(slot, round(clamp(level + amount), 2), reason)
    return [change for change in changes.values() if change.new != (change.old or 0.0)]
