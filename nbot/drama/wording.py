"""Whether a line raises a fact or a want, and whether it tells a fact."""

import re
from collections.abc import Iterable
from functools import lru_cache

from nbot.language.names import Roster
from nbot.language.text import (
    fold,
    is_unspaced,
    key_terms,
    places_of,
    sentences,
    simplified,
    speech_in,
    stem,
)
from nbot.story.scene import Fact, Want

SHARE_THAT_TELLS = 0.6
SHARE_THAT_ASKS = 0.5
_REFUSAL = re.compile(
    r"\b(?:never|refuse|i (?:won't|will not|can't|cannot|shan't)|not for sale)\b|^\W*no\b"
    r"|休想|不行|绝不|不答应|没门"
)
_DENIAL = re.compile(
    r"(?:\b(?:never|not|nobod|no one|(?:^|idea |not know )who) (?:(?:ever|even|an?|the) )?"
    r"|(?:没有?|不是|不曾|未曾|谁)[我他她]?)$"
)
"""As stems, right before the words that it denies or only asks about."""
_PERCEIVING = frozenset(
    ["see", "saw", "hear", "notice", "watch", "look", "listen", "看见", "看到", "听见", "听到"]
)
"""In an action, as in "*waits to see who speaks*", these ask nothing."""
_CONTRACTED = {"n't": " not", "'re": " are", "'m": " am", "'d ": " did ", "'ve": " have"}


@lru_cache(maxsize=1024)
def _stems(text: str) -> str:
    text = simplified(fold(text))
    for short, long in _CONTRACTED.items():
        text = text.replace(short, long)
    return " ".join(map(stem, re.findall(r"\w+", text)))


def _places_of(phrase: str, text: str) -> list[int]:
    return list(places_of(_stems(phrase) or phrase, _stems(text) or text))


def found_in(text: str, phrases: Iterable[str]) -> list[str]:
    """Those that it has as whole words, in any of their forms."""
    stems = _stems(text) or text
    likely = (phrase for phrase in phrases if (_stems(phrase) or phrase) in stems)
    return [phrase for phrase in likely if _places_of(phrase, text)]


def _denies(sentence: str, phrases: Iterable[str], authored: str) -> bool:
    """The fact may itself be a denial, as in "Tom was not at his post"."""

    def is_denied(phrase: str, text: str) -> bool:
        return any(_DENIAL.search(_stems(text), 0, place) for place in _places_of(phrase, text))

    return any(is_denied(each, sentence) and not is_denied(each, authored) for each in phrases)


@lru_cache(maxsize=1024)
def telling_words(text: str, people: Roster) -> frozenset[str]:
    text = fold(text)
    for hit in reversed(people.scan(text.title())):
        text = f"{text[: hit.start]} {text[hit.end :]}"
    return frozenset(map(stem, key_terms(text)))


def _share(of: str, text: str, people: Roster) -> float:
    wanted = telling_words(of, people)
    return len(wanted & telling_words(text, people)) / len(wanted) if wanted else 0.0


def raising(text: str, fact: Fact, people: Roster) -> float:
    """How plainly the line raises the subject, or 0. A guess at a sign does so most."""
    if any(_stems(ask) in _stems(text) for ask in fact.asks):
        return 10.0
    strength = 3.0 * len(found_in(text, fact.signs))
    if fact.about:
        said = found_in(speech_in(text), fact.about)
        found = [p for p in found_in(text, fact.about) if p in said or p not in _PERCEIVING]
        return strength + sum(len(p) / 2 if is_unspaced(p) else len(p.split()) for p in found)
    return strength + len(telling_words(fact.text, people) & telling_words(text, people)) / 2


def tells(text: str, fact: Fact, who: str, people: Roster, echoed: str = "") -> bool:
    """Whether a knower's line gives it away. A denial does not, nor repeating `echoed`."""
    own = fact.says.get(who, fact.text)
    if _stems(own) in _stems(text) or _stems(fact.text) in _stems(text):
        return True
    authored = f"{own} {fact.text}"
    if fact.signs:
        return any(
            found_in(sentence, [sign]) and not _denies(sentence, [sign], authored)
            for sign in set(found_in(text, fact.signs)) - set(found_in(echoed, fact.signs))
            for sentence in sentences(text)
        )
    if who in fact.cover and _stems(fact.cover[who]) in _stems(text):
        return False
    stated = " ".join(
        sentence
        for sentence in sentences(text)
        if not re.search(r"[?？]\W*$", sentence)
        and not _denies(sentence, telling_words(authored, people), authored)
    )
    if echoed and _share(fact.text, echoed, people) >= SHARE_THAT_TELLS:
        return False
    return max(_share(each, stated, people) for each in (own, fact.text)) >= SHARE_THAT_TELLS


def asks_for(text: str, want: Want, people: Roster) -> bool:
    return any(_share(each, text, people) >= SHARE_THAT_ASKS for each in (*want.asks, want.text))


def refuses(text: str) -> bool:
    return _REFUSAL.search(fold(text)) is not None
