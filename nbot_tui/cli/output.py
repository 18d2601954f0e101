"""Results go to standard output and messages to standard error, both without control codes."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from enum import IntEnum
from typing import TYPE_CHECKING

from nbot.language.phrases import Language, Phrase
from nbot.language.text import clean

if TYPE_CHECKING:
    from rich.progress import Progress


class Status(IntEnum):
    OK = 0
    FAILED = 1
    BAD_INPUT = 2
    PIPE_CLOSED = 141


def show(text: str) -> None:
    sys.stdout.write(clean(text) + "\n")


def tell(phrase: Phrase, language: Language) -> None:
    sys.stderr.write(f"nbot: {clean(phrase.render(language))}\n")


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    """Gives a function to call with how much is done, of how much.

    The bar is drawn only on a terminal, from the first call until all is done.
    """
    with ExitStack() as shown:
        bar: Progress | None = None

        def report(done: int, total: int) -> None:
            nonlocal bar
            if not sys.stderr.isatty():
                return
            if done >= total:
                shown.close()
                bar = None
            elif not bar:
                bar = shown.enter_context(_new_bar())
                bar.add_task(label, completed=done, total=total)
            else:
                bar.update(bar.task_ids[0], completed=done, total=total)

        yield report


def _new_bar() -> Progress:
    from rich.console import Console
    from rich.progress import Progress

    return Progress(console=Console(stderr=True), transient=True)
