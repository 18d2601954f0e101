"""Self-Correction: what is cut from a reply, and what its speaker is told next time.

Cutting is a function of the whole text so far, so where the chunks split cannot matter.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from nbot.group.narrator import NARRATOR_LABEL
from nbot.language.names import NARRATOR, Roster
from nbot.language.text import clean, cut_at_sentence, fold

FINDINGS = ("spoke_for_others", "name_prefix", "repetition", "time_conflict")
SHORTEST_REPEAT = 12

_DECORATION = " \t*_[]【】#>-"
_LABEL = re.compile(
    r"([^:：()（）]{1,220})(?:[(（][^)）]{0,60}[)）][ *_]*)?[:：](?:\*\*|__)?[ \t]*"
)
_NARRATOR_NAMES = (NARRATOR, "旁白")
_REUNION = re.compile(
    r"long time no see|it(?:'s| has) been (?:so long|ages|too long|days|weeks|months|years)"
    r"|haven't seen you in|好久不见|许久不见|好久没见|久违了"
)
_NO_GAP = re.compile(r"you (?:only )?just (?:left|said)|a (?:moment|minute) ago|你刚才|刚刚才")


class Correction(NamedTuple):
    text: str
    findings: tuple[str, ...] = ()
    finished: bool = False
    """Nothing that follows could be kept, so generation can stop."""


@dataclass(slots=True)
class SelfCorrection:
    """Corrects one speaker's reply, once any thinking has been taken out of it."""

    speaker: str
    roster: Roster
    max_chars: int = 800
    echo: str = ""
    """Words from the prompt's end, which a small model may copy before it speaks."""

    def correct(self, raw: str, *, complete: bool = True) -> Correction:
        """What may be shown of `raw`. Until it is complete, a doubtful ending is held back."""
        lines = clean(raw).lstrip().split("\n")
        if not complete and self._could_become_label(lines[-1]):
            lines.pop()
        kept: list[str] = []
        findings: dict[str, None] = {}
        skipped, finished = 0, False
        for line in lines:
            owner, rest = self._split_label(line)
            if owner == self.speaker:
                findings["name_prefix"] = None
                skipped = 0
            elif owner or skipped:
                findings["spoke_for_others"] = None
                # A model may echo the last line before its own; that much is waited out.
                skipped += len(line) + 1
                if finished := any(map(str.strip, kept)) or skipped > self.max_chars:
                    break
                continue
            kept.append(rest)
        text = "\n".join(kept).strip()
        if len(text) > self.max_chars:
            text, finished = cut_at_sentence(text, self.max_chars), True
        return Correction(text, tuple(findings), finished)

    def check(
        self, text: str, earlier_lines: Sequence[str], real_time_context: Mapping[str, Any]
    ) -> list[str]:
        """Faults of a finished reply that cannot be cut out."""
        findings = []
        if len(text) >= SHORTEST_REPEAT and _repeats(text, earlier_lines):
            findings.append("repetition")
        level = real_time_context.get("continuity_level")
        conflict = _NO_GAP if level in ("days", "long_absence") else _REUNION
        if level and conflict.search(fold(text)):
            findings.append("time_conflict")
        return findings

    def _split_label(self, line: str) -> tuple[str | None, str]:
        """Whose name starts the line, if anyone's, and the line without it or an echo."""
        owner = None
        while True:
            if self.echo and line.startswith(self.echo):
                line = line[len(self.echo) :].lstrip()
            if label := NARRATOR_LABEL.match(line):
                named: str | None = NARRATOR
            elif (":" in line or "：" in line) and (label := _LABEL.match(line)):
                name = fold(label[1]).strip(_DECORATION)
                named = NARRATOR if name in _NARRATOR_NAMES else self.roster.find(name)
            else:
                return owner, line
            if named != self.speaker:
                return named or owner, line
            owner, line = named, line[label.end() :]

    def _could_become_label(self, line: str) -> bool:
        rest = self._split_label(line)[1]
        if self.echo and self.echo.startswith(rest):
            return True
        start = fold(re.split("[(（]", rest[:300])[0]).strip(_DECORATION)
        labels = (*self.roster.labels, *_NARRATOR_NAMES)
        return len(rest) < 300 and any(label.startswith(start) for label in labels)


def _repeats(text: str, earlier: Sequence[str]) -> bool:
    """The same line, or one that starts or ends with sixty of the same characters."""
    if len(text) < 60:
        return text in earlier
    start, end = text[:60], text[-60:]
    return any(line.startswith(start) or line.endswith(end) for line in earlier)
