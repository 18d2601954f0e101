"""Where one speaker stands when their move is chosen."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from nbot.cast.temperament import Temperament
from nbot.language.names import USER
from nbot.language.phrases import say
from nbot.review.cues import read
from nbot.story.moves import TELLING, Kind, Move
from nbot.story.nodes import Message
from nbot.story.state import StoryState

Stance = Literal["warm", "hostile", "neutral"]
_STANCES: dict[Kind, Stance] = {
    Kind.PROVOKE: "hostile",
    Kind.CONFRONT: "hostile",
    Kind.COMFORT: "warm",
    Kind.MAKE_PEACE: "warm",
}


class Option(NamedTuple):
    """A move that might be drawn. `reasons` are the names of phrases under `move.because_`."""

    weight: float
    move: Move
    reasons: tuple[str, ...] = ()

    def chosen(self, total: float) -> Move:
        phrases = tuple(say(f"move.because_{name}") for name in self.reasons)
        return self.move._replace(reasons=phrases, odds=self.weight / total)


@dataclass
class Position:
    state: StoryState
    speaker: str
    line: Message | None
    """Someone else's line that they answer."""
    recent: Sequence[Message]
    private: bool
    is_free: bool
    """Nobody is waiting for their answer, so they may take someone aside."""
    broken: Collection[str]
    """The facts whose `breaks_when` holds."""
    yielding: Collection[str]
    """The wants whose `yields_when` holds."""

    @property
    def temperament(self) -> Temperament:
        return self.state.cast[self.speaker].temperament

    @property
    def other(self) -> str:
        """Whom they answer, if anyone."""
        return self.line.speaker if self.line else ""

    @cached_property
    def listeners(self) -> list[str]:
        """The user counts while they take part."""
        if self.private:
            return [USER]
        cast = [who for who in self.state.present if who != self.speaker]
        takes_part = not cast or any(line.speaker == USER for line in self.recent)
        return [*cast, USER] if takes_part else cast

    def feels(self, other: str, dimension: str) -> float:
        return self.state.feeling(self.speaker, other, dimension) / 100

    def fondness(self, other: str) -> float:
        """From about -1 to 1."""
        liking = self.feels(other, "affection") + self.feels(other, "trust") / 2
        return liking - self.feels(other, "rivalry")

    @cached_property
    def aimed(self) -> tuple[Stance, str]:
        """How the line treats someone, and whom."""
        if not (line := self.line):
            return "neutral", ""
        if line.move and (line.is_stock or line.move.kind in _STANCES):
            return _STANCES.get(line.move.kind, "neutral"), line.move.target
        for cue, target in read(line.text, self.state.everyone).found:
            # The classifier is too often wrong for anyone to hit back on its word alone.
            if cue.warmth and cue.name != "hard_words":
                whom = target or line.listener or self.speaker
                return "warm" if cue.warmth > 0 else "hostile", whom
        return "neutral", ""

    def is_treated(self, stance: Stance) -> bool:
        return self.aimed == (stance, self.speaker)

    @property
    def is_asked(self) -> bool:
        return bool(self.line and ("?" in self.line.text or "？" in self.line.text))

    @property
    def owes_an_answer(self) -> bool:
        """The user has spoken, or someone has put a question to them by name."""
        if not self.line or self.other == USER:
            return bool(self.line)
        return self.is_asked and self.speaker in self.state.everyone.addressed(self.line.text)

    @property
    def follows_news(self) -> bool:
        return bool(self.line and self.line.move and self.line.move.kind in TELLING)

    def did_lately(self, kind: Kind, subject: str = "", by_anyone: bool = False) -> bool:
        """`subject` is a fact or a want."""
        return any(
            line.move
            and line.move.kind == kind
            and subject in ("", line.move.fact, line.move.want)
            and (by_anyone or line.speaker == self.speaker)
            for line in self.recent
        )
