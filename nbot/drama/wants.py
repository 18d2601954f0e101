"""Asking for what one wants, and being asked."""

from collections.abc import Iterator

from nbot.drama.position import Option, Position
from nbot.drama.wording import asks_for
from nbot.story import slots
from nbot.story.moves import Kind, Move
from nbot.story.scene import Want
from nbot.story.state import StoryState

ASKING, ASKING_WHEN_RIPE = 0.7, 1.6
GOODWILL = 0.45
"""With no `yields_when`, the odds of yielding to someone of whom one is as fond as can be."""


def open_wants(state: StoryState) -> list[Want]:
    return [want for want in state.wants.values() if not state.is_won(want.id)]


def put_to(position: Position) -> Want | None:
    line, people = position.line, position.state.everyone
    for want in open_wants(position.state):
        if line and (want.who, want.giver) == (line.speaker, position.speaker):
            is_pressed = line.move and line.move.kind == Kind.PRESS and line.move.want == want.id
            if is_pressed or (not line.is_stock and asks_for(line.text, want, people)):
                return want
    return None


def answers_to(position: Position, want: Want) -> list[Option]:
    move = Move(Kind.YIELD, want.who, want=want.id)
    if want.yields_when:
        odds, reasons = float(want.id in position.yielding), ("condition_met", "condition_unmet")
    else:
        fondness = position.fondness(want.who) * (0.5 + position.temperament.warmth)
        odds, reasons = max(0.0, min(1.0, GOODWILL * fondness)), ("fondness", "unwilling")
    return [
        Option(odds, move, reasons[:1]),
        Option(1 - odds, move._replace(kind=Kind.REFUSE), reasons[1:]),
    ]


def initiatives(position: Position) -> Iterator[Option]:
    state = position.state
    for want in () if state.ending else open_wants(state):
        can_ask = want.giver in position.listeners or not want.giver
        if want.who != position.speaker or not can_ask or position.did_lately(Kind.PRESS, want.id):
            continue
        weight = ASKING / (1 + state[slots.REFUSALS.of(want.id)] / 2)
        if want.giver and want.id in position.yielding:
            weight = ASKING_WHEN_RIPE
        yield Option(weight, Move(Kind.PRESS, want.giver, want=want.id), ("wants",))
