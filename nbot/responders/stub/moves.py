"""Wording the move that the engine chose."""

import re

from nbot.language.names import USER
from nbot.language.phrases import say
from nbot.prompt.request import Direction
from nbot.responders.stub.speaker import Speaker
from nbot.story.moves import Kind, Move

_BY_EVIDENCE = say("move.because_evidence")


def worded(speaker: Speaker, direction: Direction) -> str:
    move = direction.move
    if move.target != speaker.other and move.kind != Kind.DEFEND:
        speaker.address(move.target)
    words = direction.words
    if words and not direction.in_own_words:
        words = speaker.knows.teller.retell(words, to=move.target or USER)
    match move.kind:
        case Kind.ANSWER:
            return speaker.again(words)
        case Kind.TELL:
            return speaker.join(_leading_up_to_it(speaker, direction), words)
        case Kind.CONFRONT:
            return speaker.join(speaker.say("doing.confront"), words)
        case Kind.LIE:
            return speaker.again(words)
        case Kind.PRESS:
            return _pressing(speaker, direction)
        case Kind.DEFEND if move.target != speaker.id:
            return speaker.say("doing.defend_other", other=speaker.name_of(move.target))
        case Kind.PROVOKE | Kind.COMFORT if speaker.picker.chance(0.6):
            return speaker.join(speaker.say(f"doing.{move.kind}"), _to_their_face(speaker, move))
    return speaker.say(f"doing.{move.kind}")


def _to_their_face(speaker: Speaker, move: Move) -> str:
    """Something of their own about that person, if it is in the same spirit."""
    if speaker.tone != ("cold" if move.kind == Kind.PROVOKE else "warm"):
        return ""
    teller = speaker.knows.teller
    about = (each for each in speaker.knows.own("line") if each.people == {move.target})
    return speaker.fresh(
        each._replace(text=teller.retell(each.text, to=move.target))
        for each in about
        if not re.search(r"\b(?:s?he|him|his|her)\b|['’]s|[他她]|这孩子", each.text)
    )


def _leading_up_to_it(speaker: Speaker, direction: Direction) -> str:
    move = direction.move
    if move.aside:
        return speaker.say("doing.tell.aside")
    if _BY_EVIDENCE in move.reasons:
        return speaker.say("doing.tell.evidence")
    if direction.is_secret:
        return speaker.say("doing.tell.private" if speaker.request.private else "doing.tell.secret")
    is_asked = speaker.line and move.target == speaker.other and move.odds == 1
    return "" if is_asked else speaker.say("doing.tell.open")


def _pressing(speaker: Speaker, direction: Direction) -> str:
    move, words = direction.move, direction.words
    if not words and move.want:
        want = speaker.knows.teller.retell(direction.subject, to=move.target, capital=False)
        words = speaker.say("doing.press_want", want=want)
    elif not words:
        words = speaker.say("doing.press_fact")
    elif speaker.picker.has_heard(words):
        words = speaker.join(speaker.say("again.asking"), words)
    is_named = move.target in speaker.request.stage.everyone.named(words)
    if is_named or move.target == speaker.other or not speaker.name_of(move.target):
        return words
    return speaker.join(speaker.say("doing.turn_to"), words)
