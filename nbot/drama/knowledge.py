"""Who learns what from a line, and what that does to the one whose secret it was."""

from collections.abc import Iterator, Sequence

from nbot.drama.wording import tells
from nbot.language.names import USER
from nbot.language.phrases import say
from nbot.review.pipeline import Delta
from nbot.story import slots
from nbot.story.moves import HOLDING_OUT, TELLING, Kind
from nbot.story.nodes import Change, Message
from nbot.story.scene import Fact
from nbot.story.slots import Due, Learning
from nbot.story.state import StoryState

SECRET_FROM = 0.4
"""With this much guard, a fact is that person's secret."""
BETRAYED_FROM = 20
"""With less trust than this, nothing better was expected."""
BETRAYAL = {"trust": -24, "affection": -12, "rivalry": 14}
CAUGHT_LYING = {"trust": -8}
CONFIDENCE = {"trust": 4, "affection": 2}


def hearers_of(message: Message) -> list[str]:
    return [*message.witnesses, *([] if message.is_aside else [USER])]


def holders_of(fact: Fact) -> list[str]:
    return [who for who in fact.known_to if fact.guard_of(who) >= SECRET_FROM]


def told_in(state: StoryState, message: Message, answering: Message | None) -> list[Fact]:
    holds_out = message.move and message.move.kind in HOLDING_OUT
    echoed = answering.text if answering and holds_out else ""
    hearers = set(hearers_of(message))
    return [
        fact
        for fact in state.facts.values()
        if message.speaker in (knowers := state.knowers[fact.id])
        and not hearers <= knowers.keys()
        and (
            _is_the_stubs_telling(message, fact)
            if message.is_stock
            else tells(message.text, fact, message.speaker, state.everyone, echoed)
        )
    ]


def _is_the_stubs_telling(message: Message, fact: Fact) -> bool:
    move = message.move
    is_whole = not message.partial and not message.cut
    return bool(move and is_whole and move.kind in TELLING and move.fact == fact.id)


def learning(
    state: StoryState, facts: Sequence[Fact], learners: Sequence[str], source: str, turn: int
) -> tuple[list[Change], list[Due]]:
    new = [(fact, who) for fact in facts for who in learners if who not in state.knowers[fact.id]]
    changes = [
        state.change(slots.learned_slot(fact.id, who), Learning(source, turn)) for fact, who in new
    ]
    return changes, [Due("facts", fact.id, who, source) for fact, who in new if fact.effects]


def changes_by(
    state: StoryState, message: Message, told: Sequence[Fact], turn: int
) -> list[Change]:
    """What a line does to what people know and want."""
    changes, due = learning(state, told, hearers_of(message), message.speaker, turn)
    if (move := message.move) and not message.partial:
        if move.kind in HOLDING_OUT:
            slot = slots.pressure_slot(move.fact, message.speaker)
            changes.append(state.change(slot, state[slot] + 1))
        elif move.kind == Kind.REFUSE:
            slot = slots.REFUSALS.of(move.want)
            changes.append(state.change(slot, state[slot] + 1))
        elif move.kind == Kind.YIELD:
            changes.append(state.change(slots.WON.of(move.want), turn))
            due.append(Due("wants", move.want))
    return [*changes, *adding_due(state, due)]


def adding_due(state: StoryState, due: Sequence[Due]) -> list[Change]:
    return [state.change(slots.DUE, (*state[slots.DUE], *due))] if due else []


def feelings_about(state: StoryState, message: Message, told: Sequence[Fact]) -> Iterator[Delta]:
    teller, hearers = message.speaker, hearers_of(message)

    def moved(other: str, amounts: dict[str, int], key: str) -> Iterator[Delta]:
        reason = say(f"review.{key}", name=state.name_of(teller))
        return (Delta(teller, other, name, amount, reason) for name, amount in amounts.items())

    for fact in told:
        learners = [who for who in hearers if who not in state.knowers[fact.id]]
        learned = state.knowers[fact.id][teller]
        for holder in holders_of(fact):
            was_trusted = not learned or learned.source == holder
            was_trusted &= state.feeling(holder, teller, "trust") >= BETRAYED_FROM
            is_still_secret = any(who not in state.knowers[fact.id] for who in state.present)
            if holder != teller and holder in hearers and was_trusted and is_still_secret:
                yield from moved(holder, BETRAYAL, "betrayed")
        if teller in holders_of(fact):
            has_lied = teller in fact.cover and state[slots.pressure_slot(fact.id, teller)]
            for who in learners:
                if message.private:
                    yield from moved(who, CONFIDENCE, "confided")
                elif has_lied:
                    yield from moved(who, CAUGHT_LYING, "caught_lying")
