"""What a line asks or says, as far as the stub can tell."""

import re
from typing import NamedTuple

from nbot.language.names import USER, Roster
from nbot.language.text import fold, is_unspaced, sentences, speech_in
from nbot.responders.stub.understanding import chinese_chunks, kinds_in, listed, plain, terms_of

LONGEST_READ = 600
_PUNCTUATION = re.compile(r"[^\w§¤' ]+")
_LAST_PHRASE = re.compile(r"\b(?:the|an?) (?:([a-z]+) )?([a-z]{3,})(?=[.?!]*$)")
_SECOND_QUESTION = re.compile(r",? and (?=(?:who|what|where|why|how) (?!\w+ (?:do|are) here))")
_WHO_DID = re.compile(r"[Ww]ho ((?:\w+ed|found|took|saw|sent|made|told|left|paid|owns|knows) .+)")
_YES_OR_NO = re.compile(
    r"(is|was|are|were|has|have|will|can|did|does) (it|there|they|any(?:one|body)(?: else| here)?)"
    r" (?!(?:on|in|at|of|from|with|among|who|else|here)\b)(.+)",
    re.IGNORECASE,
)
_LAST_CHINESE_PHRASE = re.compile(r"(?:看见|看到|见过|听说过|知道|关于)了?(\w{2,4}?)[吗么]?\W*$")


class Heard(NamedTuple):
    """One sentence."""

    text: str
    asks: str
    """A kind under `asks` in understanding.toml, if it is one."""
    forms: frozenset[str]
    terms: frozenset[str]
    people: tuple[str, ...]
    """Those whom it speaks of, and not to."""

    @property
    def is_question(self) -> bool:
        return "question" in self.forms

    @property
    def echo(self) -> str:
        """The thing that it ends on, if that can surely be said back, as in "A walrus?"."""
        if found := _LAST_CHINESE_PHRASE.search(self.text):
            return found[1] if chinese_chunks(found[1]) == [found[1]] else ""
        found = _LAST_PHRASE.search(fold(self.text).strip('" '))
        if not found or {found[1], found[2]} & (listed("grammar") | listed("unfit")):
            return ""
        may_be_a_verb = found[1] and not re.search(
            r"\b(?:has|have|about|saw|of) " + found[0], found.string
        )
        as_typed = re.search(re.escape(found[0]), self.text, re.IGNORECASE)
        return "" if may_be_a_verb or not as_typed else as_typed[0]

    @property
    def as_a_clause(self) -> str:
        """The question as it would follow "I don't know", if it has one of a few plain shapes."""
        words = re.sub(r"^.*[,:] |[?.!\"\s]+$", "", self.text)
        if re.search(
            r"\b(?:I|me|my|you|your|u|ur|we|us|or)\b|[^\w '-]|.{70}", words, re.IGNORECASE
        ):
            return ""
        if found := _WHO_DID.fullmatch(words):
            return f"who {found[1]}"
        found = _YES_OR_NO.fullmatch(words)
        if not found:
            return ""
        verb, subject = found[1].lower(), found[2].lower()
        return f"whether {subject} {verb}" + ("" if verb.startswith("d") else f" {found[3]}")


def hear(text: str, hearer: str, people: Roster) -> list[Heard]:
    """What is said aloud, sentence by sentence. A line of nothing but actions is read as it is."""
    text = text[-LONGEST_READ:]
    return [_heard(each, hearer, people) for each in _clauses(speech_in(text) or text)]


def _clauses(text: str) -> list[str]:
    """Two questions in one sentence are heard apart."""
    return [clause for each in sentences(text) for clause in _SECOND_QUESTION.split(each)]


def _heard(sentence: str, hearer: str, people: Roster) -> Heard:
    marked = fold(sentence)
    is_chinese = is_unspaced(sentence)
    your = "你" if is_chinese else "your"
    spoken_of: list[str] = []
    for hit in reversed(people.scan(sentence)):
        is_spoken_of = is_chinese or marked.startswith("'s", hit.end)
        is_called = hit.addressed or (hit.who == hearer and not is_spoken_of)
        mark = "" if is_called else your if hit.who == hearer else "¤" if hit.who == USER else "§"
        marked = marked[: hit.start] + mark + marked[hit.end :]
        if mark == "§":
            spoken_of.insert(0, hit.who)
    bare = re.sub(r"\b(?:the|your) §", "§", " ".join(_PUNCTUATION.sub(" ", plain(marked)).split()))
    forms = {*kinds_in("forms", bare), *(["question"] if "?" in marked else [])}
    asks = next(iter(kinds_in("asks", bare)), "")
    if "question" not in forms and asks not in ("wellbeing", "offer", "happened"):
        asks = ""
    return Heard(sentence, asks, frozenset(forms), terms_of(bare), tuple(spoken_of))
