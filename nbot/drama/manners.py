"""The moves that need no facts or wants, and what the stub's moves do to relations."""

from collections.abc import Iterator

from nbot.drama.position import Option, Position
from nbot.language.names import USER
from nbot.language.phrases import say
from nbot.review.pipeline import Delta
from nbot.story.moves import Kind, Move
from nbot.story.nodes import Message
from nbot.story.state import StoryState

_EFFECTS: dict[Kind, dict[str, float]] = {
    Kind.PROVOKE: {"trust": -2.5, "affection": -2.5, "rivalry": 4},
    Kind.COMFORT: {"trust": 2, "affection": 3, "rivalry": -1.5},
    Kind.MAKE_PEACE: {"trust": 1.5, "affection": 1, "rivalry": -4},
    Kind.DEFEND: {"trust": 2, "affection": 2},
    Kind.CONFRONT: {"trust": -8, "affection": -5, "rivalry": 8},
    Kind.REFUSE: {"affection": -1, "rivalry": 2},
    Kind.YIELD: {"trust": 3, "rivalry": -4},
    Kind.DEFLECT: {"trust": -1},
}
HEAT: dict[Kind, float] = {
    Kind.CONFRONT: 1.0,
    Kind.TELL: 0.8,
    Kind.PROVOKE: 0.7,
    **dict.fromkeys((Kind.PRESS, Kind.LIE, Kind.REFUSE, Kind.DEFEND), 0.6),
    **dict.fromkeys((Kind.DEFLECT, Kind.HINT, Kind.YIELD), 0.45),
    **dict.fromkeys((Kind.TALK, Kind.ANSWER, Kind.CHANGE_SUBJECT), 0.15),
}
"""How tense each move is, from 0 to 1."""
FURTHEST = 45
"""Small talk takes a level this far from 0, and as far again for those whose nature it is."""


def options(position: Position) -> Iterator[Option]:
    other, (temper, warmth, _) = position.other, position.temperament
    attacked = position.is_treated("hostile")
    is_thanking = position.is_treated("warm")
    if position.is_asked and not attacked:
        yield Option(3, Move(Kind.ANSWER, other), ("asked",))
    else:
        weight = 4 if position.follows_news else 2 if is_thanking else 0.3 if attacked else 1
        yield Option(weight, Move(Kind.TALK, other), ())
    if position.owes_an_answer and not attacked:
        return
    if other != USER and not position.follows_news:
        weight = 0.2 + (0.6 * (1 - temper) if attacked else 0)
        yield Option(weight, Move(Kind.CHANGE_SUBJECT), ("mild",) if attacked else ())
    target = other or next((who for who in position.listeners if who != USER), "")
    if not target:
        return
    affection, rivalry = position.feels(target, "affection"), position.feels(target, "rivalry")
    spite = {
        "cold": 1.6 * (1 - warmth) ** 3 * (0.5 + temper) * max(0.2, 1 - 1.6 * affection),
        "rivalry": 1.5 * rivalry * (0.3 + temper) * (1.2 - warmth),
        "attacked": 2.0 * temper * (1.3 - warmth) if attacked else 0,
    }
    care = {
        "warm": 1.6 * warmth**3 * max(0, 1 - 2 * rivalry),
        "fondness": 1.2 * affection * (0.3 + warmth) * max(0, 1 - 2 * rivalry),
    }
    peace = {
        "mild": warmth * (1 - temper) * (2.0 if attacked else 0),
        "rivalry": 1.6 * warmth**2 * (1 - temper) * rivalry,
    }
    for kind, causes in ((Kind.PROVOKE, spite), (Kind.COMFORT, care), (Kind.MAKE_PEACE, peace)):
        is_stale = position.did_lately(kind) or (is_thanking and kind == Kind.COMFORT)
        weight = sum(causes.values()) * (0.4 if is_stale else 1)
        if kind != Kind.COMFORT or not attacked:
            yield Option(weight, Move(kind, target), (max(causes, key=causes.__getitem__),))
    yield from _defending(position)


def _defending(position: Position) -> Iterator[Option]:
    stance, victim = position.aimed
    if stance != "hostile" or victim not in (position.speaker, *position.listeners):
        return
    if victim == position.speaker:
        yield Option(1.2, Move(Kind.DEFEND, victim), ("attacked",))
    elif victim != position.other:
        yield Option(4 * position.fondness(victim), Move(Kind.DEFEND, victim), ("friend_attacked",))


def effects_of(state: StoryState, message: Message) -> Iterator[Delta]:
    """They fade as a level nears what these two natures lead to, so long scenes level off."""
    move, speaker = message.move, message.speaker
    if not move or move.target in ("", speaker) or move.kind not in _EFFECTS:
        return
    reason = say(f"move.did_{move.kind}", name=state.name_of(speaker))
    natures = [state.cast[who].temperament for who in (speaker, move.target) if who in state.cast]
    warmth = sum(each.warmth for each in natures) / len(natures)
    for dimension, amount in _EFFECTS[move.kind].items():
        if amount > 0 and move.kind != Kind.CONFRONT:
            ceiling = FURTHEST * (2 - warmth if dimension == "rivalry" else 1 + warmth)
            room = ceiling - state.relation(speaker, move.target, dimension)
            amount *= max(0.1, min(1, room / 15))
        yield Delta(speaker, move.target, dimension, amount, reason)
