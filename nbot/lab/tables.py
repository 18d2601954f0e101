"""A summary's tables as rows of text, for the terminal, the app and the report."""

from typing import NamedTuple

from nbot.lab.summary import Spread, Summary
from nbot.language.names import short_name
from nbot.language.phrases import Language, words

RELATIONS_SHOWN = 8
ROUTES_SHOWN = 3
WIDEST_ANSWERS = 9
_BARS = "▁▂▃▄▅▆▇█"


class Table(NamedTuple):
    title: str
    header: list[str]
    rows: list[list[str]]


def tables(summary: Summary, language: Language) -> list[Table]:
    def label(key: str) -> str:
        return words(language, f"lab.{key}")

    names = summary.names
    speaking = [
        [
            names[who],
            _figure(share, "{:.0%}"),
            _bar(share.mean),
            _figure(summary.silence[who], "{:.0f}"),
        ]
        for who, share in summary.share.items()
    ]
    found = [
        Table(
            label("speaking"), [label("character"), label("share"), "", label("silence")], speaking
        )
    ]
    # A large cast shows those who are answered most.
    totals = {o: sum(row[o].mean for row in summary.answers.values() if o in row) for o in names}
    heard = [o for o in names if o in sorted(totals, key=lambda o: -totals[o])[:WIDEST_ANSWERS]]
    answering = [
        [short_name(names[who]), *(_figure(row[o], "{:.0%}") if o in row else "·" for o in heard)]
        for who, row in summary.answers.items()
    ]
    found.append(Table(label("answers"), ["", *(short_name(names[o]) for o in heard)], answering))
    drifting = [
        [
            summary.pair(cell),
            words(language, f"relation.{cell[2]}"),
            f"{path[0].mean:.0f}",
            _sparkline([point.mean for point in path]),
            _figure(path[-1], "{:.0f}"),
        ]
        for cell in summary.drifts()[:RELATIONS_SHOWN]
        if (path := summary.relations[cell])
    ]
    header = [label("pair"), "", label("start"), "", label("end")]
    found.append(Table(label("relations"), header, drifting))
    routes = [
        [
            fact,
            " → ".join(short_name(names.get(who, who)) for who in path),
            f"{share:.0%}",
            str(seed),
        ]
        for fact in summary.outcomes.facts
        for path, share, seed in summary.outcomes.routes(fact)[:ROUTES_SHOWN]
    ]
    header = list(map(label, ("fact", "route_heading", "of_runs", "seed")))
    found.append(Table(label("routes"), header, routes))
    if any(tension := summary.outcomes.tension(summary.turns)):
        bars = "".join(_BARS[round(level * (len(_BARS) - 1))] for level in tension[1:])
        row = [f"{summary.turns[0]}–{summary.turns[-1]}", bars, f"{max(tension):.2f}"]
        found.append(Table(label("tension"), [label("turn"), "", label("peak")], [row]))
    return [table for table in found if table.rows]


def _figure(spread: Spread, pattern: str) -> str:
    mean, low, high = map(pattern.format, spread)
    return mean if low == high else f"{mean} ({low.rstrip('%')}–{high.rstrip('%')})"


def _bar(share: float) -> str:
    return "█" * round(share * 20)


def _sparkline(levels: list[float]) -> str:
    low, span = min(levels), max(max(levels) - min(levels), 2)
    return "".join(_BARS[round((level - low) / span * (len(_BARS) - 1))] for level in levels)
