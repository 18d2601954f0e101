"""Pages to read: help, and what /why and /prompt report."""

from collections.abc import Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Static

from nbot.language.phrases import Phrase, say
from nbot.session.events import Report
from nbot_tui.frame.dialog import Dialog
from nbot_tui.frame.host import Host
from nbot_tui.frame.presenter import fitted, plain, stacked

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


def dialog_for(app: Host, report: Report) -> Dialog:
    if report.nodes:
        from nbot_tui.story.search import Results

        return Results(report)
    styles = {"report.chosen": "bold $accent", "report.raw": "bold"}
    styles |= {"drama.never_found": "bold $accent", "drama.found": "bold"}
    return Page(
        report.title, [app.presenter.say(line, styles.get(line.key, "")) for line in report.lines]
    )


def help_dialog(app: Host) -> Dialog:
    presenter = app.presenter
    lines = [
        presenter.say("app.help_intro"),
        Content(),
        presenter.say("app.help_keys_title", "bold"),
    ]
    for row in presenter.words("app.help_keys").split("\n"):
        keys, _, meaning = row.partition("\t")
        lines.append(plain(fitted(keys, _USAGE_WIDTH), "$accent") + plain(meaning))
    lines += [Content(), presenter.say("report.help", "bold")]
    for command in app.workspace.session.commands.values():
        usage = presenter.say(command.usage, "$accent")
        gap = _USAGE_WIDTH - usage.cell_length
        lines.append(
            usage
            + plain(" " * gap if gap > 0 else "\n" + " " * _USAGE_WIDTH)
            + presenter.say(command.summary)
        )
    return Page(say("key.help"), lines)
