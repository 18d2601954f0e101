"""Everything that a card, a setting or a lore entry lets one character say."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from nbot.cast.characters import Character
from nbot.language.names import USER
from nbot.language.text import detect_language, sentences
from nbot.prompt.stage import Stage
from nbot.responders.stub.phrasebook import phrasebook
from nbot.responders.stub.retelling import (
    Person,
    as_a_sentence,
    has_a_verb,
    names_in,
    pronoun_in,
    retold,
)
from nbot.responders.stub.understanding import kinds_in, patterns, plain, terms_of

LONGEST_READ, LONGEST_SAID, MOST_VALUES = 8000, 260, 4
_ACTION = re.compile(r"\*[^*\n]*(?:\*|$)")
_QUOTED = re.compile(r'["“「]([^"”」]+)["”」]')
_FIELD = re.compile(r"(?:[\w ,]+['’]s )?([\w ]{2,30}?)\s*[=:：(]\s*(.+)")
_PLACE = re.compile(r"\b(?:in|at|inside|aboard) (?:the|an?|my|your) [^,.;]+")
_YES_OR_NO = re.compile(r"^(?:Yes|No|Yeah|Nope|Indeed|Of course), (\w)")
_QUOTES = '"“”「」 \n'


class Claim(NamedTuple):
    """One thing to say, in the speaker's own words."""

    text: str
    tells: frozenset[str]
    """The kinds of question that it answers, and `own` if it is about the speaker."""
    terms: frozenset[str]
    people: frozenset[str]
    cue: frozenset[str] = frozenset()
    """The terms of the question that the author had it answer."""


class Teller:
    """Reads an author's texts from where one character stands."""

    def __init__(self, stage: Stage, speaker: str) -> None:
        self._stage, self._me = stage, stage.cast[speaker]
        self._persons: dict[str, Person] = {speaker: "I", USER: "you"}
        self._pronoun = pronoun_in(self._me.description[:LONGEST_READ])

    def claim(self, text: str, *tells: str, cue: str = "") -> Claim:
        found = kinds_in("tells", plain(text))
        if not re.search(r"\b(?:I|[Mm]y)\b|我", text) and "own" not in tells:
            found = [kind for kind in found if kind == "secret"]
        people = frozenset(self._stage.everyone.named(text))
        return Claim(text, frozenset([*tells, *found]), terms_of(text), people, terms_of(cue))

    def retell(self, text: str, to: str = USER, *, capital: bool = True) -> str:
        """A text about anyone, in which only a name can mean the speaker."""
        persons: dict[str, Person] = {to: "you", self._me.id: "I"}
        joint = "" if detect_language(text) == "zh" else " "
        told = joint.join(retold(each, persons, self._stage.everyone) for each in sentences(text))
        return told if capital or not text[:1].islower() else told[:1].lower() + told[1:]

    def own_card(self) -> Iterator[Claim]:
        me = self._me
        for number, text in enumerate(self._prose(me.description)):
            yield from self._about_me(text, *(("identity", "work") if not number else ()))
        for number, text in enumerate(self._prose(me.personality)):
            yield from self._about_me(text, *(("nature",) if not number else ()))
        yield from self.dialogue_in(f"{me.description}\n{me.examples}")
        yield from (self.claim(line.strip(_QUOTES), "own", "line") for line in me.lines)
        for text in _spoken(me.greeting[:LONGEST_READ]):
            is_past = re.search(r"\bI(?:'ve)? (?:found|\w+ed) your?\b", text)
            if not re.search("[?？]", text) and (is_past or _is_speech(me.greeting)):
                yield self.claim(text, "own", *(["happened"] if is_past else []))
        if origin := re.search(r" of ([A-Z].+)", me.name):
            yield from self._worded("home", origin[1])
        scenario = retold(me.scenario[:600], self._persons, self._stage.everyone, self._pronoun)
        if place := _PLACE.search(scenario):
            yield from self._worded("place", place[0])

    def setting(self) -> Iterator[Claim]:
        for number, text in enumerate(sentences(self._stage.setting[:LONGEST_READ])):
            is_whole = has_a_verb(text) or (number and detect_language(text) == "zh")
            if self._stage.setting == self._me.scenario:
                continue
            if is_whole or (detect_language(text) == "zh" and len(text) > 16):
                yield self.claim(self.retell(text), *(["happened"] if number < 2 else []))
            elif not number:
                yield from self._worded(
                    "setting", text[:1].lower() + text[1:].rstrip(".。"), "place"
                )

    def card_of(self, other: Character) -> Iterator[Claim]:
        for number, text in enumerate(self._prose(other.description)[:6]):
            if _FIELD.match(text) or other.id not in self._stage.cast:
                continue
            if not number and not self._names(text, other):
                text = as_a_sentence(text, other.short_name)
            text = re.sub(r"^(?:He|She)\b|^[她他](?!们)", other.short_name, text)
            if self._names(text, other):
                claim = self.claim(self.retell(text))
                kept = claim.tells & {"secret"}
                yield claim._replace(tells=kept | {f"other:{other.id}"} if not number else kept)

    def lore(self, content: str) -> list[Claim]:
        told, subject = [], ""
        for written in self._prose(content):
            # "Mara rose. She left." are said apart, and perhaps by Mara.
            text = re.sub(r"^(?:He|She)\b", subject, written) if subject else written
            opening = [hit for hit in names_in(text, self._stage.everyone) if not hit.start]
            subject = text[: opening[0].end].replace("\\", "") if opening else ""
            told.append(self.claim(self.retell(text)))
        return [*(each for each in told if not _FIELD.match(each.text)), *self.dialogue_in(content)]

    def dialogue_in(self, text: str) -> Iterator[Claim]:
        cue = ""
        for line in text[:LONGEST_READ].splitlines():
            who, said = self._speaker_of(line)
            if who == self._me.id:
                for number, each in enumerate(_spoken(said)):
                    yield self.claim(each, "own", "example", cue=cue if number < 3 else "")
            cue = said if who and who != self._me.id else cue

    def _speaker_of(self, line: str) -> tuple[str, str]:
        name, colon, said = line.replace("：", ":", 1).partition(":")
        who = self._stage.everyone.find(name) if colon and len(name) < 100 else None
        return who or "", said.strip()

    def _prose(self, text: str) -> list[str]:
        """Its sentences and fields, without any sample dialogue."""
        found: list[str] = []
        for line in text[:LONGEST_READ].splitlines():
            line = line.strip("[]{}-• \t")
            if self._speaker_of(line)[0] or line.startswith("<"):
                continue
            line = re.sub(r"^[\w ]+['’]s Persona: ", "", line)
            found += re.split(r"\s*;\s*", line) if _FIELD.match(line) else sentences(line)
        return [each for each in found if each]

    def _about_me(self, text: str, *tells: str) -> Iterator[Claim]:
        me, people = self._me, self._stage.everyone
        if field := _FIELD.match(text):
            label = re.sub(r"^.* (?=\w+ is$)| is$", "", field[1].lower())
            kinds = [name for name, each in patterns("fields").items() if each.fullmatch(label)]
            values = [
                each.strip(_QUOTES + ".()") for each in re.split(r"[,+，、](?![^(]*\))", field[2])
            ]
            if kinds:
                yield from self._worded(kinds[0], self._listing(values[:MOST_VALUES]))
            if people.find(field[1]) != me.id:
                return
            text = field[2]
        is_fragment = tells or detect_language(text) != "zh"
        if is_fragment and not self._names(text, me):
            text = as_a_sentence(text, me.name)
        text = retold(text, self._persons, people, self._pronoun)
        text = re.sub("^我，", "我", text)
        yield self.claim(text if text[-1] in ".!?。！？" else f"{text}.", "own", *tells)

    def _names(self, text: str, member: Character) -> bool:
        return any(hit.who == member.id for hit in names_in(text, self._stage.everyone))

    def _listing(self, values: list[str]) -> str:
        *most, last = (re.sub(r"\(.*", "", each) for each in values)
        if self._stage.language == "zh":
            return "、".join([*most, last])
        return f"{', '.join(most)} and {last}" if most else last

    def _worded(self, kind: str, value: str, tells: str = "") -> Iterator[Claim]:
        if kind == "place" and not _PLACE.match(value) and value.isascii():
            value = f"in the {value}"
        frame = phrasebook(self._stage.language)[f"field.{kind}"][0].text
        yield self.claim(self.retell(frame.format(value=value)), "own", tells or kind)


def _is_speech(text: str) -> bool:
    return bool(_QUOTED.search(text) or re.search(r"\bI\b|我", text))


def _spoken(said: str) -> list[str]:
    """Its spoken sentences that say enough to stand alone."""
    said = _ACTION.sub(" ", said)
    found = []
    for part in _QUOTED.findall(said) or [said]:
        for sentence in sentences(re.sub(r",\s*$", ".", part)):
            # It answered another question than the one that it may now be used for.
            sentence = _YES_OR_NO.sub(lambda found: found[1].upper(), sentence.strip(_QUOTES))
            is_chinese = detect_language(sentence) == "zh"
            is_long = len(sentence) >= 4 if is_chinese else sentence.count(" ") >= 4
            if is_long and sentence[-1] in ".!。！" and not sentence[0].islower():
                found.append(sentence)
    return found


def can_be_said(claim: Claim) -> bool:
    is_authors_secret = "secret" in claim.tells and "line" not in claim.tells
    is_whole = len(claim.text) <= LONGEST_SAID and not re.search(r"[{}\[\]<>=]", claim.text)
    return is_whole and not is_authors_secret


@lru_cache(maxsize=256)
def teller_of(stage: Stage, speaker: str) -> Teller:
    return Teller(stage, speaker)


@lru_cache(maxsize=256)
def own_claims(stage: Stage, speaker: str) -> tuple[Claim, ...]:
    teller = teller_of(stage, speaker)
    claims = {claim.text: claim for claim in reversed([*teller.own_card(), *teller.setting()])}
    return tuple(claim for claim in reversed(claims.values()) if can_be_said(claim))


@lru_cache(maxsize=1024)
def claims_about(stage: Stage, speaker: str, other: str) -> tuple[Claim, ...]:
    claims = teller_of(stage, speaker).card_of(stage.cast[other])
    return tuple(claim for claim in claims if can_be_said(claim))
