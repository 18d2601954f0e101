"""Which entries of a lorebook the last messages call up."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from nbot.cast.characters import LoreEntry
from nbot.cast.regex_keys import RegexKeys, is_regex
from nbot.language.text import estimate_tokens, fold, whole_word

SCANNED_MESSAGES = 2
BUDGET_SHARE = 0.25
ROUNDS = 4
_SECONDARY_LOGIC: tuple[Callable[[list[bool]], bool], ...] = (
    any,
    lambda found: not all(found),
    lambda found: not any(found),
    all,
)


class Found(NamedTuple):
    fired: Sequence[LoreEntry] = ()
    keys_given_up: tuple[str, ...] = ()
    left_out: tuple[LoreEntry, ...] = ()
    """They fired, and did not fit."""


def activate(
    entries: Sequence[LoreEntry], text: str, budget: int, fill: Callable[[str], str]
) -> Found:
    """The entries that fire and fit, constant ones first, then by order, with macros filled in."""
    waiting = sorted((e for e in entries if e.enabled), key=lambda e: (not e.constant, -e.order))
    fired: list[LoreEntry] = []
    left_out = []
    patterns = RegexKeys()
    for _ in range(ROUNDS):
        scan, left, before = _Scan(text, fill, patterns), [], len(fired)
        for entry in waiting:
            if not scan.fires(entry):
                left.append(entry)
            elif (content := fill(entry.content).strip()) and estimate_tokens(content) <= budget:
                budget -= estimate_tokens(content)
                fired.append(entry.model_copy(update={"content": content}))
                text += f"\n{content}"
            elif content:
                left_out.append(entry)
        if len(fired) == before:
            break
        waiting = left
    return Found(fired, tuple(patterns.given_up), tuple(left_out))


class _Scan:
    """One pass over a text, in which keys are looked for."""

    def __init__(self, text: str, fill: Callable[[str], str], patterns: RegexKeys) -> None:
        self._text, self._folded, self._fill, self._patterns = text, fold(text), fill, patterns

    def fires(self, entry: LoreEntry) -> bool:
        if entry.constant:
            return True
        if not any(self._has(key, entry) for key in entry.keys):
            return False
        secondary = [self._has(key, entry) for key in entry.secondary_keys]
        return not secondary or _SECONDARY_LOGIC[entry.logic](secondary)

    def _has(self, key: str, entry: LoreEntry) -> bool:
        if is_regex(key):
            return self._patterns.found(key, self._text)
        key, text = self._fill(key).strip(), self._text
        if not entry.case_sensitive:
            key, text = fold(key), self._folded
        return bool(key) and key in text and re.search(whole_word(key), text) is not None
