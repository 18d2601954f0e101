"""A list that narrows as the user types."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar, NamedTuple

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import Input

from nbot.language.phrases import Phrase
from nbot.language.text import fold
from nbot_tui.frame.dialog import ListDialog
from nbot_tui.frame.presenter import fitted, plain


class MenuItem(NamedTuple):
    label: Phrase
    run: Callable[[], Any]
    note: Phrase | None = None
    current: bool = False


class Menu(ListDialog[MenuItem]):
    DEFAULT_CLASSES = "small wide"
    AUTO_FOCUS = "Input"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "pick", "key.select"),
        Binding("up", "move(-1)", "key.choose", key_display="↑↓"),
        Binding("down", "move(1)", show=False),
    ]
    when_empty = "form.no_match"

    def __init__(self, heading: Phrase, items: Sequence[MenuItem]) -> None:
        super().__init__()
        self.heading, self._offered = heading, items

    def body(self) -> ComposeResult:
        self._filter = Input(placeholder=self.presenter.words("form.type_to_filter"), compact=True)
        self._filter.cursor_blink = False
        yield self._filter
        yield from super().body()

    async def rows(self) -> list[tuple[Content, MenuItem]]:
        wanted = fold(self._filter.value).split()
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

    async def on_input_changed(self) -> None:
        self.choices.highlighted = None
        await self.reload()

    def action_move(self, step: int) -> None:
        self.choices.action_cursor_down() if step > 0 else self.choices.action_cursor_up()

    async def on_input_submitted(self) -> None:
        await self.action_pick()

    async def action_pick(self) -> None:
        await self.on_option_list_option_selected()

    async def choose(self, item: MenuItem) -> None:
        self.action_close()
        self.app.call_later(item.run)
