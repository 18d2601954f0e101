"""Telling whose name a line of a reply starts with, as in `Ida:`, `*Ida:*` or `### Ida`."""

import re
from collections.abc import Container

from nbot.group.narrator import NARRATOR_LABEL
from nbot.language.names import NARRATOR, Roster
from nbot.language.text import fold

_DECORATION = " \t*_[]【】#>-"
_EMPHASIS = " \t*_#>"
_NARRATOR_NAMES = (NARRATOR, "旁白")
_COLON = re.compile("[:：]")
_MANNER = re.compile(r"[(（][^()（）]{0,60}[)）][ *_]*$")
_HEADING = re.compile(r"\s*(?:#{1,6} *(.+)|\*\*([^*]+)\*\*|__(.+)__|\[(.+)\]|【(.+)】)\s*")
_LONGEST_LABEL = 300


def split_label(line: str, roster: Roster) -> tuple[str | None, str]:
    """Whose label starts the line, if anyone's, and the rest of it."""
    if label := NARRATOR_LABEL.match(line):
        return NARRATOR, line[label.end() :]
    for colon in _COLON.finditer(line, 0, _LONGEST_LABEL):  # A name may hold a colon itself.
        written, rest = line[: colon.start()], line[colon.end() :]
        if owner := _owner(written, roster) or _owner(_MANNER.sub("", written), roster):
            return owner, _without_closing_mark(written, rest).lstrip(" \t")
    heading = _HEADING.fullmatch(line) if len(line) < _LONGEST_LABEL else None
    if heading and (owner := _owner(heading[heading.lastindex or 0], roster)):
        return owner, ""
    return None, line


def could_become_label(line: str, roster: Roster) -> bool:
    """Whether a line that is still being written may yet turn out to start with a label."""
    if len(line) >= _LONGEST_LABEL:
        return False
    spellings = (line, re.split("[(（]", line)[0])
    starts = tuple(
        fold(each).strip(marks) for each in spellings for marks in (_DECORATION, _EMPHASIS)
    )
    return any(label.startswith(starts) for label in (*roster.labels, *_NARRATOR_NAMES))


def _owner(written: str, roster: Roster) -> str | None:
    name = fold(written).strip(_DECORATION)
    if name in _NARRATOR_NAMES:
        return NARRATOR
    return roster.find(written.strip(_EMPHASIS)) or roster.find(name)


def _without_closing_mark(written: str, rest: str) -> str:
    """In `*Ida:* Hello`, the emphasis closes after the colon."""
    written = written.strip(" \t#>")
    opened = written[: len(written) - len(written.lstrip("*_"))]
    if opened and not written.endswith(opened):
        return "" if opened.startswith(rest) else rest.removeprefix(opened)
    return rest


def without_reply_tag(text: str, roster: Roster, whom: Container[str]) -> str:
    """A model that is told of @ opens with "@Ida" whenever it answers Ida, as on a forum."""
    if not text.startswith("@"):
        return text
    words = list(re.finditer(r"[^\s,，:：\"“「*]+", text[:_LONGEST_LABEL]))[:4]
    for word in reversed(words):
        if roster.find(text[1 : word.end()]) in whom:
            return text[word.end() :].lstrip(" ,，:：\n")
    return text
