"""A few things that the user might say now. None rests on anything that they have not heard."""

from collections.abc import Collection, Iterator, Sequence

from nbot.drama.wants import open_wants
from nbot.drama.wording import found_in
from nbot.language.names import USER, short_name
from nbot.language.phrases import words
from nbot.language.text import fold
from nbot.story import slots
from nbot.story.nodes import Message
from nbot.story.scene import Fact
from nbot.story.state import StoryState

MOST = 6
WHISPERED_FROM = 0.8
"""With this much guard, a question is also offered as a whisper."""


def suggestions(state: StoryState, heard: Sequence[Message], broken: Collection[str]) -> list[str]:
    """`broken` are the facts whose `breaks_when` holds. The most promising lines come first."""
    tried = {fold(line.text) for line in heard if line.speaker == USER}
    known = [fact.text for fact in state.facts.values() if USER in state.knowers[fact.id]]
    talk = " ".join([state.premise.setting, *known, *(line.text for line in heard)])
    hidden = [fact for fact in state.facts.values() if USER not in state.knowers[fact.id]]
    ripe = [line for fact in hidden if fact.id in broken for line in _asking(state, fact, True)]
    leads = (
        line
        for fact in hidden
        if fact.id not in broken and (found_in(talk, fact.about) or _is_given_freely(fact))
        for line in _asking(state, fact, False)
    )
    others = (*list(_telling(state))[-2:], *leads, *_wanting(state), *_small_talk(state))
    fresh = (line for line in others if not any(each.endswith(fold(line)) for each in tried))
    return list(dict.fromkeys([*ripe, *fresh]))[:MOST]


def _is_given_freely(fact: Fact) -> bool:
    return any(fact.guard_of(who) < 0.1 for who in fact.known_to)


def _said_to(state: StoryState, who: str, text: str) -> str:
    if (
        text.isascii()
        and not text.startswith(("I ", "I'"))
        and not _starts_with_a_name(state, text)
    ):
        text = text[0].lower() + text[1:]
    name = short_name(state.name_of(who))
    return words(state.premise.phrase_language, "idea.to", name=name, text=text)


def _starts_with_a_name(state: StoryState, text: str) -> bool:
    return any(hit.start == 0 for hit in state.everyone.scan(text))


def _whispered(who: str, text: str) -> str:
    return f'/whisper "{who}" {text}' if " " in who else f"/whisper {who} {text}"


def _asking(state: StoryState, fact: Fact, has_evidence: bool) -> Iterator[str]:
    """The first of a fact's `asks` opens the subject, and the last puts the evidence."""
    knowers = [who for who in fact.known_to if who in state.able]
    if not knowers or not fact.asks:
        return
    who = min(knowers, key=fact.guard_of)
    if has_evidence or not state[slots.pressure_slot(fact.id, who)]:
        question = fact.asks[-1 if has_evidence else 0]
        yield _said_to(state, who, question)
        if has_evidence and fact.guard_of(who) >= WHISPERED_FROM:
            yield _whispered(who, question)


def _telling(state: StoryState) -> Iterator[str]:
    for fact in state.facts.values():
        knowers = state.knowers[fact.id]
        for who in state.present if USER in knowers else ():
            if who not in knowers:
                yield _whispered(who, fact.text)


def _wanting(state: StoryState) -> Iterator[str]:
    for want in open_wants(state):
        if want.who == USER and want.giver in state.present:
            yield from want.asks[:1]


def _small_talk(state: StoryState) -> Iterator[str]:
    language, cast = state.premise.phrase_language, list(state.able)[:MOST]
    if state.premise.setting and len(cast) > 1:
        yield words(language, "idea.happened")
    for key in ("who", "wants", "trust", "likes", "how"):
        for who, other in zip(cast, [*cast[1:], *cast[:1]], strict=True):
            if key != "trust" or other != who:
                question = words(language, f"idea.{key}", name=short_name(state.name_of(other)))
                yield _said_to(state, who, question)
