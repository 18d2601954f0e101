"""Finding a message, and jumping to it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from textual.content import Content

from nbot.phrases import say
from nbot.session.events import Report
from nbot.story.nodes import Node
from nbot_tui.look import plain
from nbot_tui.screens.dialog import Dialog, ListDialog
from nbot_tui.screens.form import ask

if TYPE_CHECKING:
    from nbot_tui.app import NbotApp


def search_form(app: NbotApp) -> Dialog:
    async def search(text: str) -> None:
        app.call_later(app.director.play, f"/search {text}")

    return ask(say("command.search"), search)


class Results(ListDialog[Node]):
    def __init__(self, report: Report) -> None:
        super().__init__()
        self.heading, self._report = report.title, report

    async def rows(self) -> list[tuple[Content, Node]]:
        return list(zip(map(self.look.say, self._report.lines), self._report.nodes, strict=True))

    async def detail(self, item: Node) -> Content:
        return plain(item.message.text if item.message else "")

    async def choose(self, item: Node) -> None:
        self.close_all()
        transcript = self.host.story_screen.transcript
        await transcript.show_place((item.depth, 0))
        await transcript.choose(item)
        transcript.focus()
