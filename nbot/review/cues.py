"""Finding the cues of `cues.toml` in a line, and whom each is aimed at."""

import re
import tomllib
from collections.abc import Mapping
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from nbot.language.names import Roster
from nbot.language.text import UNSPACED, fold, sentences, simplified
from nbot.review.stance import stance

# While cues are sought, each name is one private-use character, so patterns can say "anyone".
_FIRST_MARK = 0xE000
_NAME = "[\ue000-\ue0ff]"
_MARK = re.compile(_NAME)
_VOCATIVE_MARK = re.compile("[\ue100-\ue1ff]")
_FOREIGN_MARKS = re.compile("[\ue000-\ue1ff]")
_HAS_CHINESE = re.compile(f"[{UNSPACED}]")
_NEGATION = re.compile(
    r"(?:(?:\bnot|n't|\bnever|\bcannot|\bno longer) (?:\w+ )?|[不没别][再会太能敢]?)$"
)
_SECOND_PERSON = re.compile(r"\byou|[你您]")
_CONCEDED = re.compile(r".*?(?:\bbut\b|但是|可是|不过)")
SURE_ENOUGH_TO_OVERRULE, SURE_ENOUGH_IN_A_QUESTION = 0.7, 0.75
_NEGATION_INSIDE = re.compile(r"\b(?:not|no|never)\b")
_QUESTION = re.compile(r"(?:\?|吗)[\W]*$")


class Cue(NamedTuple):
    name: str
    deltas: Mapping[str, float] = {}
    worth: float = 0.0
    negated: str = ""
    in_questions: bool = False

    @property
    def warmth(self) -> float:
        """Above 0 for a warm act, and below for a hostile one."""
        return sum(-amount if name == "rivalry" else amount for name, amount in self.deltas.items())


class Found(NamedTuple):
    cue: Cue
    target: str
    """Empty when it is meant for whoever is listening."""


class Reading(NamedTuple):
    found: tuple[Found, ...]
    is_question: bool

    @property
    def worth(self) -> float:
        return max([each.cue.worth for each in self.found], default=0.0)


@cache
def _table() -> tuple[dict[str, Cue], dict[str, list[tuple[str, str]]]]:
    rows = tomllib.loads(Path(__file__).with_name("cues.toml").read_text("utf-8"))
    patterns = {
        language: [(name, each) for name, row in rows.items() for each in row.pop(language, ())]
        for language in ("en", "zh")
    }
    return {name: Cue(name, **row) for name, row in rows.items()}, patterns


@cache
def _finder(language: str) -> re.Pattern[str]:
    """One pattern for all cues. An empty group at the end of each tells which one matched."""
    you = f"(?:you|{_NAME})" if language == "en" else f"(?:[你您]|{_NAME})"
    choices = "|".join(f"{each.replace('YOU', you)}()" for _, each in _table()[1][language])
    return re.compile(
        rf"(?<![a-z'])(?=[a-z]|{_NAME})(?:{choices})(?:(?<= )|(?![a-z]))"
        if language == "en"
        else choices
    )


@lru_cache(maxsize=256)
def read(text: str, roster: Roster, *, by_cues_alone: bool = False) -> Reading:
    marked, people = _with_marks(text, roster)
    found: dict[tuple[str, str], Found] = {}
    addressee, asks = "", False
    for sentence in sentences(marked):
        if vocative := _VOCATIVE_MARK.search(sentence):
            addressee = people[ord(vocative[0]) & 0xFF]
        sentence = _VOCATIVE_MARK.sub("", sentence).lstrip('@"“「*, ')
        cues, is_question = _cues_in(sentence)
        asks = asks or is_question
        for cue, place in cues:
            target = addressee if place is None else people[place]
            found[cue.name, target] = Found(cue, target)
    if by_cues_alone:
        return Reading(tuple(found.values()), asks)
    return Reading(_with_stance(tuple(found.values()), marked, people, addressee, asks), asks)


def _with_stance(
    found: tuple[Found, ...], marked: str, people: list[str], addressee: str, asks: bool
) -> tuple[Found, ...]:
    """The whole line has the last word: it adds what the cues missed, and overrules wrong ones."""
    if not marked:
        return found
    named = _MARK.search(marked) if not _SECOND_PERSON.search(marked) else None
    text = _VOCATIVE_MARK.sub("", marked)
    if named:  # It is read as if it were said to the one whom it is about.
        text = text.replace(named[0], "你" if _HAS_CHINESE.search(text) else "you")
    leaning = stance(text)
    if abs(leaning) >= SURE_ENOUGH_TO_OVERRULE:
        found = tuple(each for each in found if each.cue.warmth * leaning >= 0)
    if abs(leaning) <= (SURE_ENOUGH_IN_A_QUESTION if asks else 0) or any(
        each.cue.warmth for each in found
    ):
        return found
    target = people[ord(named[0]) & 0xFF] if named else addressee
    return (*found, Found(_table()[0]["warm_words" if leaning > 0 else "hard_words"], target))


@lru_cache(maxsize=2048)
def _cues_in(sentence: str) -> tuple[list[tuple[Cue, int | None]], bool]:
    """Each cue, with the place in the roster of anyone that it names; and whether this asks."""
    cues, patterns = _table()
    is_question = _QUESTION.search(sentence[-8:]) is not None
    found = []
    for language in ("en", "zh") if _HAS_CHINESE.search(sentence) else ("en",):
        for match in _finder(language).finditer(sentence):
            cue = cues[patterns[language][(match.lastindex or 1) - 1][0]]
            if is_question and not cue.in_questions:
                continue
            before = sentence[max(0, match.start() - 24) : match.start()]
            if _NEGATION.search(before) or _NEGATION_INSIDE.search(match[0], 3, len(match[0]) - 6):
                if not cue.negated:
                    continue
                cue = cues[cue.negated]
            if cue.warmth > 0 and _CONCEDED.match(sentence, match.end()):
                continue  # "I trust him a bit, but…"
            named = _MARK.search(match[0])
            found.append((cue, ord(named[0]) & 0xFF if named else None))
    return found, is_question


def _with_marks(text: str, roster: Roster) -> tuple[str, list[str]]:
    folded, people = _FOREIGN_MARKS.sub(" ", fold(text)), list(roster.names)
    pieces, position = [], 0
    for hit in roster.scan(text):
        # In "@Bob is a liar", Bob is both addressed and the sentence's subject.
        mark = _FIRST_MARK + people.index(hit.who)
        is_subject = not hit.addressed or folded.startswith((" is ", "'s ", "是"), hit.end)
        pieces += [folded[position : hit.start], chr(mark if is_subject else mark + 0x100)]
        position = hit.end
    return simplified("".join([*pieces, folded[position:]])), people
