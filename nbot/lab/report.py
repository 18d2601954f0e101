"""A rehearsal or an analysis as one offline HTML page: the findings that matter, then pictures."""

import base64
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from itertools import combinations
from pathlib import Path

from nbot.formats.exports.html import page_start
from nbot.group.models import DIMENSIONS
from nbot.lab import charts, drawings
from nbot.lab.analysis import Analysis
from nbot.lab.drawings import BLUE, GREY, MOST_PEOPLE, RED, Tie
from nbot.lab.findings import NOTABLE_DRIFT, weighed_findings
from nbot.lab.quotes import Finding
from nbot.lab.summary import Summary
from nbot.lab.tables import Table, tables
from nbot.lab.verdicts import findings_in, tables_of
from nbot.language.names import USER, short_name
from nbot.language.phrases import Language, Phrase, say, words

LEADING, CHARTED_RELATIONS, ROUTES_A_FACT, MOST_ROUTES = 5, 2, 2, 16
Picture = tuple[str, str]
"""What it shows, and its SVG."""


def report_page(
    title: str, summaries: Sequence[Summary], notes: Sequence[Phrase], language: Language
) -> str:
    parts = []
    for summary in sorted(
        summaries, key=lambda each: not each.baseline
    ):  # What changed is the news.
        parts.append(f"<h2>{escape(summary.title().render(language))}</h2>")
        pictures = _rehearsals_pictures(summary, language)
        parts += _section(weighed_findings(summary), pictures, tables(summary, language), language)
    return _page(words(language, "lab.report", title=title), parts, notes, language)


def analysis_page(analysis: Analysis, language: Language) -> str:
    whole = analysis.whole
    ranked = sorted(analysis.people, key=lambda who: -whole.lines[who])[:MOST_PEOPLE]
    names = {who: short_name(analysis.names[who]) for who in ranked}
    ties, most = [], max(whole.answers.values(), default=1)
    for a, b in combinations(names, 2):
        lines, warm, hostile = (
            each[a, b] + each[b, a] for each in (whole.answers, whole.warm, whole.hostile)
        )
        is_clear = abs(warm - hostile) >= max(2, lines / 20)
        colour = GREY if not is_clear else BLUE if warm > hostile else RED
        ties += [Tie(a, b, lines / (2 * most), colour)] if lines else []
    when, who_to = words(language, "lab.who_when"), words(language, "lab.map_of_lines")
    pictures = [
        (when, drawings.timeline(when, names, analysis.speakers)),
        (who_to, drawings.relation_map(who_to, names, ties)),
    ]
    parts = _section(findings_in(analysis), pictures, tables_of(analysis, language), language)
    return _page(
        words(language, "draft.title", title=analysis.title), parts, [say("draft.note")], language
    )


def _page(title: str, parts: Iterable[str], notes: Sequence[Phrase], language: Language) -> str:
    css = Path(__file__).with_name("report.css").read_text("utf-8")
    closing = (f'<p class="note">{escape(note.render(language))}</p>' for note in notes)
    return "\n".join([page_start(title, language, css), *parts, *closing, "</body>\n</html>\n"])


def _section(
    findings: Sequence[Finding],
    pictures: Iterable[Picture],
    found: Sequence[Table],
    language: Language,
) -> Iterator[str]:
    leading = sorted((each for each in findings if each.weight), key=lambda each: -each.weight)
    # Two findings that quote the same lines tell the same thing.
    quoted = [each.quotes for each in leading]
    leading = [
        each for n, each in enumerate(leading) if not each.quotes or each.quotes not in quoted[:n]
    ]
    yield f"<ol>{''.join(_finding(each, language) for each in leading[:LEADING])}</ol>"
    yield f'<div class="charts">{"".join(_image(*each) for each in pictures)}</div>'
    yield f"<details><summary>{escape(words(language, 'lab.all_figures'))}</summary><ul>"
    yield from (f"<li>{escape(each.phrase.render(language))}</li>" for each in findings)
    yield f"</ul>{''.join(map(_table, found))}</details>"


def _finding(finding: Finding, language: Language) -> str:
    lines = "".join(f"<p><b>{escape(name)}</b> {escape(text)}</p>" for name, text in finding.quotes)
    quoted = f"<blockquote>{lines}</blockquote>" if lines else ""
    has_seed = finding.seed is not None and (lines or "seed" not in finding.phrase.values)
    seed = f"<small>{escape(words(language, 'lab.from_seed', seed=finding.seed))}</small>"
    headline = f'<p class="finding">{escape(finding.phrase.render(language))}</p>'
    return f"<li>{headline}{quoted}{seed if has_seed else ''}</li>"


def _rehearsals_pictures(summary: Summary, language: Language) -> Iterator[Picture]:
    def label(key: str) -> str:
        return words(language, f"lab.{key}", seed=summary.seeds[0])

    compared = {"": summary}
    if summary.baseline:
        compared = {label("before"): summary.baseline, label("after"): summary}
    ranked = sorted(summary.share, key=lambda who: -summary.share[who].mean)[:MOST_PEOPLE]
    names = {who: short_name(summary.names[who]) for who in summary.share if who in ranked}
    title = label("who_when_seed")
    yield title, drawings.timeline(title, names, summary.runs[0].speakers)
    yield label("share_chart"), charts.shares(compared, names, language)
    yield label("tension"), charts.tension(compared, language)
    yield label("map"), drawings.relation_map(label("map"), names, _ties(summary))
    routes = [
        (fact, [short_name(summary.name_of(who)) for who in route.path], route.share)
        for fact in summary.outcomes.facts
        for route in [r for r in summary.outcomes.routes(fact) if r.path[-1] != USER][
            :ROUTES_A_FACT
        ]
    ]
    if routes:
        yield label("routes"), drawings.routes(label("routes"), routes[:MOST_ROUTES])
    for cell in summary.drifts()[:CHARTED_RELATIONS]:
        path = summary.relations[cell]
        if cell[2] != "familiarity" and abs(path[-1].mean - path[0].mean) >= NOTABLE_DRIFT / 2:
            yield summary.pair(cell), charts.drift(summary, cell, language)


def _ties(summary: Summary) -> list[Tie]:
    weights = dict(zip(DIMENSIONS, (0, 0.5, 0.5, -1), strict=True))
    closeness: dict[tuple[str, str], float] = {}
    for (a, b, dimension), path in summary.relations.items():
        closeness[a, b] = closeness.get((a, b), 0) + weights[dimension] * path[-1].mean / 100
    return [
        Tie(a, b, abs(level), BLUE if level > 0 else RED)
        for (a, b), level in closeness.items()
        if abs(level) >= 0.03
    ]


def _image(title: str, svg: str) -> str:
    # As an image, an SVG can run nothing, whatever the characters are called.
    encoded = base64.b64encode(svg.encode()).decode()
    return f'<img alt="{escape(title)}" src="data:image/svg+xml;base64,{encoded}">'


def _table(table: Table) -> str:
    rows = [
        "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in row) + "</tr>"
        for tag, row in [("th", table.header), *(("td", row) for row in table.rows)]
    ]
    return f"<h3>{escape(table.title)}</h3><table>{''.join(rows)}</table>"
