"""The files that SQLite has open in this process, which nothing else here may open.

Closing any descriptor of a file cancels all of a process's POSIX locks on it. Another nbot would
then take the save for abandoned, and delete its log. Files are compared by what they are, since
one file can have several names.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

Identity = tuple[int, int]


class _Database(NamedTuple):
    identity: Identity | None
    shared_memory: Path
    log: Path


_open: list[_Database] = []


def identity_of(path: Path) -> Identity | None:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_dev, status.st_ino


def beside(path: Path, kind: str) -> Path:
    """One of the files that SQLite keeps next to a database."""
    path = path.resolve()
    return path.with_name(f"{path.name}-{kind}")


@contextmanager
def holding(path: Path) -> Iterator[None]:
    """For as long as SQLite has this database open."""
    _open.append(database := _Database(identity_of(path), beside(path, "shm"), beside(path, "wal")))
    try:
        yield
    finally:
        _open.remove(database)


def is_database(path: Path) -> bool:
    identity = identity_of(path)
    return identity is not None and any(each.identity == identity for each in _open)


def is_held(path: Path) -> bool:
    """Whether it is an open database, or a file that belongs to one."""
    if not _open or (identity := identity_of(path)) is None:
        return False
    companions = (file for each in _open for file in (each.shared_memory, each.log))
    return is_database(path) or identity in map(identity_of, companions)
