"""A draft as a scene and its lines: who is in the cast, who is there, and who speaks to whom."""

from collections.abc import Iterator
from typing import NamedTuple

from nbot.cast.characters import Character
from nbot.formats.cards import id_for, with_unique_id
from nbot.formats.drafts import Draft, Passage
from nbot.inputs import limits
from nbot.inputs.validation import validated
from nbot.language.errors import located, refuse
from nbot.language.names import NARRATOR, roster_of
from nbot.language.phrases import Phrase, say
from nbot.language.story_language import guess_tag
from nbot.language.text import one_line
from nbot.story.nodes import Message
from nbot.story.scene import Scene

VOICE_LINES, LONGEST_VOICE_LINE, UNREAD_SHOWN = 16, 160, 5


class Heading(NamedTuple):
    title: str
    present: tuple[str, ...]


def scene_of_draft(draft: Draft, fallback_title: str) -> Scene:
    if len(draft.names) > limits.CAST:
        raise refuse("scene.cast_too_large", limit=limits.CAST)
    said: dict[str, list[str]] = {name: [] for name in draft.names}
    for passage in draft.passages:
        if len(passage.text) > limits.MESSAGE_CHARS:
            with located(passage.line):
                raise refuse("entry.too_long", limit=limits.MESSAGE_CHARS)
        if passage.kind == "speech" and "*" not in passage.text:
            said[passage.name].append(passage.text)
    cast: list[Character] = []
    for name, lines in said.items():
        member = validated(Character, {"id": id_for(name), "name": name, "lines": _voice(lines)})
        cast.append(with_unique_id(member, [each.id for each in cast]))
    language = guess_tag(" ".join(each.text[:300] for each in draft.passages[:200]))
    return Scene(title=draft.title or fallback_title, language=language, cast=tuple(cast))


def _voice(lines: list[str]) -> list[str]:
    """An even sample of those that can stand alone."""
    fit = [line for line in dict.fromkeys(lines) if 12 <= len(line) <= LONGEST_VOICE_LINE] or [
        line for line in lines if len(line) <= LONGEST_VOICE_LINE
    ]
    return fit[:: max(1, len(fit) // VOICE_LINES)][:VOICE_LINES]


def unread_notices(draft: Draft) -> list[Phrase]:
    shown = draft.unread[:UNREAD_SHOWN]
    lines = [
        say("draft.unread_line", line=each.line, text=one_line(each.text, 70)) for each in shown
    ]
    return [say("draft.unread", count=len(draft.unread)), *lines] if lines else []


def staged(draft: Draft, scene: Scene) -> Iterator[Heading | Message]:
    """Whoever speaks under a heading is there for all of it."""
    ids = {member.name: member.id for member in scene.cast}
    people = roster_of(tuple(member.named for member in scene.cast))
    for title, passages in _sections(draft):
        speakers = {ids[each.name] for each in passages if each.kind == "speech"}
        present = tuple(who for who in ids.values() if who in speakers or not speakers)
        yield Heading(title, present)
        last = before_last = ""
        for passage in passages:
            if passage.kind != "speech":
                yield Message("narrator", NARRATOR, "", passage.text, present)
                continue
            who = ids[passage.name]
            if who != last:
                before_last, last = last, who
            called = (each for each in people.addressed(passage.text) if each in speakers)
            listener = next((each for each in called if each != who), before_last)
            yield Message("character", who, passage.name, passage.text, present, listener)


def _sections(draft: Draft) -> Iterator[tuple[str, list[Passage]]]:
    titles: list[str] = []
    passages: list[Passage] = []
    for passage in draft.passages:
        if passage.kind != "heading":
            passages.append(passage)
            continue
        if passages:
            yield " · ".join(titles[-2:]), passages
            titles, passages = [], []
        titles.append(passage.text)
    yield " · ".join(titles[-2:]), passages
