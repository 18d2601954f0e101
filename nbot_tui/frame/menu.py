"""A menu of things to do, which narrows as the user types."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from textual.content import Content

from nbot.language.phrases import Phrase
from nbot.language.text import fold
from nbot_tui.frame.dialog import FilteredDialog
from nbot_tui.frame.presenter import fitted, plain


class MenuItem(NamedTuple):
    label: Phrase
    run: Callable[[], Any]
    note: Phrase | None = None
    current: bool = False


class Menu(FilteredDialog[MenuItem]):
    DEFAULT_CLASSES = "small wide"

    def __init__(self, heading: Phrase, items: Sequence[MenuItem]) -> None:
        super().__init__()
        self.heading, self._offered = heading, items

    async def rows(self) -> list[tuple[Content, MenuItem]]:
        wanted = fold(self.filter.value).split()
        labels = [self.presenter.words(item.label) for item in self._offered]
        width = max((Content(label).cell_length for label in labels), default=0)
        if any(item.note for item in self._offered):
            width = min(width, 24)
        rows = [
            (
                plain(f"{'●' if item.current else ' '} {fitted(label, width)}  ")
                + self.presenter.say(item.note, "$text-muted")
                if item.note
                else plain(f"{'●' if item.current else ' '} {label}"),
                item,
            )
            for label, item in zip(labels, self._offered, strict=True)
        ]
        return [row for row in rows if all(word in fold(row[0].plain) for word in wanted)]

    def first_place(self) -> int:
        return next((place for place, item in enumerate(self.items) if item.current), 0)

    async def choose(self, item: MenuItem) -> None:
        self.action_close()
        self.app.call_later(item.run)
