"""The report's own pictures, as SVG: who speaks when, a map of people, and a secret's routes."""

import math
from collections.abc import Mapping, Sequence
from html import escape
from itertools import pairwise
from typing import NamedTuple

from nbot.language.text import one_line

WIDTH = 520
BLUE, RED, GREY = "#2b6cb0", "#c0392b", "#b5b0a8"
MOST_PEOPLE, MOST_COLUMNS = 14, 200
_ROW, _TOP, _LABELS = 24, 40, 110


class Tie(NamedTuple):
    a: str
    b: str
    strength: float
    """From 0 to 1."""
    colour: str


def _svg(title: str, height: int, parts: Sequence[str]) -> str:
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}"'
        ' font-family="sans-serif" font-size="13"><rect width="100%" height="100%" fill="white"/>'
        f'<g font-size="15">{_text(WIDTH / 2, 20, title, "middle", 70)}</g>{"".join(parts)}</svg>'
    )


def _text(x: float, y: float, text: str, anchor: str = "start", longest: int = 14) -> str:
    shown = escape(one_line(text, longest))
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" fill="#222">{shown}</text>'


def timeline(title: str, names: Mapping[str, str], speakers: Sequence[str]) -> str:
    """A row for each person. In a long story, a mark's shade is their share of that stretch."""
    people, columns = list(names)[:MOST_PEOPLE], max(1, min(MOST_COLUMNS, len(speakers)))
    step, parts = (WIDTH - _LABELS - 10) / columns, []
    edges = [len(speakers) * column // columns for column in range(columns + 1)]
    stretches = [speakers[start:end] for start, end in pairwise(edges)]
    for row, who in enumerate(people):
        y = _TOP + row * _ROW
        parts.append(_text(_LABELS - 8, y + 13, names[who], "end"))
        parts.append(
            f'<rect x="{_LABELS}" y="{y}" width="{step * columns:.0f}" height="18" fill="#f3f1ed"/>'
        )
        parts += [
            f'<rect x="{_LABELS + column * step:.1f}" y="{y}" width="{step:.1f}" height="18"'
            f' fill="{BLUE}" opacity="{min(1, 2 * stretch.count(who) / len(stretch)):.2f}"/>'
            for column, stretch in enumerate(stretches)
            if who in stretch
        ]
    bottom = _TOP + len(people) * _ROW + 12
    parts += [_text(_LABELS, bottom, "1"), _text(WIDTH - 10, bottom, str(len(speakers)), "end")]
    return _svg(title, bottom + 10, parts)


def relation_map(title: str, names: Mapping[str, str], ties: Sequence[Tie]) -> str:
    people, centre = list(names)[:MOST_PEOPLE], (WIDTH / 2, 175)
    angles = {who: math.tau * (place / len(people) - 0.25) for place, who in enumerate(people)}

    def at(who: str, reach: float = 1) -> tuple[float, float]:
        angle = angles[who]
        return centre[0] + 140 * reach * math.cos(angle), centre[1] + 105 * reach * math.sin(angle)

    parts = [
        '<path d="M{:.0f} {:.0f}L{:.0f} {:.0f}"'.format(*at(tie.a), *at(tie.b))
        + f' stroke="{tie.colour}" stroke-width="{0.7 + 9 * tie.strength:.1f}" opacity="0.75"/>'
        for tie in ties
        if tie.a in angles and tie.b in angles
    ]
    for who in people:
        (x, y), (label_x, label_y), side = at(who), at(who, 1.14), math.cos(angles[who])
        anchor = "middle" if abs(side) < 0.2 else "start" if side > 0 else "end"
        parts.append(f'<circle cx="{x:.0f}" cy="{y:.0f}" r="7" fill="#222"/>')
        parts.append(_text(label_x, label_y + 5, names[who], anchor))
    return _svg(title, 315, parts)


def routes(title: str, rows: Sequence[tuple[str, Sequence[str], float]]) -> str:
    """Each row is a fact, the names along one route, and the share of runs that take it."""
    parts = []
    for row, (fact, path, share) in enumerate(rows):
        y = _TOP + row * _ROW
        is_first = not row or rows[row - 1][0] != fact
        parts.append(_text(8, y + 13, fact, longest=12) if is_first else "")
        parts.append(_text(100, y + 13, " → ".join(path), longest=34))
        parts.append(f'<rect x="360" y="{y + 2}" width="110" height="14" fill="#f3f1ed"/>')
        parts.append(
            f'<rect x="360" y="{y + 2}" width="{110 * share:.0f}" height="14" fill="{BLUE}"/>'
        )
        parts.append(_text(WIDTH - 8, y + 13, f"{share:.0%}", "end"))
    return _svg(title, _TOP + len(rows) * _ROW + 8, parts)
