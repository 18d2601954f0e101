"""A rehearsal as one offline HTML page, with charts drawn by pygal."""

import base64
from collections.abc import Iterator, Mapping, Sequence
from html import escape
from pathlib import Path
from typing import Any

import pygal
from pygal.style import Style

from nbot.formats.exports.html import page_start
from nbot.lab.findings import findings_of
from nbot.lab.summary import Cell, Spread, Summary
from nbot.lab.tables import Table, tables
from nbot.language.names import short_name
from nbot.language.phrases import Language, Phrase, words

CHARTED_RELATIONS = 4
_BLUE, _PALE, _GREY = "#2b6cb0", "#8fb6e0", "#b5b0a8"


def report_page(
    title: str, summaries: Sequence[Summary], notes: Sequence[Phrase], language: Language
) -> str:
    css = Path(__file__).with_name("report.css").read_text("utf-8")
    parts = [page_start(words(language, "lab.report", title=title), language, css)]
    parts += [f'<p class="note">{escape(note.render(language))}</p>' for note in notes]
    for summary in summaries:
        findings = "".join(
            f"<li>{escape(each.render(language))}</li>" for each in findings_of(summary)
        )
        parts.append(f"<h2>{escape(summary.title().render(language))}</h2><ul>{findings}</ul>")
        parts.append(f'<div class="charts">{"".join(_charts(summary, language))}</div>')
        parts += map(_table, tables(summary, language))
    return "\n".join([*parts, "</body>\n</html>\n"])


def _charts(summary: Summary, language: Language) -> Iterator[str]:
    """A what-if is drawn beside the runs without it."""
    compared = {"": summary}
    if summary.baseline:
        as_written, what_if = (words(language, f"lab.{key}") for key in ("as_written", "what_if"))
        compared = {as_written: summary.baseline, what_if: summary}
    names = {who: short_name(summary.names[who]) for who in summary.share}
    shares = {label: each.share for label, each in compared.items()}
    silences = {label: each.silence for label, each in compared.items()}
    yield _bars(words(language, "lab.share_chart"), names, shares, 100)
    yield _bars(words(language, "lab.silence"), names, silences, 1)
    yield _tension(compared, language)
    for cell in summary.drifts()[:CHARTED_RELATIONS]:
        yield _path(summary, cell, language)


def _bars(
    title: str, names: Mapping[str, str], series: Mapping[str, Mapping[str, Spread]], scale: int
) -> str:
    colours = (_GREY, _PALE)[-len(series) :]
    chart = _chart(pygal.Bar, title, colours, x_label_rotation=30 if len(names) > 5 else 0)
    highest = max((s.high for figures in series.values() for s in figures.values()), default=0)
    chart.range, chart.show_legend = (0, max(1, 1.05 * scale * highest)), len(series) > 1
    chart.x_labels = list(names.values())
    for label, figures in series.items():
        bars = (figures.get(who, Spread(0, 0, 0)) for who in names)
        chart.add(
            label,
            [
                {"value": scale * mean, "ci": {"low": scale * low, "high": scale * high}}
                for mean, low, high in bars
            ],
        )
    return _image(chart, title)


def _tension(compared: Mapping[str, Summary], language: Language) -> str:
    title = words(language, "lab.tension")
    chart = _chart(pygal.XY, title, (_GREY, _BLUE)[-len(compared) :], show_dots=False, range=(0, 1))
    chart.x_title, chart.show_legend = words(language, "lab.turn"), len(compared) > 1
    for label, summary in compared.items():
        chart.add(
            label,
            list(zip(summary.turns, summary.outcomes.tension(summary.turns), strict=True))[1:],
        )
    return _image(chart, title)


def _path(summary: Summary, cell: Cell, language: Language) -> str:
    title = f"{summary.pair(cell)}: {words(language, f'relation.{cell[2]}')}"
    chart = _chart(pygal.XY, title, (_BLUE, _PALE, _GREY), show_dots=False)
    chart.x_title = words(language, "lab.turn")
    means, lows, highs = (
        list(zip(summary.turns, levels, strict=False))
        for levels in zip(*summary.relations[cell], strict=True)
    )
    lines = {"mean": means, "spread": [*lows, *reversed(highs)]}
    if (before := summary.baseline) and cell in before.relations:
        levels = (each.mean for each in before.relations[cell])
        lines["as_written"] = list(zip(before.turns, levels, strict=False))
    for key, points in lines.items():
        chart.add(words(language, f"lab.{key}"), points)
    return _image(chart, title)


def _chart(kind: Any, title: str, colours: tuple[str, ...], **options: Any) -> Any:
    style = Style(
        background="white",
        plot_background="white",
        colors=colours,
        opacity=1,
        stroke_opacity=1,
        stroke_width=2.5,
        guide_stroke_color="#ddd",
        major_guide_stroke_color="#ddd",
        ci_colors=("#222",),
        font_family="sans-serif",
        title_font_size=16,
        label_font_size=12,
        major_label_font_size=12,
    )
    return kind(
        title=title,
        style=style,
        width=520,
        height=300,
        legend_at_bottom=True,
        truncate_legend=-1,
        js=[],
        max_scale=6,
        **options,
    )


def _image(chart: Any, title: str) -> str:
    chart.legend_at_bottom_columns = len(chart.raw_series)
    # As an image, an SVG can run nothing, whatever the characters are called.
    encoded = base64.b64encode(chart.render()).decode()
    return f'<img alt="{escape(title)}" src="data:image/svg+xml;base64,{encoded}">'


def _table(table: Table) -> str:
    rows = [
        "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in row) + "</tr>"
        for tag, row in [("th", table.header), *(("td", row) for row in table.rows)]
    ]
    return f"<h3>{escape(table.title)}</h3><table>{''.join(rows)}</table>"
