"""The lines above the composer that say what went wrong, or what a command did."""

from textual.widgets import Static

from nbot.phrases import Phrase
from nbot_tui.look import plain, stacked
from nbot_tui.widgets.hosted import Hosted

NOTICES_SHOWN = 3


class Notices(Hosted, Static):
    def __init__(self) -> None:
        super().__init__()
        self._told: list[tuple[Phrase, bool]] = []

    def tell(self, phrase: Phrase, *, error: bool = False) -> None:
        if (phrase, error) not in self._told:
            self._told = [*self._told, (phrase, error)][-NOTICES_SHOWN:]
        self.redraw()

    def clear(self) -> None:
        self._told = []
        self.redraw()

    def redraw(self) -> None:
        lines = (
            plain(
                f"{'✗' if error else '•'} {self.look.words(phrase)}",
                "$error" if error else "$accent",
            )
            for phrase, error in self._told
        )
        self.update(stacked(*lines))
        self.display = bool(self._told)
