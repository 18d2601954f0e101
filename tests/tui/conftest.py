from contextlib import asynccontextmanager

import pytest

from nbot.formats.settings import load_settings
from nbot.session.startup import Options
from nbot_tui.app import NbotApp, press_keys
from nbot_tui.workspace import Workspace
from tests.support.table import Table


class Person:
    """Someone at the app, who has only the keyboard and the screen."""

    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    @property
    def table(self):
        return Table(self.app.workspace.session)

    @property
    def screen(self):
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    async def press(self, *keys):
        await press_keys(self.pilot, keys)

    async def write(self, text, *then):
        """Text goes in at once, as a key at a time would make the tests slow."""
        field = self.app.focused
        (field.insert if hasattr(field, "document") else field.insert_text_at_cursor)(text)
        await self.press(*then)

    async def send(self, *entries):
        for entry in entries:
            await self.write(entry, "enter")

    async def until(self, text):
        for _ in range(2000):
            if text in self.screen:
                return
            await self.pilot.pause(0.01)
        pytest.fail(f"{text!r} never came:\n{self.screen}")

    async def pick(self, label):
        """Go down the open list to a row, and press Enter."""
        choices = self.app.screen.choices
        place = next(n for n, each in enumerate(choices.options) if label in str(each.prompt))
        await self.press("home", *["down"] * place, "enter")


@pytest.fixture
def sit():
    @asynccontextmanager
    async def sitting(*files, size=(120, 40), theme=None, **options):
        options = {"seed": 0, "now": "2026-01-01T19:00Z", **options} if files else options
        async with Workspace(
            Options(files, interactive=True, settings=load_settings(), **options), theme
        ) as workspace:
            await workspace.start()
            async with NbotApp(workspace).run_test(size=size) as pilot:
                await press_keys(pilot, ())
                yield Person(pilot)

    return sitting
