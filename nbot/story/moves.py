"""What a reply does. The engine chooses that, and the responder chooses how it sounds."""

from enum import StrEnum, auto
from typing import NamedTuple

from nbot.language.phrases import Phrase


class Kind(StrEnum):
    ANSWER = auto()
    TALK = auto()
    TELL = auto()
    HINT = auto()
    DEFLECT = auto()
    LIE = auto()
    CONFRONT = auto()
    PRESS = auto()
    REFUSE = auto()
    YIELD = auto()
    DEFEND = auto()
    COMFORT = auto()
    PROVOKE = auto()
    MAKE_PEACE = auto()
    CHANGE_SUBJECT = auto()


TELLING = (Kind.TELL, Kind.CONFRONT)
HOLDING_OUT = (Kind.HINT, Kind.DEFLECT, Kind.LIE)


class Move(NamedTuple):
    kind: Kind
    target: str = ""
    """Whom it is aimed at; for `defend`, whom it is on behalf of."""
    fact: str = ""
    want: str = ""
    reasons: tuple[Phrase, ...] = ()
    odds: float = 1.0
    aside: bool = False
    """Only its target hears it."""
