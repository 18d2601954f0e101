"""`nbot` and `nbot play`."""

import asyncio
import gc
from argparse import Namespace

from nbot.language.phrases import words
from nbot_tui.cli.flags import options_from
from nbot_tui.cli.output import Status, progress_bar
from nbot_tui.workspace import Workspace

STUB_PACE = 0.025
"""Seconds between the stub's words."""


def play(arguments: Namespace) -> int:
    workspace = Workspace(options_from(arguments, interactive=True), arguments.theme, STUB_PACE)
    return asyncio.run(_play(workspace))


async def _play(workspace: Workspace) -> int:
    async with workspace:
        with progress_bar(words(workspace.language, "save.upgrading")) as progress:
            await workspace.start(progress)
        # What is loaded by now lives to the end, and collecting it would stall the screen.
        gc.freeze()
        from nbot_tui.app import NbotApp

        gc.freeze()
        app = NbotApp(workspace)
        app.exit_on_signals()
        await app.run_async()
        return app.return_code or Status.OK
