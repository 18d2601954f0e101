"""What one speaker knows at one turn, and finding the part of it that bears on a line."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from nbot.drama.wording import found_in
from nbot.language.names import USER
from nbot.language.text import sentences, speech_in
from nbot.prompt.request import ReplyRequest
from nbot.responders.stub.claims import Claim, can_be_said, claims_about, own_claims, teller_of
from nbot.responders.stub.hearing import Heard
from nbot.responders.stub.topics import subjects_of
from nbot.responders.stub.understanding import terms_of

SURE, NEAR = 0.5, 0.3
"""The share of a question that a claim must cover to answer it, and to be worth offering."""
UNKNOWN_WORD, UNKNOWN_PAIR, A_NAME = 0.8, 0.3, 0.6
"""What each counts for in a question. Most pairs of Chinese characters are no word at all."""
OTHERS_READ, LINES_READ = 8, 40
_ONLY_WHEN_MEANT = {"identity", "nature", "home", "age"}
"""One word in common does not make such a claim an answer."""
_I = re.compile(r"\b(?:I|[Mm][ey])\b|我")
_SUITS = {
    "amount": re.compile(
        r"\d|\b(?:two|three|four|five|six|seven|eight|nine|ten|eleven|\w+teen|\w+ty|hundred)\b"
        r"|[一两二三四五六七八九十百][十百个把两年天岁班]",
        re.IGNORECASE,
    ),
    "when": re.compile(
        r"\b(?:ago|last|dusk|dawn|noon|\w*night|\w*day|tomorrow|morning|afternoon|evening|since|\d+"
        r"|(?:hour|week|month|year)s?|spring|summer|autumn|winter|o'clock"
        r"|(?:at|by|until) (?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve)"
        r"|January|February|March|April|May|June|July|August|\w+[em]ber|October)\b"
        r"|[晚早夜天年月点]"
    ),
    "why": re.compile(r"\b(?:because|since|so that|for)\b|因为|为了"),
    "where": re.compile(r"\b(?:in|at|on|under|by) (?:the|my)\b|在"),
}


class Match(NamedTuple):
    cover: float
    claim: Claim


class Knowledge:
    def __init__(self, request: ReplyRequest) -> None:
        self._request = request
        self.teller = teller_of(request.stage, request.speaker)

    def may_say(self, text: str) -> bool:
        return not found_in(text, self._request.context.unsayable)

    def own(self, kind: str) -> list[Claim]:
        claims = own_claims(self._request.stage, self._request.speaker)
        return [claim for claim in claims if kind in claim.tells]

    def about(self, other: str) -> Sequence[Claim]:
        stage = self._request.stage
        return claims_about(stage, self._request.speaker, other) if other in stage.cast else ()

    @cached_property
    def facts(self) -> list[Claim]:
        return [self.teller.claim(self.teller.retell(each)) for each in self._request.context.facts]

    def lore_for(self, text: str) -> list[Claim]:
        """What the entries say whose keys the line has, the one with the longest key first."""
        keyed = [
            (max(map(len, found)), number)
            for number, entry in enumerate(self._request.context.lore)
            if (found := found_in(text, [key for key in entry.keys if key.strip()]))
        ]
        entries = (self._request.context.lore[number] for _, number in sorted(keyed, reverse=True))
        return [claim for entry in entries for claim in self._claims_in(entry.content)]

    def _claims_in(self, content: str) -> list[Claim]:
        claims = self.teller.lore(content)
        is_secret = any(
            "secret" in claim.tells and "example" not in claim.tells for claim in claims
        )
        return [] if is_secret else list(filter(can_be_said, claims))

    def matches(self, heard: Heard) -> list[Match]:
        """The claims that cover most of what was asked, the best first."""
        claims = list(self._everything(heard))
        counts = Counter(
            term for claim in claims for term in heard.terms & (claim.terms | claim.cue)
        )
        weights = {
            term: 1 / math.sqrt(math.sqrt(counts[term]))
            if counts[term]
            else UNKNOWN_WORD
            if term.isascii()
            else UNKNOWN_PAIR
            for term in heard.terms
        }
        whole = sum(weights.values()) + A_NAME * len(heard.people)
        found = []
        for claim in claims if whole else ():
            terms = claim.terms | claim.cue
            shared = [term for term in weights if term in terms or _has(claim, term)]
            named = claim.people.intersection(heard.people)
            if not shared and (weights or not named):
                continue
            cover = (sum(map(weights.__getitem__, shared)) + A_NAME * len(named)) / whole
            # One word in common is chance, unless it is all that was asked.
            is_chance = len(shared) + len(named) < min(2, len(weights))
            is_chance &= 2 * len(claim.cue & heard.terms) < max(1, len(claim.cue))
            if claim.tells & _ONLY_WHEN_MEANT - {heard.asks} and (is_chance or not shared[1:]):
                continue
            found.append(
                Match(min(cover, NEAR) if is_chance else cover * _suiting(claim, heard), claim)
            )
        return sorted((each for each in found if each.cover >= NEAR), key=lambda each: -each.cover)

    def near(self, heard: Heard, *, closely: bool = False) -> list[Claim]:
        """What is on the subject, though it is no answer. Unless `closely`, one word will do."""
        subjects = heard.terms & subjects_of(self._request.stage).terms
        is_all_it_asks = heard.terms <= subjects
        close = [
            claim
            for _, claim in self.matches(heard)
            if len(claim.terms & heard.terms) > 1 or _shares_a_name(claim, heard)
        ]
        loose = (claim for claim in self.own("line") if claim.terms & subjects)
        return close if closely and not is_all_it_asks else [*close, *loose]

    def _everything(self, heard: Heard) -> Iterator[Claim]:
        request = self._request
        yield from self.facts
        yield from own_claims(request.stage, request.speaker)
        for entry in request.context.lore:
            yield from self._claims_in(entry.content)
        for other in dict.fromkeys([*heard.people, *request.present[:OTHERS_READ]]):
            yield from self.about(other) if other != request.speaker else ()

    def witnessed(self, heard: Heard) -> list[tuple[str, str]]:
        """Who said what on the subject, of the lines that may be repeated to these listeners."""
        request, asking = self._request, self._request.answering
        lines = [
            *request.history[: -LINES_READ - 1 : -1],
            *(r.line for r in request.context.recall.lines),
        ]
        said = [
            (line.speaker, sentence.strip('"「」 '))
            for line in lines
            if line.role != "narrator" and not line.is_stock and line.speaker != request.speaker
            if not line.private or (request.private and line.speaker == USER)
            if not asking or line.number != asking.number
            for sentence in sentences(speech_in(line.text))
            if not re.search("[?？]", sentence) and len(sentence) < 200
        ]
        said += [
            ("", memory.text)
            for memory in request.context.memories
            if not memory.source
            and (request.private or set(request.present) <= set(memory.witnesses))
        ]
        if heard.asks == "said" and not heard.terms - {"ask"}:
            return [each for each in said if each[0] == USER][:1]
        topics = heard.terms - terms_of("remember recall told 记得")
        needed = max(1, len(topics) * (SURE if all(map(str.isascii, topics)) else NEAR))
        scored = [(len(topics & terms_of(text)), who, text) for who, text in said]
        scored.sort(key=lambda each: -each[0])
        return [(who, text) for shared, who, text in scored if shared >= needed]


def _has(claim: Claim, term: str) -> bool:
    """One Chinese character may be a word, and part of a longer one in the claim."""
    return len(term) == 1 and not term.isascii() and term in claim.text


def _shares_a_name(claim: Claim, heard: Heard) -> bool:
    """Such as "Beagle", which is capitalised in the middle of a sentence."""
    return any(terms_of(name) & heard.terms for name in re.findall(r"(?<=\w )[A-Z]\w+", claim.text))


def _suiting(claim: Claim, heard: Heard) -> float:
    factor = 1.0
    for form, sign in _SUITS.items():
        if form in heard.forms:
            factor *= (
                1.25 if sign.search(claim.text) else 0.45 if form in ("amount", "when") else 0.9
            )
    if "who" in heard.forms and not claim.people and not re.search(r"\w [A-Z]", claim.text):
        factor *= 0.6 if "own" in claim.tells and "you" not in heard.forms else 0.45
    if "you" in heard.forms and "own" in claim.tells:
        factor *= 1.1
    elif "you" in heard.forms and claim.people and not heard.people and not _I.search(claim.text):
        factor *= 0.5  # It is about someone else.
    if heard.asks in claim.tells:
        factor *= 1.3
    if heard.people and not claim.people.intersection(heard.people):
        factor *= 0.6
    if claim.cue:
        factor *= 1 + 0.3 * len(claim.cue & heard.terms) / len(claim.cue)
    return factor
