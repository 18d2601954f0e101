"""How one character talks, read from their card."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from nbot.cast.characters import Character
from nbot.language.phrases import Language
from nbot.language.text import detect_language, fold
from nbot.responders.stub.phrasebook import Pool, Saying, phrasebook

TRAITS = ("blunt", "formal", "playful", "shy", "scholarly", "gentle", "sly")
_ACTION = re.compile(r"\*([^*\n]+)\*")


class Manner(NamedTuple):
    traits: tuple[str, ...]
    gestures: Pool

    @property
    def formal(self) -> bool:
        return self.traits[0] in ("formal", "scholarly")


@lru_cache(maxsize=256)
def manner_of(member: Character, language: Language) -> Manner:
    examples = _own_examples(member)
    gestures = [
        Saying(action, action)
        for action in _ACTION.findall("\n".join(examples))
        if len(action) < 60
        and member.short_name not in action
        and detect_language(action) == language
    ]
    return Manner(_traits(member), gestures)


def _traits(member: Character) -> tuple[str, ...]:
    """The two traits that the card's words point to most. Its personality counts double."""
    personality, description = fold(member.personality), fold(member.description[:3000])
    scores = {}
    for trait in TRAITS:
        signs = [
            s.text
            for language in ("en", "zh")
            for s in phrasebook(language)[f"trait.{trait}.signs"]
        ]
        pattern = re.compile("(?<![a-z])(?:" + "|".join(signs) + ")")
        scores[trait] = 2 * len(pattern.findall(personality)) + len(pattern.findall(description))
    found = sorted((trait for trait in TRAITS if scores[trait]), key=lambda trait: -scores[trait])
    return tuple(found[:2]) or ("plain",)


def _own_examples(member: Character) -> Iterator[str]:
    """Their side of the example dialogue, which some cards keep in the description."""
    own = (member.name, member.nickname or member.name)
    for line in f"{member.examples}\n{member.description}".splitlines():
        name, _, said = line.replace("：", ":", 1).partition(":")
        if name.strip() in own:
            yield said.strip()
