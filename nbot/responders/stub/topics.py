"""What a line is about, as a phrase that another sentence can hold."""

import re
from collections import Counter
from functools import cache, lru_cache
from typing import NamedTuple

from nbot.language.names import USER
from nbot.language.phrases import Language
from nbot.language.text import UNSPACED, fold, key_terms
from nbot.prompt.stage import Stage
from nbot.responders.stub.phrasebook import phrasebook
from nbot.story.nodes import Message

_WORD = r"[A-Za-z][\w'’-]*"
_NOUN_PHRASE = re.compile(
    rf"\b(the|an?|my|your|our|his|her|their|some|about|like|love|want|need|of|for) "
    rf"(?=({_WORD})(?: ({_WORD}))?(?: ({_WORD}))?([.?!,]?))",
    re.IGNORECASE,
)
_PROPER_NOUN = re.compile(r"(?<=[a-z] )[A-Z][a-z]{2,}")
_DETERMINERS = {
    "my": "your ",
    "your": "my ",
    "our": "our ",
    "his": "his ",
    "her": "her ",
    "their": "their ",
}
_DETERMINERS |= dict.fromkeys(("the", "a", "an", "some"), "the ")
_ADJECTIVE_ENDINGS = ("ous", "ful", "less", "ive", "ic", "ed", "'s", "’s", "est")
_ACTION = re.compile(r"\*[^*\n]*\*")
_CHINESE_RUN = re.compile(f"[{UNSPACED}]+")
_LONGEST_READ = 600


class _Lexicon(NamedTuple):
    grammar: frozenset[str]
    verbs: frozenset[str]
    adjectives: frozenset[str]
    vague: frozenset[str]


@cache
def _words(language: Language, kind: str) -> list[str]:
    return [word for line in phrasebook(language)[f"words.{kind}"] for word in line.text.split()]


@cache
def _lexicon() -> _Lexicon:
    return _Lexicon(*(frozenset(_words("en", kind)) for kind in _Lexicon._fields))


@cache
def _chinese_grammar() -> re.Pattern[str]:
    return re.compile("|".join(sorted(_words("zh", "grammar"), key=len, reverse=True)))


class Subjects:
    """What one scene talks about."""

    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        node = stage.plot_node
        plot = f"{node.title}. {node.summary}" if node else ""
        cards = stage.cast.values()
        about = "\n".join([stage.setting, plot, *(m.scenario[:_LONGEST_READ] for m in cards)])
        spoken = "\n".join(line for member in cards for line in member.lines)
        if stage.language == "zh":
            self.standing = self._recurring(f"{about}\n{spoken}")
        else:
            counts = Counter(t for t in self._english(f"{about}\n{spoken}") if t.startswith("the "))
            recurring = [topic for topic, count in counts.items() if count > 1]
            self.standing = recurring if len(recurring) > 2 else list(counts)
        self.pressing = [topic for topic in self.standing if topic in plot.lower()]
        self._of = lru_cache(maxsize=64)(self._topic)

    def of(self, message: Message) -> str:
        # The stub's own sentences are full of nouns that are about nothing.
        return self._of(message.text, message.speaker == USER or message.why is None)

    def _topic(self, text: str, by_hand: bool) -> str:
        text = text[:_LONGEST_READ]
        folded = fold(text)
        known = max(
            (topic for topic in self.standing if topic in folded), key=folded.rfind, default=""
        )
        if not by_hand:
            return known
        speech = _ACTION.sub(" ", text).strip() or text
        if self._stage.language == "zh":
            chunks = [chunk for chunk in self._chinese(speech) if 2 <= len(chunk) <= 6]
            return known or max(reversed(chunks), key=lambda chunk: min(len(chunk), 4), default="")
        return next(iter(self._english(speech)), "")

    def _english(self, text: str) -> list[str]:
        roster = self._stage.everyone
        phrases = [_noun_phrase(*found) for found in _NOUN_PHRASE.findall(text)]
        phrases += [
            name for name in _PROPER_NOUN.findall(text) if name.lower() not in _lexicon().grammar
        ]
        return [phrase for phrase in phrases if phrase and not roster.find(phrase.split()[-1])]

    def _chinese(self, text: str) -> list[str]:
        text = fold(text)
        for label in self._stage.everyone.labels:
            text = text.replace(label, " ")
        return _CHINESE_RUN.findall(_chinese_grammar().sub(" ", text))

    def _recurring(self, text: str) -> list[str]:
        """Chinese has no articles to mark a noun, but a scene's nouns come up again and again."""
        counts = Counter(
            chunk[start : start + size]
            for chunk in self._chinese(text)
            for size in (3, 2)
            for start in range(len(chunk) - size + 1)
        )
        often = [word for word, count in counts.items() if count > 2]
        return [w for w in often if not any(w in o != w and counts[o] == counts[w] for o in often)]


@lru_cache(maxsize=4)
def subjects_of(stage: Stage) -> Subjects:
    return Subjects(stage)


def telling_terms(text: str) -> set[str]:
    """The words that could show two lines to be about the same thing."""
    return set(key_terms(text)) - _lexicon().adjectives


def _noun_phrase(lead: str, first: str, second: str, third: str, stop: str) -> str:
    lexicon = _lexicon()
    # A word in -s that ends an object is a plural ("has the access codes?"), and not a verb.
    ends_object = bool(stop) and not third and lead.islower() and second[:-1] not in lexicon.verbs
    verb_endings = ("ed", "ing", "ly") if ends_object else ("ed", "ing", "ly", "s")
    determiner = _DETERMINERS.get(lead.lower(), "")
    taken: list[str] = []
    for word in (first, second, third):
        lower = word.lower()
        if not word or lower in lexicon.grammar or (lower in lexicon.verbs and not determiner):
            break
        # After a noun, only another plain noun continues the phrase: "the ferry rope".
        is_plain = lower not in lexicon.verbs and not lower.endswith(verb_endings)
        if taken and not _is_adjective(taken[-1]) and (len(taken) > 1 or not is_plain):
            break
        taken.append(word)
    while taken and _is_adjective(taken[-1]):
        taken.pop()
    if not taken or taken[-1].lower() in lexicon.vague:
        return ""
    return determiner + " ".join(taken)


def _is_adjective(word: str) -> bool:
    word = word.lower()
    return word in _lexicon().adjectives or (len(word) > 6 and word.endswith(_ADJECTIVE_ENDINGS))
