"""Which entries of a lorebook the last messages call up."""

import re
import time
from collections.abc import Callable, Sequence
from functools import lru_cache

from nbot import limits
from nbot.profiles import LoreEntry
from nbot.text import estimate_tokens, fold, whole_word

SCANNED_MESSAGES = 2
BUDGET_SHARE = 0.25
ROUNDS = 4
_REGEX_KEY = re.compile(r"/(.{1,500})/([gimsuy]*)", re.DOTALL)
_REPEAT = re.compile(r"\{([0-9]+)")
_LARGEST_EXPANSION = 10_000
_SECONDARY_LOGIC: tuple[Callable[[list[bool]], bool], ...] = (
    any,
    lambda found: not all(found),
    lambda found: not any(found),
    all,
)


def activate(
    entries: Sequence[LoreEntry], text: str, budget: int, fill: Callable[[str], str]
) -> list[LoreEntry]:
    """The entries that fire and fit, constant ones first, then by order, with macros filled in."""
    waiting = sorted((e for e in entries if e.enabled), key=lambda e: (not e.constant, -e.order))
    fired: list[LoreEntry] = []
    deadline = time.monotonic() + 4 * limits.LORE_REGEX_SECONDS
    for _ in range(ROUNDS):
        scan, left, before = _Scan(text, fill, deadline), [], len(fired)
        for entry in waiting:
            if not scan.fires(entry):
                left.append(entry)
            elif (content := fill(entry.content).strip()) and estimate_tokens(content) <= budget:
                budget -= estimate_tokens(content)
                fired.append(entry.model_copy(update={"content": content}))
                text += f"\n{content}"
        if len(fired) == before:
            break
        waiting = left
    return fired


class _Scan:
    def __init__(self, text: str, fill: Callable[[str], str], deadline: float) -> None:
        self._text, self._folded, self._fill, self._deadline = text, fold(text), fill, deadline

    def fires(self, entry: LoreEntry) -> bool:
        if entry.constant:
            return True
        if not any(self._has(key, entry) for key in entry.keys):
            return False
        secondary = [self._has(key, entry) for key in entry.secondary_keys]
        return not secondary or _SECONDARY_LOGIC[entry.logic](secondary)

    def _has(self, key: str, entry: LoreEntry) -> bool:
        if key.startswith("/") and (written := _REGEX_KEY.fullmatch(key)):
            return time.monotonic() < self._deadline and _matches(
                written[1], written[2], self._text
            )
        key, text = self._fill(key).strip(), self._text
        if not entry.case_sensitive:
            key, text = fold(key), self._folded
        return bool(key) and key in text and re.search(whole_word(key), text) is not None


@lru_cache(maxsize=1024)
def _matches(pattern: str, flags: str, text: str) -> bool:
    """A regex that is wrong, enormous or slow does not match."""
    import regex  # Unlike `re`, it can be given a time limit.

    # Compiling unrolls counted repeats, and has no time limit.
    size = 1
    for count in _REPEAT.findall(pattern):
        size *= max(1, int(count))
    if size > _LARGEST_EXPANSION:
        return False
    inline = "".join(f"(?{flag})" for flag in "ims" if flag in flags)
    try:
        return regex.search(inline + pattern, text, timeout=limits.LORE_REGEX_SECONDS) is not None
    except (regex.error, TimeoutError, RecursionError, MemoryError, ValueError):
        return False
