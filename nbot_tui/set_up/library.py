"""The library: find cards and lorebooks, tick some, and start a story with them."""

import asyncio
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any, ClassVar

from textual.binding import Binding, BindingType
from textual.content import Content

from nbot.formats import library
from nbot.formats.assembly import assemble
from nbot.formats.library import Item
from nbot.inputs.files import path_from
from nbot.language.errors import refuse
from nbot.language.phrases import say, verbatim
from nbot_tui.frame.dialog import Confirm, FilteredDialog
from nbot_tui.frame.form import Field, Form, Values, ask
from nbot_tui.frame.presenter import fitted, plain, stacked

SHOWN = 100
"""The rest are reached by typing."""
NAME_WIDTH, KIND_WIDTH = 28, 10


class LibraryDialog(FilteredDialog[Item]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "pick", "key.tick"),
        Binding("ctrl+s", "finish", "key.use_ticked"),
        Binding("ctrl+o", "add", "key.add"),
        Binding("ctrl+x", "remove", "key.remove", priority=True),
    ]
    heading, placeholder = "key.library", "library.filter"

    def __init__(self, then: Callable[[list[Path]], Awaitable[Any]] | None = None) -> None:
        """With no `then`, what is ticked starts a story."""
        super().__init__()
        self._then, self._ticked = then, list[Item]()

    async def rows(self) -> list[tuple[Content, Item]]:
        self.when_empty = "form.no_match" if self.filter.value else "library.nothing"
        kinds = ("card", "lorebook") if self._then else ()
        return [
            (self._row(item), item) for item in library.search(self.filter.value, SHOWN, *kinds)
        ]

    def _row(self, item: Item) -> Content:
        box, style = ("[x]", "$accent") if item in self._ticked else ("[ ]", "")
        kind = fitted(self.presenter.words(f"library.{item.kind}"), KIND_WIDTH)
        name = plain(f"{box} {fitted(item.name, NAME_WIDTH)} ", style)
        return name + plain(kind + ", ".join(item.tags[:8]), "$text-muted")

    async def detail(self, item: Item) -> Content:
        names = [each.name for each in self._ticked] or say("general.nothing")
        return stacked(self.presenter.say("form.ticked", "$accent", names=names), plain(item.about))

    async def choose(self, item: Item) -> None:
        others = [each for each in self._ticked if each != item]
        if item.kind == "persona":
            others = [each for each in others if each.kind != "persona"]
        self._ticked = others if item in self._ticked else [*others, item]
        self.filter.select_all()  # The next name can be typed at once.
        await self.reload()

    def action_add(self) -> None:
        async def add(typed: str) -> None:
            if not typed:
                raise refuse("form.needs_text")
            added = await asyncio.to_thread(library.add, [path_from(typed, Path())])
            problems = added.problems[:2]
            self.tell(
                say("library.with_problems", added=added.summary, problems=problems)
                if problems
                else added.summary
            )

        example = self.presenter.words("library.path_example")
        self.app.push_screen(ask(say("library.ask_path"), add, example=example))

    def action_remove(self) -> None:
        if not (item := self.item):
            return

        async def remove() -> None:
            library.remove(item)
            self._ticked = [each for each in self._ticked if each != item]

        self.app.push_screen(Confirm(say("library.confirm_remove", name=item.name), remove))

    async def action_finish(self) -> None:
        async def finish() -> None:
            if not (items := self._ticked or list(filter(None, [self.item]))):
                raise refuse("form.tick_first")
            if self._then:
                await self._then([item.path for item in items])
                self.action_close()
            else:
                self.app.push_screen(self._start_form(items))

        await self.attempt(finish)

    def _start_form(self, items: list[Item]) -> Form:
        workspace = self.host.workspace
        scene = assemble([item.path for item in items], workspace.options.settings, [])
        greeters = {m.id: verbatim(m.name) for m in scene.cast if m.greeting or m.group_greetings}
        current = scene.user.name if scene.user else ""
        personas = {current: verbatim(current) if current else say("story.guest")}
        personas |= {
            each.name: verbatim(each.name) for each in library.search("", SHOWN, "persona")
        }
        fields = [Field("title", scene.title), Field("you", current, personas)]
        fields += [Field("greeter", next(iter(greeters)), greeters)] if greeters else []

        async def start(values: Values) -> None:
            name = values.pop("you")
            user = scene.user if name == current else library.persona_named(name)
            await self.host.main_screen.switch_to(
                scene=scene.model_copy(update={**values, "user": user})
            )
            if user:
                workspace.remember({("user",): user.model_dump()})
            self.close_all()

        return Form(say("library.start"), fields, start)
