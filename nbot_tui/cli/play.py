"""`nbot` and `nbot play`."""

import asyncio
from argparse import Namespace

from nbot_tui.cli.flags import options_from
from nbot_tui.cli.output import Status
from nbot_tui.desk import Desk

STUB_PACE = 0.025
"""Seconds between the stub's words."""


def play(arguments: Namespace) -> int:
    desk = Desk(options_from(arguments, interactive=True), arguments.theme, STUB_PACE)
    return asyncio.run(_play(desk))


async def _play(desk: Desk) -> int:
    async with desk:
        await desk.start()
        from nbot_tui.app import NbotApp

        app = NbotApp(desk)
        app.exit_on_signals()
        await app.run_async()
        return app.return_code or Status.OK
