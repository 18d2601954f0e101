"""Making a database file: it appears under its name only once it is whole, and replaces nothing."""

import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from itertools import count
from pathlib import Path

from nbot.inputs.in_use import beside
from nbot.language.phrases import say
from nbot.language.text import slug
from nbot.storage.faults import explained, save_error

SUFFIX = ".nbot"


def free_path(folder: Path, title: str, suffix: str = SUFFIX) -> Path:
    stem = re.sub(r"-\d+$", "", slug(title)[:40]) or "story"
    names = (f"{stem}{f'-{number}' if number > 1 else ''}{suffix}" for number in count(1))
    return next(folder / name for name in names if not (folder / name).exists())


def check_free(path: Path) -> None:
    if os.path.lexists(path):
        raise save_error(path, say("save.exists"))


@contextmanager
def new_file(path: Path) -> Iterator[sqlite3.Connection]:
    partial = path.with_name(f".{path.name}.{os.getpid()}.part")
    with explained(path):
        check_free(path)
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with closing(sqlite3.connect(partial, check_same_thread=False)) as database:
                database.execute("PRAGMA journal_mode = OFF")
                yield database
                database.commit()
                database.execute("PRAGMA journal_mode = DELETE")  # A copy has its source's mode.
            check_free(path)
            remove_companions(path)  # Left by another file, they would be replayed into this one.
            partial.rename(path)
        finally:
            with suppress(OSError):
                partial.unlink()


def remove_companions(path: Path) -> None:
    for kind in ("wal", "shm", "journal"):
        beside(path, kind).unlink(missing_ok=True)
