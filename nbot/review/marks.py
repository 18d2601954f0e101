"""Pairing the quotation marks and asterisks of a reply."""

import re

_PAIRS = {'"': '"', "“": "”", "「": "」", "『": "』", "«": "»", "„": "“", "*": "*"}
_MARK = re.compile(r'["“”「」『』«»„]|\*+')
_OPENS_AFTER = ' \t\n(*—:：，。"“「'


def paired(text: str) -> str:
    """Each paragraph with what it leaves open closed, and without marks that open nothing."""
    return "\n".join(map(_paired_line, text.split("\n"))) if _is_unpaired(text) else text


def _is_unpaired(text: str) -> bool:
    """A quotation may run over several lines, so the whole is looked at first."""
    return _paired_line(text) != text


def _paired_line(line: str) -> str:
    waiting: list[tuple[str, int]] = []
    stray: list[int] = []
    for found in _MARK.finditer(line):
        mark, start = found[0], found.start()
        before, after = line[start - 1 : start], line[found.end() : found.end() + 1]
        closers = [closer for closer, _ in waiting]
        if mark in closers or (mark in '"”' and {'"', "”"} & set(closers)):
            waiting.pop(
                max(n for n, c in enumerate(closers) if c == mark or {c, mark} <= {'"', "”"})
            )
        elif mark[0] == "*" and (before.isalnum() and after.isalnum() and after.isascii()):
            continue  # A sum.
        elif (mark in _PAIRS or mark[0] == "*") and after.strip():
            if before in _OPENS_AFTER or not before.isascii():
                waiting.append((_PAIRS.get(mark, mark), start))
        elif not before.isdigit() and not (before == " " and after == " "):
            stray += range(start, found.end())
    kept = "".join(character for place, character in enumerate(line) if place not in stray)
    if not stray and not waiting:
        return line
    return kept.rstrip() + "".join(closer for closer, _ in reversed(waiting))
