"""Whether a condition holds in a story, and if it does not, what is so instead."""

from collections import Counter
from collections.abc import Awaitable, Callable
from typing import Any

from nbot.language.names import USER
from nbot.language.phrases import Phrase, say
from nbot.language.text import fold, one_line
from nbot.memory.memories import listed
from nbot.story import conditions
from nbot.story.conditions import COMPARISONS, Condition
from nbot.story.nodes import Message
from nbot.story.story import Story

Outcome = tuple[bool, Phrase]


class Checker:
    def __init__(self, story: Story, prompt_of: Callable[[str], Awaitable[str]]) -> None:
        self._story, self._state, self._prompt_of = story, story.state, prompt_of
        self._parsed: dict[str, Condition] = {}
        self._parsed_at = -1
        self._lines: Counter[str] = Counter()
        self._counted_at = (-1, 0)

    def parse(self, text: str) -> Condition:
        if self._parsed_at != self._state.revision:
            self._parsed, self._parsed_at = {}, self._state.revision
        if text not in self._parsed:
            self._parsed[text] = conditions.parse(text, self._state.ids)
        return self._parsed[text]

    async def holds(self, text: str) -> bool:
        """A scene's condition. A blank one never holds."""
        return bool(text.strip()) and (await self.check(self.parse(text)))[0]

    async def check(self, condition: Condition) -> Outcome:
        kind, parts = condition
        if kind == "not":
            held, found = await self.check(parts[0])
            return not held, found
        if kind in ("and", "or"):
            for part in parts:
                if (outcome := await self.check(part))[0] == (kind == "or"):
                    break
            return outcome
        if kind in ("speaker", "silent", "says", "gap"):
            return await self._of_the_last_turn(kind, *parts)
        if kind == "unaware":
            return await self._unaware(*parts)
        if kind in ("relation", "feeling", "turn", "share"):
            *subject, sign, bound = parts
            level = await self._level(kind, subject)
            return COMPARISONS[sign](level, bound), say("expect.level", level=round(level, 3))
        held = self._is_so(kind, *parts)
        return held, say(f"expect.{kind}_{'yes' if held else 'no'}", first=parts[0], last=parts[-1])

    def _is_so(self, kind: str, subject: str, fact: str = "") -> bool:
        match kind:
            case "knows":
                return subject in self._state.knowers[fact]
            case "reached":
                return self._state.is_reached(subject)
            case "won":
                return self._state.is_won(subject)
        return subject == USER or subject in self._state.present

    async def _level(self, kind: str, subject: list[Any]) -> float:
        match kind:
            case "relation":
                return self._state.relation(*subject)
            case "feeling":
                return self._state.feeling(*subject)
            case "turn":
                return self._story.head.turn
        story, (reloads, depth) = self._story, self._counted_at
        if reloads != story.reloads:
            self._lines, depth = Counter(), 0
        async for node in story.walk(depth + 1):
            if node.message and node.turn and node.message.role == "character":
                self._lines[node.message.speaker] += 1
        self._counted_at = (story.reloads, story.head.depth)
        return self._lines[subject[0]] / max(1, self._lines.total())

    async def _of_the_last_turn(self, kind: str, subject: str, text: str = "") -> Outcome:
        latest = await self._story.store.latest(4 * len(self._state.cast) + 50)
        turn = [message for message in latest if message.turn == self._story.head.turn]
        said = [message.text for message in turn if message.speaker == subject]
        if kind == "says" and said:
            found = say("expect.said", name=subject, text=one_line(" / ".join(said), 300))
            return any(fold(text) in fold(each) for each in said), found
        if kind == "gap" and turn:  # That of the first reply, or else of the first line.
            level = next(
                (m for m in turn if m.role == "character" and m.why), turn[0]
            ).continuity_level
            return level == subject, say("expect.gap", level=level)
        return kind == ("speaker" if said else "silent"), _who_spoke(turn)

    async def _unaware(self, who: str, text: str) -> Outcome:
        """Not in anything that they ever heard or remember, nor in their next prompt."""
        story, secret = self._story, fold(text)
        if who in self._state.knowers.get(text, ()):  # A fact's id need not be among its words.
            return False, say("expect.knows_yes", first=who, last=text)
        for node in await story.store.search(secret, story.head.number):
            if node.message and who in node.message.witnesses:
                speaker = node.message.name
                return False, say("expect.heard", name=who, speaker=speaker, turn=node.turn)
        for memory in await listed(story):
            if who in memory.known_to(story.state.config.shared_memory) and secret in fold(
                memory.text
            ):
                return False, say("expect.remembers", name=who, text=memory.text)
        if secret in fold(await self._prompt_of(who)):
            return False, say("expect.in_prompt", name=who)
        return True, say("expect.unaware", name=who)


def _who_spoke(messages: list[Message]) -> Phrase:
    speakers = list(dict.fromkeys(m.speaker for m in messages if m.speaker != USER))
    return say("expect.spoke", names=speakers or say("general.nobody"))
