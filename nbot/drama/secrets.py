"""What a speaker might do about the facts that they know, and those that they suspect."""

from collections.abc import Iterator

from nbot.drama.knowledge import SECRET_FROM, holders_of
from nbot.drama.position import Option, Position
from nbot.drama.wording import raising, tells
from nbot.language.names import USER
from nbot.story import slots
from nbot.story.moves import Kind, Move
from nbot.story.scene import Fact

ANSWERS_BELOW = 0.1
"""With less guard than this, they need only be asked."""
STEEPNESS = 2.5
"""The readiness to tell is (1 - guard) to this power."""
IN_PRIVATE, TO_KINDNESS, BEFORE_AN_ENEMY = 2.5, 2.0, 0.5
EACH_TIME_ASKED, MOST_PRESSURE = 0.5, 4
CONFIDING, VOLUNTEERING, CONFRONTING = 0.9, 1.2, 1.5
TRUST_TO_CONFIDE = 0.25
CURIOSITY, SUSPICION, EVIDENCE = 0.015, 0.12, 0.3
LEFT_TO_THE_USER = 0.1
"""While the user takes part, the cast seldom asks their questions for them."""


def guard_of(position: Position, fact: Fact) -> float:
    """Someone who was told a friend's secret keeps it better, unless the scene says otherwise."""
    if position.speaker in fact.guard or position.speaker in fact.known_to:
        return fact.guard_of(position.speaker)
    loyalty = max((position.fondness(who) for who in holders_of(fact)), default=0)
    return min(0.8, fact.guard_of(position.speaker) + max(0, loyalty) / 2)


def _known(position: Position) -> list[Fact]:
    state = position.state
    return [fact for fact in state.facts.values() if position.speaker in state.knowers[fact.id]]


def raised(position: Position) -> Fact | None:
    """The fact that the line puts to them. One that the asker lacks comes first."""
    state, line = position.state, position.line
    if not line:
        return None
    if line.move and line.move.kind not in (Kind.TALK, Kind.ANSWER):
        is_pressed = line.move.kind == Kind.PRESS and line.move.target == position.speaker
        return next((f for f in _known(position) if is_pressed and f.id == line.move.fact), None)
    is_put_to_them = position.speaker in state.everyone.addressed(line.text) or position.is_asked
    if line.why and not (is_put_to_them and not line.is_stock):
        return None
    strengths = {
        fact: strength * (1 if line.speaker in state.knowers[fact.id] else 4)
        for fact in _known(position)
        if (strength := raising(line.text, fact, state.everyone))
    }
    return max(
        strengths, key=lambda f: strengths[f] * (2 if f.id in position.broken else 1), default=None
    )


def answers_to(position: Position, fact: Fact) -> list[Option]:
    state, me, asker = position.state, position.speaker, position.other
    knowers, guard = state.knowers[fact.id], guard_of(position, fact)
    tell = Move(Kind.TELL, asker, fact.id)
    if all(who in knowers for who in (asker, *position.listeners)):
        return [Option(1, tell._replace(kind=Kind.ANSWER), ("no_secret",))]
    if fact.id in position.broken:
        return [Option(1, tell, ("evidence",))]
    if guard < ANSWERS_BELOW:
        return [Option(1, tell, ("lightly_guarded" if guard else "unguarded",))]
    pressure = state[slots.pressure_slot(fact.id, me)]
    is_hostile = any(position.fondness(who) < -0.2 for who in position.listeners)
    is_caught = bool(
        position.line
        and asker in knowers
        and tells(position.line.text, fact, asker, state.everyone)
    )
    factors = {
        "trust": max(
            0.1, 0.45 + 1.3 * position.feels(asker, "trust") - position.feels(asker, "rivalry") / 2
        ),
        "private": IN_PRIVATE if position.private else 1,
        "kindness": TO_KINDNESS if position.is_treated("warm") else 1,
        "pressure": 1 + EACH_TIME_ASKED * min(MOST_PRESSURE, pressure),
        "caught": 4 if is_caught else 1,
        "enemy": BEFORE_AN_ENEMY if is_hostile and guard >= SECRET_FROM else 1,
    }
    odds = (1 - guard) ** STEEPNESS
    for factor in factors.values():
        odds *= factor
    odds = min(1.0, odds)
    helping = tuple(name for name, factor in factors.items() if factor > 1)
    holding = (
        "guarded",
        *(name for name, factor in factors.items() if factor < 1 and name == "enemy"),
    )
    hinting = (1 - guard) * 0.6
    lying = 0.0 if me not in fact.cover else 0.6 if pressure else 1.0
    rest = (1 - odds) * (1 - lying)
    return [
        Option(odds, tell, helping or ("lightly_guarded",)),
        Option((1 - odds) * lying, tell._replace(kind=Kind.LIE), holding),
        Option(rest * hinting, tell._replace(kind=Kind.HINT), ("wavering",)),
        Option(rest * (1 - hinting), tell._replace(kind=Kind.DEFLECT), holding),
    ]


def initiatives(position: Position) -> Iterator[Option]:
    state = position.state
    for fact in state.facts.values():
        knowers = state.knowers[fact.id]
        if position.speaker not in knowers:
            yield from _pressing(position, fact)
        elif ignorant := [who for who in position.listeners if who not in knowers]:
            yield from _telling(position, fact, ignorant)


def _telling(position: Position, fact: Fact, ignorant: list[str]) -> Iterator[Option]:
    guard = guard_of(position, fact)
    readiness = (1 - guard) ** STEEPNESS
    if not guard:
        yield Option(VOLUNTEERING, Move(Kind.TELL, position.other, fact.id), ("unguarded",))
        return
    holders = holders_of(fact)
    if position.is_free:
        closeness = {
            who: position.feels(who, "trust") - position.feels(who, "rivalry") - TRUST_TO_CONFIDE
            for who in ignorant
        }
        friend = max(closeness, key=closeness.__getitem__)
        weight = CONFIDING * readiness * min(1.2, 2.5 * closeness[friend])
        yield Option(weight, Move(Kind.TELL, friend, fact.id, aside=True), ("trust",))
    named = position.state.everyone.named(fact.text)
    for who in dict.fromkeys(holders or named[:1]):
        if who in position.listeners and position.speaker not in holders:
            grudge = -position.fondness(who) * (0.5 + position.temperament.temper)
            weight = CONFRONTING * readiness * grudge
            yield Option(weight, Move(Kind.CONFRONT, who, fact.id), ("rivalry",))


def _pressing(position: Position, fact: Fact) -> Iterator[Option]:
    """Nobody knows what they are missing, but they notice who is being evasive."""
    state = position.state
    if position.did_lately(Kind.PRESS, fact.id, by_anyone=True):
        return
    for who in fact.known_to:
        if who == USER or who not in position.listeners or who not in state.able:
            continue
        if not state.talkativeness[who]:  # The author wants them left alone.
            continue
        pressure = state[slots.pressure_slot(fact.id, who)]
        weight, reason = CURIOSITY, "curious"
        if fact.id in position.broken:
            weight, reason = EVIDENCE, "has_evidence"
        elif pressure:
            weight, reason = SUSPICION / pressure, "suspicious"
        weight *= 1 + 2 * position.feels(who, "rivalry")
        weight *= LEFT_TO_THE_USER if USER in position.listeners else 1
        yield Option(weight, Move(Kind.PRESS, who, fact.id), (reason,))
