"""Noticing that a model is copying: an earlier line, a sample line, or its own reply."""

import re
from collections.abc import Iterable

from nbot.language.text import LETTER, UNSPACED

COPIED_WORDS = 10
RECITED_WORDS = 6
"""A card's sample lines are short, so less of one is a copy."""
GESTURE_WORDS = 3
LONGEST_GESTURE_CHARS = 60
"""A longer action tells of something that happens, however it starts."""
_ACTION = re.compile(r"\*[^*\n]+(?:\*\s*|$)")
# In scripts without spaces, two characters count as a word.
_WORD = re.compile(f"{LETTER}+|[{UNSPACED}]")
_UNSPACED = re.compile(f"[{UNSPACED}]")

Run = tuple[str, ...]


class Copies:
    """Holds every run of words that a reply should not have again."""

    def __init__(
        self,
        earlier: Iterable[str],
        samples: Iterable[str],
        latest: Iterable[str],
        allowed: str = "",
    ) -> None:
        self._gestures = {
            _opening_of(each) for text in latest for each in _ACTION.findall(text)
        } - {()}
        self._known = {
            COPIED_WORDS: {run for text in earlier for run, _ in _runs(text, COPIED_WORDS)},
            RECITED_WORDS: {run for text in samples for run, _ in _runs(text, RECITED_WORDS)},
        }
        for length, known in self._known.items():
            known -= {run for run, _ in _runs(allowed, length)}

    def without_stale_gestures(self, reply: str) -> str:
        """Left in, one "*leans forward slightly*" soon opens every reply."""
        kept = _ACTION.sub(lambda m: "" if self._is_stale(m[0]) else m[0], reply)
        return kept.strip()

    def _is_stale(self, action: str) -> bool:
        return len(action) <= LONGEST_GESTURE_CHARS and _opening_of(action) in self._gestures

    def start_in(self, reply: str) -> int | None:
        """Where the reply's first copied run starts."""
        starts = [
            start
            for length, known in self._known.items()
            for run, start in _runs(reply, length)
            if run in known
        ]
        first_seen: dict[Run, int] = {}
        for run, start in _runs(reply, COPIED_WORDS):
            if first_seen.setdefault(run, start) != start:
                starts.append(start)
        return min(starts, default=None)


def _opening_of(action: str) -> Run:
    return next((run for run, _ in _runs(action[:80], GESTURE_WORDS)), ())


def _runs(text: str, length: int) -> list[tuple[Run, int]]:
    found = list(_WORD.finditer(text))
    words = [word[0].casefold() for word in found]
    return [
        (tuple(words[place : place + size]), word.start())
        for place, word in enumerate(found)
        if place + (size := 2 * length if _UNSPACED.match(word[0]) else length) <= len(words)
    ]
