"""Pages to read: help, and what /why and /prompt report."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Static

from nbot.phrases import Phrase, say
from nbot.session.events import Report
from nbot_tui.look import fitted, plain, stacked
from nbot_tui.screens.dialog import Dialog

if TYPE_CHECKING:
    from nbot_tui.app import NbotApp

_USAGE_WIDTH = 27


class Page(Dialog):
    AUTO_FOCUS = "#page"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("c", "copy", "key.copy")]

    def __init__(self, heading: Phrase, lines: Sequence[Content]) -> None:
        super().__init__()
        self.heading, self._text = heading, stacked(*lines)

    def body(self) -> ComposeResult:
        yield VerticalScroll(Static(self._text), id="page")

    def action_copy(self) -> None:
        self.app.copy_to_clipboard(self._text.plain)
        self.tell(say("app.copied"))


def dialog_for(app: NbotApp, report: Report) -> Dialog:
    if report.nodes:
        from nbot_tui.screens.search import Results

        return Results(report)
    styles = {"report.chosen": "bold $accent", "report.raw": "bold"}
    return Page(
        report.title, [app.look.say(line, styles.get(line.key, "")) for line in report.lines]
    )


def help_dialog(app: NbotApp) -> Dialog:
    look = app.look
    lines = [look.say("app.help_intro"), Content(), look.say("app.help_keys_title", "bold")]
    for row in look.words("app.help_keys").split("\n"):
        keys, _, meaning = row.partition("\t")
        lines.append(plain(fitted(keys, _USAGE_WIDTH), "$accent") + plain(meaning))
    lines += [Content(), look.say("report.help", "bold")]
    for command in app.desk.session.commands.values():
        usage = look.say(command.usage, "$accent")
        gap = _USAGE_WIDTH - usage.cell_length
        lines.append(
            usage
            + plain(" " * gap if gap > 0 else "\n" + " " * _USAGE_WIDTH)
            + look.say(command.summary)
        )
    return Page(say("key.help"), lines)
