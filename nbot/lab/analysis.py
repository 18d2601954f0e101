"""The dynamics of pages that are already written. No model and no stub has a part in it."""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import combinations
from pathlib import Path
from typing import Any

from nbot.formats.detect import read_pages
from nbot.formats.staged_drafts import Heading, scene_of_draft, staged, unread_notices
from nbot.lab.quotes import Quote, quote_of
from nbot.language.errors import located, refuse
from nbot.language.names import USER, Roster, roster_of
from nbot.language.phrases import Phrase
from nbot.language.text import UNSPACED, fold, simplified
from nbot.review.cues import read
from nbot.review.stance import stance
from nbot.session.importing import import_file
from nbot.session.startup import Options
from nbot.storage.save_file import open_save
from nbot.story.nodes import Message
from nbot.story.story import Story

Pair = tuple[str, str]
SURE_ENOUGH = 0.8
"""A finding is put before a writer as true, so the classifier must be surer than in play."""
_GUESSED = ("warm_words", "hard_words")
_ACTION = re.compile(r"\*[^*\n]+\*")
_WORD = re.compile(f"[{UNSPACED}]|[^\\s{UNSPACED}\u3000-\u303f\uff00-\uff20]+")


@dataclass
class Tally:
    """The whole of a story, or one scene of it. In a pair, the first speaks."""

    title: str = ""
    lines: Counter[str] = field(default_factory=Counter)
    words: Counter[str] = field(default_factory=Counter)
    longest_silence: Counter[str] = field(default_factory=Counter)
    answers: Counter[Pair] = field(default_factory=Counter)
    mentions: Counter[Pair] = field(default_factory=Counter)
    warm: Counter[Pair] = field(default_factory=Counter)
    hostile: Counter[Pair] = field(default_factory=Counter)
    companies: Counter[frozenset[str]] = field(default_factory=Counter)
    """For each set of people, how many lines were spoken before just them."""
    _silence: Counter[str] = field(default_factory=Counter)

    def note(
        self, line: Message, listener: str, named: list[str], stances: dict[str, float]
    ) -> None:
        who, company = line.speaker, frozenset([line.speaker, *line.witnesses])
        self.lines[who] += 1
        self.words[who] += len(_WORD.findall(_ACTION.sub(" ", line.text)))
        self.companies[company] += 1
        self.answers.update([(who, listener)] if listener else [])
        self.mentions.update((who, other) for other in named)
        for other, warmth in stances.items():
            (self.warm if warmth > 0 else self.hostile)[who, other] += 1
        for each in company:
            self._silence[each] = 0 if each == who else self._silence[each] + 1
            self.longest_silence[each] = max(self.longest_silence[each], self._silence[each])

    def share(self, who: str) -> float:
        return self.lines[who] / max(1, self.lines.total())

    def word_share(self, who: str) -> float:
        return self.words[who] / max(1, self.words.total())

    def strangers(self) -> Counter[Pair]:
        """Those who never speak to each other, with how many lines they are together for."""
        together: Counter[Pair] = Counter()
        for company, count in self.companies.items():
            for a, b in combinations(sorted(company & self.lines.keys()), 2):
                if not self.answers[a, b] and not self.answers[b, a]:
                    together[a, b] += count
        return together

    def to_json(self, people: list[str]) -> dict[str, Any]:
        pairs = sorted({*self.answers, *self.mentions, *self.warm, *self.hostile})
        return {
            "lines": {who: self.lines[who] for who in people},
            "words": {who: self.words[who] for who in people},
            "share": {who: round(self.share(who), 4) for who in people},
            "word_share": {who: round(self.word_share(who), 4) for who in people},
            "longest_silence": {who: self.longest_silence[who] for who in people},
            "pairs": [
                {
                    "from": pair[0],
                    "to": pair[1],
                    "answers": self.answers[pair],
                    "mentions": self.mentions[pair],
                    "warm": self.warm[pair],
                    "hostile": self.hostile[pair],
                }
                for pair in pairs
            ],
            "never_speak": sorted(self.strangers()),
        }


class Analysis:
    def __init__(self, title: str, people: Roster) -> None:
        self.title, self._people, self.names = title, people, dict(people.names)
        self.whole, self.scenes = Tally(), [Tally()]
        self.speakers: list[str] = []
        self.quotes: dict[tuple[str, ...], Quote] = {}
        """The first line of each kind, by the kind and the people."""

    def note(self, passage: Heading | Message) -> None:
        if isinstance(passage, Heading):
            self.scenes[len(self.scenes) - (not self.scenes[-1].lines) :] = [Tally(passage.title)]
        elif passage.role != "narrator":
            self._note_line(passage)

    def _note_line(self, line: Message) -> None:
        who, people = line.speaker, self._people
        self.names.setdefault(who, line.name)
        last = self.speakers[-1] if self.scenes[-1].lines else ""
        called = people.addressed(line.text)
        listener = next(
            (each for each in (line.listener, *called, last) if each not in ("", who)), ""
        )
        self.names.setdefault(listener or who, listener)
        named = [each for each in people.named(line.text) if each != who and each not in called]
        stances: dict[str, float] = {}
        for cue, target in read(line.text, people).found:
            if cue.name in _GUESSED and abs(stance(simplified(fold(line.text)))) < SURE_ENOUGH:
                continue
            if cue.warmth and (other := target or listener) not in ("", who):
                stances[other] = stances.get(other, 0) + cue.warmth
        for tally in (self.whole, self.scenes[-1]):
            tally.note(line, listener, named, stances)
        self.speakers.append(who)
        keys: list[tuple[str, ...]] = [("line", who), *(("about", other) for other in named)]
        keys += [
            ("warm" if warmth > 0 else "hostile", who, other) for other, warmth in stances.items()
        ]
        for key in keys:
            if key not in self.quotes:
                self.quotes[key] = quote_of(line)

    @property
    def people(self) -> list[str]:
        """The cast, and the user if they spoke."""
        return [who for who in self.names if who != USER or self.whole.lines[who]]

    def to_json(self) -> dict[str, Any]:
        scenes = [
            {"title": each.title} | each.to_json([w for w in self.people if w in each.lines])
            for each in self.scenes
            if each.lines
        ]
        names = {who: self.names[who] for who in self.people}
        return {
            "title": self.title,
            "names": names,
            **self.whole.to_json(self.people),
            "scenes": scenes,
        }


async def analysis_of(path: Path, options: Options, notices: list[Phrase]) -> Analysis:
    document = read_pages(path)
    if document.kind == "draft":
        with located(path):
            scene = scene_of_draft(document.content, path.stem)
        notices += unread_notices(document.content)
        analysis = Analysis(scene.title, roster_of(tuple(each.named for each in scene.cast)))
        for passage in staged(document.content, scene):
            analysis.note(passage)
        return analysis
    if document.kind == "chat":
        imported = await import_file(document, options, notices, lambda *_: None)
        return await _of_story(await Story.open(imported.store))
    if document.kind != "save":
        with located(path):
            raise refuse("draft.no_lines")
    async with open_save(path, write=False) as store:
        return await _of_story(await Story.open(store))


async def _of_story(story: Story) -> Analysis:
    analysis = Analysis(story.state.premise.title, story.state.everyone)
    async for node in story.walk():
        if node.note and node.note.key in ("story.scene", "story.plot"):
            analysis.note(Heading(str(node.note.values.get("title", "")), ()))
        if node.message:
            analysis.note(node.message)
    return analysis
