"""Messages and the effects that are saved with them."""

from collections.abc import Sequence
from typing import NamedTuple

from nbot.drama import knowledge, manners
from nbot.group.models import clamp
from nbot.language.names import NARRATOR, USER
from nbot.language.phrases import say
from nbot.review.pipeline import Delta, Exchange, Judgement, Review, ReviewPipeline
from nbot.review.time_context import continuity_level
from nbot.story import slots
from nbot.story.nodes import Change, Memory, Message, Node, NodeKind, Role
from nbot.story.slots import relation_slot
from nbot.story.state import StoryState
from nbot.story.story import Story

ONE_SIDED_FROM = 25


class Effects(NamedTuple):
    changes: list[Change]
    memories: list[Memory]


def role_of(speaker: str) -> Role:
    return "user" if speaker == USER else "narrator" if speaker == NARRATOR else "character"


def alone_with(speaker: str, listener: str) -> tuple[str, ...]:
    """The witnesses of a private line."""
    return tuple(who for who in (speaker, listener) if who != USER)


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
        witnesses=alone_with(speaker, whisper_to) if whisper_to else state.present,
        listener=whisper_to,
        private=bool(whisper_to),
        continuity_level=continuity_level(elapsed),
        elapsed_seconds=elapsed or 0,
    )


async def record_turn_start(
    story: Story, time: int, text: str, whisper_to: str, force: Sequence[str]
) -> Node:
    """A turn's first node: the user's line, or a mere marker when the cast goes on alone."""
    state = story.state
    message = hand_written(state, USER, text, time, whisper_to) if text else None
    changes = turn_start(state, time, force, uses_queue=not whisper_to)
    if message and (told := knowledge.told_in(state, message, None)):
        changes += knowledge.changes_by(state, message, told, story.head.turn + 1)
        changes += relation_changes(state, list(knowledge.feelings_about(state, message, told)))
    kind: NodeKind = "message" if text else "turn"
    return await story.record(kind, time, message=message, changes=changes, new_turn=True)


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


def effects_of(
    story: Story,
    message: Message,
    exchange: Exchange,
    answering: Message | None = None,
    judgement: Judgement | None = None,
) -> Effects:
    """What a whole line does. The stub's is judged by its move, and any other by its words."""
    state = story.state
    if message.is_stock:
        exchange.deltas_of_the_reply = list(manners.effects_of(state, message))
    review = ReviewPipeline().review(exchange, judgement)
    told = knowledge.told_in(state, message, answering)
    deltas = [*review.deltas, *knowledge.feelings_about(state, message, told)]
    changes = knowledge.changes_by(state, message, told, story.head.turn)
    effects = Effects([*relation_changes(state, deltas), *changes], [])
    if review.memory and not (message.is_aside and message.why):  # F4 would show it to the player.
        memory = memory_of(review, exchange, story.next_memory_id(), story.head.number + 1)
        effects.memories.append(memory)
    return effects


def memory_of(review: Review, exchange: Exchange, memory_id: int, source: int) -> Memory:
    witnesses = tuple(exchange.witnesses or ())
    took_part = tuple(who for who in witnesses if who in (exchange.speaker, exchange.listener))
    return Memory(
        memory_id, review.memory, witnesses, took_part, review.memory_value, review.cause, source
    )


def relation_changes(state: StoryState, deltas: Sequence[Delta]) -> list[Change]:
    changes: dict[str, Change] = {}
    for a, b, dimension, amount, reason in deltas:
        if dimension == "affection" and amount > 0 and _is_unreturned(state, a, b):
            continue
        slot = relation_slot(a, b, dimension)
        level = state.relation(a, b, dimension)
        if earlier := changes.get(slot.key):
            level = earlier.new
            if earlier.reason != reason:
                reason = say("review.both", first=earlier.reason, second=reason)
        changes[slot.key] = state.change(slot, round(clamp(level + amount), 2), reason)
    return [change for change in changes.values() if change.new != (change.old or 0.0)]


def _is_unreturned(state: StoryState, lover: str, beloved: str) -> bool:
    """Then the lover's attentions do not make the other love them back."""
    ours, theirs = (
        state.offset(*pair, "affection") for pair in ((lover, beloved), (beloved, lover))
    )
    return ours - theirs >= ONE_SIDED_FROM
