"""The lines above the composer that say what went wrong, or what a command did."""

from textual.content import Content
from textual.widgets import Static

from nbot.language.phrases import Phrase
from nbot_tui.frame.host import Hosted
from nbot_tui.frame.presenter import marked, stacked

NOTICES_SHOWN = 3


def notice_line(text: str, error: bool) -> Content:
    return marked("✗", text, "$error") if error else marked("•", text, "$accent")


class Notices(Hosted, Static):
    def __init__(self) -> None:
        super().__init__()
        self._told: list[tuple[Phrase, bool]] = []

    def tell(self, phrase: Phrase, *, error: bool = False) -> None:
        if (phrase, error) not in self._told:
            self._told = [*self._told, (phrase, error)][-NOTICES_SHOWN:]
        self.redraw()

    def forget(self, key: str) -> None:
        self._told = [each for each in self._told if each[0].key != key]

    def clear(self) -> None:
        self._told = []
        self.redraw()

    def redraw(self) -> None:
        lines = (notice_line(self.presenter.words(phrase), error) for phrase, error in self._told)
        self.update(stacked(*lines))
        self.display = bool(self._told)
