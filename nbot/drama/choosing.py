"""Choosing a speaker's move, and who has a reason to speak."""

from collections.abc import Sequence

from nbot.drama import manners, secrets, wants
from nbot.drama.position import Option, Position
from nbot.drama.wording import raising
from nbot.language.names import USER
from nbot.story.moves import Kind, Move
from nbot.story.nodes import Message
from nbot.story.state import StoryState

PUT_TO_THEM, KNOWS_OF_IT, WANTS_SOMETHING = 3.0, 3.0, 0.4
"""Added to a speaker's score under `natural`."""
_NEED_AN_ANSWER = (Kind.PRESS, Kind.CONFRONT)


def choose(position: Position, lot: float) -> Move:
    """`lot` is a draw from 0 to 1. What is put to them comes before anything of their own."""
    options = [each for each in _options(position) if each.weight > 0]
    total = sum(each.weight for each in options)
    left = lot * total
    for option in options:
        if (left := left - option.weight) < 0:
            break
    return option.chosen(total)


def _options(position: Position) -> list[Option]:
    if want := wants.put_to(position):
        return wants.answers_to(position, want)
    if fact := secrets.raised(position):
        return secrets.answers_to(position, fact)
    options = list(manners.options(position))
    is_awaited = position.owes_an_answer or position.private or position.is_treated("hostile")
    if is_awaited or (position.follows_news and not position.is_free):
        return options
    return [*options, *wants.initiatives(position), *secrets.initiatives(position)]


def still_open(state: StoryState, speaker: str, turn: Sequence[Message]) -> Message | None:
    """The user's question to all, if this speaker knows of it and those before them did not."""
    asked = turn[0] if turn[1:] and turn[0].speaker == USER and not turn[0].private else None
    if not asked or state.everyone.addressed(asked.text):
        return None
    if any(not line.move or line.move.fact or line.speaker == speaker for line in turn[1:]):
        return None
    known = (fact for fact in state.facts.values() if speaker in fact.known_to)
    return asked if any(raising(asked.text, fact, state.everyone) for fact in known) else None


def reasons_to_speak(
    state: StoryState, candidates: Sequence[str], last: Message | None, users_text: str
) -> dict[str, float]:
    pulls = {
        want.who: WANTS_SOMETHING for want in wants.open_wants(state) if want.giver in state.present
    }
    if users_text:
        for fact in state.facts.values():
            if raising(users_text, fact, state.everyone):
                pulls |= dict.fromkeys(fact.known_to, KNOWS_OF_IT)
    elif last and last.move and last.move.kind in _NEED_AN_ANSWER:
        pulls[last.move.target] = PUT_TO_THEM
    return {who: pulls[who] for who in candidates if who in pulls}
