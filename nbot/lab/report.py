"""A rehearsal as one offline HTML page, with charts drawn by pygal."""

import base64
from collections.abc import Iterator, Mapping, Sequence
from html import escape
from pathlib import Path
from typing import Any

import pygal
from pygal.style import Style

from nbot.formats.exports.html import page_start
from nbot.lab.summary import Spread, Summary
from nbot.lab.tables import Table, tables
from nbot.phrases import Language, Phrase, words

CHARTED_RELATIONS = 4
_BLUE, _PALE = "#2b6cb0", "#a9c4e2"


def report_page(
    title: str, summaries: Sequence[Summary], notes: Sequence[Phrase], language: Language
) -> str:
    css = Path(__file__).with_name("report.css").read_text("utf-8")
    parts = [page_start(words(language, "lab.report", title=title), language, css)]
    parts += [f'<p class="note">{escape(note.render(language))}</p>' for note in notes]
    for summary in summaries:
        findings = "".join(
            f"<li>{escape(each.render(language))}</li>" for each in summary.findings()
        )
        parts.append(f"<h2>{escape(summary.title().render(language))}</h2><ul>{findings}</ul>")
        parts.append(f'<div class="charts">{"".join(_charts(summary, language))}</div>')
        parts += map(_table, tables(summary, language))
    return "\n".join([*parts, "</body>\n</html>\n"])


def _charts(summary: Summary, language: Language) -> Iterator[str]:
    yield _bars(words(language, "lab.share_chart"), summary, summary.share, 100)
    yield _bars(words(language, "lab.silence"), summary, summary.silence, 1)
    for cell in summary.drifts()[:CHARTED_RELATIONS]:
        title = f"{summary.pair(cell)}: {words(language, f'relation.{cell[2]}')}"
        chart = _chart(pygal.XY, title, (_BLUE, _PALE, _PALE), show_dots=False)
        chart.x_title = words(language, "lab.turn")
        for levels in zip(*summary.relations[cell], strict=True):
            chart.add(
                "", list(zip(summary.turns, levels, strict=False)), stroke_style={"width": 2.5}
            )
        yield _image(chart, title)


def _bars(title: str, summary: Summary, figures: Mapping[str, Spread], scale: int) -> str:
    chart = _chart(pygal.Bar, title, (_PALE,), x_label_rotation=30 if len(figures) > 5 else 0)
    chart.range = (0, max([1, *(1.05 * scale * each.high for each in figures.values())]))
    chart.x_labels = [summary.names[who] for who in figures]
    chart.add(
        "",
        [
            {"value": scale * s.mean, "ci": {"low": scale * s.low, "high": scale * s.high}}
            for s in figures.values()
        ],
    )
    return _image(chart, title)


def _chart(kind: Any, title: str, colours: tuple[str, ...], **options: Any) -> Any:
    style = Style(
        background="white",
        plot_background="white",
        colors=colours,
        opacity=1,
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
        show_legend=False,
        js=[],
        max_scale=6,
        **options,
    )


def _image(chart: Any, title: str) -> str:
    # As an image, an SVG can run nothing, whatever the characters are called.
    encoded = base64.b64encode(chart.render()).decode()
    return f'<img alt="{escape(title)}" src="data:image/svg+xml;base64,{encoded}">'


def _table(table: Table) -> str:
    rows = [
        "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in row) + "</tr>"
        for tag, row in [("th", table.header), *(("td", row) for row in table.rows)]
    ]
    return f"<h3>{escape(table.title)}</h3><table>{''.join(rows)}</table>"
