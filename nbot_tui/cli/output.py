"""Results go to standard output and messages to standard error, both without control codes."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import IntEnum

from nbot.phrases import Language, Phrase
from nbot.text import clean


class Status(IntEnum):
    OK = 0
    FAILED = 1
    BAD_INPUT = 2
    INTERRUPTED = 130
    PIPE_CLOSED = 141


def show(text: str) -> None:
    sys.stdout.write(clean(text) + "\n")


def tell(phrase: Phrase, language: Language) -> None:
    sys.stderr.write(f"nbot: {clean(phrase.render(language))}\n")


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    """Gives a function to call with how much is done, of how much. Drawn only on a terminal."""
    from rich.console import Console
    from rich.progress import Progress

    hidden = not sys.stderr.isatty()
    with Progress(console=Console(stderr=True), transient=True, disable=hidden) as bar:
        task = bar.add_task(label, total=None)

        def report(done: int, total: int) -> None:
            if done % (total // 500 + 1) == 0:
                bar.update(task, completed=done, total=total)

        yield report
