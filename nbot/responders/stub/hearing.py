"""What a line asks or says, as far as the stub can tell."""

import re
from typing import NamedTuple

from nbot.language.names import USER, Roster
from nbot.language.text import fold, sentences
from nbot.responders.stub.understanding import chinese_chunks, kinds_in, listed, plain, terms_of

LONGEST_READ = 600
_ACTION = re.compile(r"\*[^*\n]*\*")
_PUNCTUATION = re.compile(r"[^\w§¤' ]+")
_LAST_PHRASE = re.compile(r"\b(?:the|an?) (?:([a-z]+) )?([a-z]{3,})(?=[.?!]*$)")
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
        return "" if may_be_a_verb else found[0]


def hear(text: str, hearer: str, people: Roster) -> list[Heard]:
    """What is said aloud, sentence by sentence. A line of nothing but actions is read as it is."""
    text = text[-LONGEST_READ:]
    return [_heard(each, hearer, people) for each in sentences(speech_in(text) or text)]


def speech_in(text: str) -> str:
    return _ACTION.sub(" ", text).strip()


def _heard(sentence: str, hearer: str, people: Roster) -> Heard:
    marked = fold(sentence)
    spoken_of: list[str] = []
    for hit in reversed(people.scan(sentence)):
        is_called = hit.addressed or (hit.who == hearer and not marked.startswith("'s", hit.end))
        mark = "" if is_called else "your" if hit.who == hearer else "¤" if hit.who == USER else "§"
        marked = marked[: hit.start] + mark + marked[hit.end :]
        if mark == "§":
            spoken_of.insert(0, hit.who)
    bare = " ".join(_PUNCTUATION.sub(" ", plain(marked)).split())
    forms = {*kinds_in("forms", bare), *(["question"] if "?" in marked else [])}
    asks = next(iter(kinds_in("asks", bare)), "")
    if "question" not in forms and asks not in ("wellbeing", "offer", "happened"):
        asks = ""
    return Heard(sentence, asks, frozenset(forms), terms_of(bare), tuple(spoken_of))
