"""A speaker's move, and as much of the scene's facts and wants as they may be shown."""

from collections.abc import Callable, Sequence

from nbot.drama import choosing
from nbot.drama.knowledge import SECRET_FROM
from nbot.drama.position import Position
from nbot.drama.wants import open_wants
from nbot.language.names import NARRATOR, USER
from nbot.prompt.request import Direction
from nbot.session.checks import Checker
from nbot.story import slots
from nbot.story.moves import TELLING, Kind, Move
from nbot.story.nodes import Message
from nbot.story.state import StoryState

LINES_LOOKED_BACK = 8


async def position_of(
    state: StoryState,
    checker: Checker,
    speaker: str,
    answering: Message | None,
    heard: Sequence[Message],
    *,
    private: bool,
    is_free: bool,
) -> Position:
    line = answering if answering and answering.speaker not in (speaker, NARRATOR) else None
    if line and line.speaker not in (USER, *state.present):
        line = None
    everyone = {USER, *state.present}
    kept = (fact for fact in state.facts.values() if not state.knowers[fact.id].keys() >= everyone)
    broken = [fact.id for fact in kept if await checker.holds(fact.breaks_when)]
    yielding = [want.id for want in open_wants(state) if await checker.holds(want.yields_when)]
    is_free = is_free and not private and not (line and line.speaker == USER)
    recent = heard[-LINES_LOOKED_BACK:]
    return Position(state, speaker, line, recent, private, is_free, broken, yielding)


def direction_for(position: Position, lot: float, fill: Callable[[str], str]) -> Direction:
    move = choosing.choose(position, lot)
    state, me = position.state, position.speaker
    if move.want:
        want = state.wants[move.want]
        turn = state[slots.REFUSALS.of(want.id)]
        ask = want.asks[turn % len(want.asks)] if want.asks and move.kind == Kind.PRESS else ""
        return Direction(move, fill(ask), bool(ask), fill(want.text))
    if not move.fact:
        return Direction(move)
    fact = state.facts[move.fact]
    if move.kind == Kind.CONFRONT:
        return Direction(move, fill(fact.text))
    if move.kind in (Kind.TELL, Kind.ANSWER):
        words, is_secret = fact.says.get(me, fact.text), fact.guard_of(me) >= SECRET_FROM
        return Direction(move, fill(words), me in fact.says, is_secret=is_secret)
    if move.kind == Kind.LIE:
        return Direction(move, fill(fact.cover[me]), in_own_words=True)
    if move.kind == Kind.PRESS and fact.asks:
        turn = state[slots.pressure_slot(fact.id, move.target)]
        return Direction(move, fill(fact.asks[turn % len(fact.asks)]), in_own_words=True)
    return Direction(move)


def open_facts(state: StoryState, who: str, first_turn_heard: int, private: bool) -> list[str]:
    """What they know and need not hide, less what the transcript still shows being told."""
    listeners = (USER,) if private else (USER, *state.present)
    found = []
    for fact in state.facts.values():
        if who not in (knowers := state.knowers[fact.id]):
            continue
        learned = knowers[who]
        is_out = all(each in knowers for each in listeners)
        is_open = fact.guard_of(who) < SECRET_FROM if learned else not fact.guard_of(who)
        tellings = [learned, *(how for how in knowers.values() if how and how.source == who)]
        is_in_transcript = any(
            how and how.source and how.turn > first_turn_heard for how in tellings
        )
        if (is_out or is_open) and not is_in_transcript:
            found.append(fact.text)
    return found


def common_facts(state: StoryState, first_turn_shown: int) -> list[str]:
    return [
        state.facts[fact].text
        for fact, knowers in state.knowers.items()
        if knowers.keys() >= {USER, *state.present}
        and not any(how and how.turn > first_turn_shown for how in knowers.values())
    ]


def unsayable(state: StoryState, who: str, move: Move | None) -> tuple[str, ...]:
    return tuple(
        sign
        for fact in state.facts.values()
        if who in state.knowers[fact.id]
        and not (move and move.fact == fact.id and move.kind in (*TELLING, Kind.ANSWER))
        and not all(each in state.knowers[fact.id] for each in (USER, *state.present))
        for sign in fact.signs
    )
