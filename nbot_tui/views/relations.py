"""The relation matrix: each row's feeling about each column, with a cell's history."""

from typing import ClassVar

from rich.cells import cell_len
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import DataTable, Static

from nbot.group.models import DIMENSIONS
from nbot.inputs.validation import validated
from nbot.language.errors import located
from nbot.language.names import USER
from nbot.language.phrases import say
from nbot.session.spoilers import hides_effects
from nbot.story import slots
from nbot.story.scene import Feeling, Relation
from nbot.story.slots import feeling_slot, relation_slot, split_slot
from nbot_tui.frame.dialog import Dialog
from nbot_tui.frame.form import Field, Form, Values
from nbot_tui.frame.host import quoted
from nbot_tui.frame.presenter import brief_name, fitted, plain, stacked
from nbot_tui.story.panels import arrow

HISTORY = 50
NAME_WIDTH = 10
FULL_CELL, SINGLE_CELL = 14, 6


class RelationsDialog(Dialog):
    AUTO_FOCUS = "DataTable"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "edit", "key.edit", priority=True),
        Binding("d", "next_view", "key.dimension"),
    ]
    heading = "key.relations"

    def body(self) -> ComposeResult:
        self._people = [*self.state.cast, USER]
        fits = NAME_WIDTH + len(self._people) * (FULL_CELL + 2) < min(self.app.size.width - 4, 112)
        self._view = len(DIMENSIONS) if fits else DIMENSIONS.index("trust")
        self._caption, self._history = Static(classes="caption"), Static()
        self._table = DataTable[Text](fixed_columns=1, cursor_foreground_priority="renderable")
        yield from (self._caption, self._table, VerticalScroll(self._history, id="detail"))

    @property
    def _dimensions(self) -> tuple[str, ...]:
        return DIMENSIONS[self._view : self._view + 1] or DIMENSIONS

    @property
    def _pair(self) -> tuple[str, str] | None:
        row, column = self._table.cursor_coordinate
        return (
            (self._people[row], self._people[column - 1]) if column and row != column - 1 else None
        )

    async def reload(self) -> None:
        table, presenter, full = self._table, self.presenter, len(self._dimensions) > 1
        row, column = table.cursor_coordinate if table.row_count else (0, 2)
        names = [presenter.words(f"relation.{name}") for name in self._dimensions]
        self._caption.update(presenter.say("app.matrix_caption", dimensions=names))
        table.clear(columns=True)
        table.add_column(Text(), width=NAME_WIDTH)
        for who in self._people:
            name_width = min(NAME_WIDTH, cell_len(brief_name(self.state, who)))
            width = FULL_CELL if full else max(SINGLE_CELL, name_width)
            table.add_column(self._heading(who, width), width=width)
        for who in self._people:
            cells = (self._cell(who, about) for about in self._people)
            table.add_row(self._heading(who, NAME_WIDTH), *cells, height=2 if full else 1)
        table.styles.height = len(self._people) * (2 if full else 1) + 2
        table.move_cursor(row=row, column=column)
        await self.on_data_table_cell_highlighted()

    def _heading(self, who: str, width: int) -> Text:
        return Text(
            fitted(brief_name(self.state, who), width), f"bold {self.presenter.colour_of(who)}"
        )

    def _cell(self, who: str, about: str) -> Text:
        state, presenter, cell = self.state, self.presenter, Text(no_wrap=True)
        if who == about:
            return Text("  ·", presenter.palette.muted)
        for place, name in enumerate(self._dimensions):
            level = state.feeling(who, about, name)
            move = self.host.main_screen.relation_moves.get((who, about, name), 0)
            mark = ("*" if state.offset(who, about, name) else "") + arrow(move)
            if len(self._dimensions) > 1:
                cell.append(
                    ("\n" if place == 2 else "") + presenter.words(f"app.initial_{name}"),
                    presenter.palette.muted,
                )
            cell.append(
                f"{level:>3.0f}{mark}",
                ("bold underline " if move else "") + presenter.level_colour(name, level),
            )
            cell.append(" " * (2 - len(mark)))
        return cell

    async def on_data_table_cell_highlighted(self) -> None:
        if not (pair := self._pair):
            self._history.update(self.presenter.say("app.matrix_hint", "$text-muted"))
            return
        presenter, (a, b) = self.presenter, pair
        keys = [
            slot(a, b, name).key
            for slot in (relation_slot, feeling_slot)
            for name in self._dimensions
        ]
        lines = [
            presenter.name(a) + plain(" → ") + presenter.name(b),
            plain("   ").join(self._level(a, b, name) for name in DIMENSIONS),
        ]
        for node in await self.session.story.store.changed(keys, HISTORY):
            if node.kind == "root":
                lines.append(presenter.say("app.from_scene", "$text-muted"))
            unseen = say("drama.out_of_sight") if hides_effects(self.session, node) else None
            for key, old, new, reason in node.changes if node.kind != "root" else ():
                if key in keys:
                    name = say(f"relation.{split_slot(key)[2]}")
                    mark = "*" if slots.FEELING.covers(key) else ""
                    lines.append(
                        presenter.say(
                            "app.history_line",
                            turn=node.turn,
                            dimension=name,
                            mark=mark,
                            old=old or 0,
                            new=new or 0,
                            reason=unseen or reason or "",
                        )
                    )
        self._history.update(stacked(*lines))

    def _level(self, a: str, b: str, name: str) -> Content:
        level, offset = self.state.relation(a, b, name), self.state.offset(a, b, name)
        text = f"{self.presenter.words(f'relation.{name}')} {level:g}" + (
            f" ({offset:+g}*)" if offset else ""
        )
        return plain(text, self.presenter.level_colour(name, level))

    async def action_next_view(self) -> None:
        self._view = (self._view + 1) % (len(DIMENSIONS) + 1)
        await self.reload()

    def on_data_table_cell_selected(self) -> None:
        self.action_edit()

    def action_edit(self) -> None:
        if not (pair := self._pair):
            return
        state, (a, b) = self.state, pair
        labels = {name: say(f"relation.{name}") for name in DIMENSIONS}
        fields = [
            Field(name, state.relation(a, b, name), label=labels[name]) for name in DIMENSIONS
        ]
        fields += [
            Field(
                f"own_{name}",
                state.offset(a, b, name),
                label=say("form.one_sided", dimension=labels[name]),
            )
            for name in DIMENSIONS
        ]

        async def save(values: Values) -> None:
            shared = validated(
                Relation, {"between": pair} | {n: values[n] or 0 for n in DIMENSIONS}
            )
            with located(self.presenter.words("form.one_sided", dimension="").strip()):
                own = validated(
                    Feeling,
                    {"who": a, "about": b} | {n: values[f"own_{n}"] or 0 for n in DIMENSIONS},
                )
            entries = []
            for name in DIMENSIONS:
                cell, reason = f"{quoted(a)} {quoted(b)} {name}", values["reason"]
                if round(getattr(shared, name) - state.relation(a, b, name), 2):
                    entries.append(f"/relation {cell} {getattr(shared, name):.2f} {reason}".strip())
                if step := round(getattr(own, name) - state.offset(a, b, name), 2):
                    entries.append(f"/feel {cell} {step:+.2f} {reason}".strip())
            if entries:
                await self.director.play_now(*entries)

        heading = say("general.verbatim", text=f"{state.name_of(a)} → {state.name_of(b)}")
        self.app.push_screen(Form(heading, [*fields, Field("reason")], save))
