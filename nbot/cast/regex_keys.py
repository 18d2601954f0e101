"""Lore keys that are written as `/pattern/flags`.

Each key has its own allowance of processor time, far above what a sound pattern needs. So neither
the number of keys nor a busy machine changes which of them match.
"""

import re
from functools import lru_cache
from typing import Any

from nbot.inputs import limits

_WRITTEN = re.compile(r"/(.{1,500})/([gimsuy]*)", re.DOTALL)
_COUNTED_REPEAT = re.compile(r"\{([0-9]+)")
_REPEAT = re.compile(r"[*+?{|]")
_LARGEST_EXPANSION = 10_000


def is_regex(key: str) -> bool:
    return key.startswith("/") and _WRITTEN.fullmatch(key) is not None


class RegexKeys:
    """Tries the keys for one reply, and notes those that it gave up on."""

    def __init__(self) -> None:
        self.given_up: dict[str, None] = {}
        self._slow = 0

    def found(self, key: str, text: str) -> bool:
        # A book full of runaway patterns must not cost an allowance for each of them.
        too_many_slow = self._slow >= limits.SLOW_LORE_KEYS and _REPEAT.search(key)
        if key in self.given_up or too_many_slow or not (pattern := _compiled(key)):
            self.given_up[key] = None
            return False
        try:
            return pattern.search(text, timeout=limits.LORE_REGEX_SECONDS) is not None
        except (TimeoutError, RecursionError, MemoryError):
            self.given_up[key] = None
            self._slow += 1
            return False


@lru_cache(maxsize=limits.LORE_ENTRIES)
def _compiled(key: str) -> Any:
    """The pattern, or `None` if it is wrong or enormous."""
    import regex  # Unlike `re`, it can be given a limit, which it counts in processor time.

    pattern, _, flags = key[1:].rpartition("/")
    # Compiling unrolls counted repeats, and has no limit.
    size = 1
    for count in _COUNTED_REPEAT.findall(pattern):
        size *= max(1, int(count))
    if size > _LARGEST_EXPANSION:
        return None
    inline = "".join(f"(?{flag})" for flag in "ims" if flag in flags)
    try:
        return regex.compile(inline + pattern, cache_pattern=False)
    except (regex.error, RecursionError, MemoryError, ValueError):
        return None
