"""The command palette, and the small menus that choose one thing."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from nbot.errors import NbotError
from nbot.group.models import STRATEGIES
from nbot.lab.exporting import FORMATS
from nbot.phrases import LANGUAGES, Language, Phrase, say, verbatim
from nbot_tui.screens import DESTINATIONS
from nbot_tui.screens.dialog import Dialog
from nbot_tui.screens.menu import Menu, MenuItem
from nbot_tui.widgets.hosted import quoted
from nbot_tui.widgets.key_bar import key_label

if TYPE_CHECKING:
    from nbot_tui.app import NbotApp

_NEED_NOTHING = ("go", "narrate", "undo", "redo", "retry", "flip", "why")


def palette(app: NbotApp) -> Dialog:
    screen = app.story_screen
    items = [
        MenuItem(
            say(f"key.{name}"),
            partial(screen.action_open, name),
            say("app.with_key", about=say(f"app.about_{name}"), keys=key_label(key))
            if key
            else say(f"app.about_{name}"),
        )
        for name, (_, key) in DESTINATIONS.items()
        if name != "palette"
    ]
    items += [
        MenuItem(say("key.sidebar"), screen.action_sidebar, verbatim("^B")),
        MenuItem(say("key.quit"), app.exit, verbatim("^Q")),
    ]
    for name, command in app.desk.session.commands.items():
        if name in _NEED_NOTHING:
            items.append(
                MenuItem(command.usage, partial(app.director.play, f"/{name}"), command.summary)
            )
        elif name not in (*DESTINATIONS, "record"):
            items.append(
                MenuItem(command.usage, partial(screen.start_entry, f"/{name} "), command.summary)
            )
    return Menu(say("key.palette"), items)


def _command_menu(
    app: NbotApp,
    command: str,
    options: Iterable[tuple[str, Phrase, Phrase | None]],
    current: object = None,
) -> Dialog:
    items = [
        MenuItem(
            label, partial(app.director.play, f"/{command} {quoted(value)}"), note, value == current
        )
        for value, label, note in options
    ]
    return Menu(say(f"key.{command}"), items)


def strategy_menu(app: NbotApp) -> Dialog:
    options = [(name, say(f"rule.{name}"), say(f"app.strategy_{name}")) for name in STRATEGIES]
    return _command_menu(app, "strategy", options, app.desk.session.state.config.speaker_strategy)


def plot_menu(app: NbotApp) -> Dialog:
    state = app.desk.session.state
    if not state.plot:
        return Menu(
            say("key.plot"),
            [MenuItem(say("form.add_plot"), partial(app.story_screen.action_open, "set_up"))],
        )
    options = [
        (node.id, verbatim(node.label), verbatim(node.summary or " ")) for node in state.plot
    ]
    none = ("none", say("note.no_plot"), None)
    return _command_menu(app, "plot", [*options, none], state.values.get("plot_node", "none"))


def theme_menu(app: NbotApp) -> Dialog:
    return _command_menu(
        app, "theme", [(name, verbatim(name), None) for name in app.desk.themes], app.desk.theme
    )


def export_menu(app: NbotApp) -> Dialog:
    return _command_menu(
        app, "export", [(name, verbatim(name), say(f"app.format_{name}")) for name in FORMATS]
    )


def language_menu(app: NbotApp) -> Dialog:
    async def use(language: Language) -> None:
        app.desk.options = replace(app.desk.options, language=language)
        try:
            app.desk.remember({("lang",): language})
        except NbotError as error:
            app.story_screen.notices.tell(error.phrase)
        await app.story_screen.redraw()

    items = [
        MenuItem(say(f"form.language_{each}"), partial(use, each), None, each == app.desk.language)
        for each in LANGUAGES
    ]
    return Menu(say("key.language"), items)
