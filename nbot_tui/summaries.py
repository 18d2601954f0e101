"""A rehearsal's findings and tables, drawn the same way in the terminal and in the app."""

from collections.abc import Sequence

from rich import box
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from nbot.inputs import limits
from nbot.lab import tables
from nbot.lab.findings import findings_of
from nbot.lab.summary import Summary
from nbot.language.phrases import Language, Phrase
from nbot.language.text import clean


def summary_view(
    summary: Summary, language: Language, colour: str = "cyan", most_rows: int = limits.CAST
) -> Group:
    found = tables.tables(summary, language, most_rows)
    return findings_and_tables(findings_of(summary), found, language, colour)


def findings_and_tables(
    findings: Sequence[Phrase],
    found: Sequence[tables.Table],
    language: Language,
    colour: str = "cyan",
) -> Group:
    parts: list[RenderableType] = [Text(f"• {clean(each.render(language))}") for each in findings]
    for title, header, rows in found:
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
        for label in header:
            table.add_column(Text(label), overflow="fold")
        for row in rows:
            cells = list(map(Text, row))
            for cell in cells:
                cell.highlight_regex("[▁-█]+", colour)
            table.add_row(*cells)
        parts += [Text(), Text(title, "bold"), table]
    return Group(*parts, Text())
