"""Making, opening and closing a save. docs/saves.md describes the format."""

import os
import sqlite3
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, closing, contextmanager, suppress
from pathlib import Path

import aiosqlite

from nbot.phrases import say
from nbot.storage import rows
from nbot.storage.faults import explained, save_error
from nbot.storage.in_memory import InMemoryStore
from nbot.storage.sqlite_store import SqliteStore

FORMAT_VERSION = 1
APPLICATION_ID = int.from_bytes(b"nbot")
SUFFIX = ".nbot"
SQLITE_MAGIC = b"SQLite format 3\0"
_BUSY_SECONDS = 0.3
_BATCH = 2000


def _schema() -> str:
    return Path(__file__).with_name("schema.sql").read_text("utf-8")


@contextmanager
def _new_file(path: Path) -> Iterator[sqlite3.Connection]:
    """A database that appears under its name only once it is whole, and never over another file."""
    partial = path.with_name(f".{path.name}.{os.getpid()}.part")
    with explained(path):
        check_free(path)
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with closing(sqlite3.connect(partial)) as database:
                database.execute("PRAGMA journal_mode = OFF")
                yield database
                database.commit()
            check_free(path)
            # A log left by a deleted save of this name would be replayed into the new one.
            _beside(path, "wal").unlink(missing_ok=True)
            partial.rename(path)
        finally:
            with suppress(OSError):
                partial.unlink()


def check_free(path: Path) -> None:
    if os.path.lexists(path):
        raise save_error(path, say("save.exists"))


def write_save(path: Path, store: InMemoryStore) -> None:
    with _new_file(path) as database:
        database.executescript(
            f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT_VERSION};"
            f"BEGIN; {_schema()}"
        )
        nodes = list(store.nodes.values())
        for start in range(0, len(nodes), _BATCH):
            for statement, values in rows.inserts(nodes[start : start + _BATCH]):
                database.executemany(statement, values)
        branch = (node.id for node in store.branch)
        database.executemany("INSERT INTO branch VALUES (?, ?)", enumerate(branch))
        database.executemany("INSERT INTO steps VALUES (?, ?)", enumerate(store.steps))
        database.execute("INSERT INTO session VALUES (?, '')", [store.position])


def copy_save(source: Path, path: Path) -> None:
    """A whole copy, even of a save that is being played."""
    with _new_file(path) as copy, closing(sqlite3.connect(_uri(source), uri=True)) as original:
        original.backup(copy)
        copy.execute("PRAGMA journal_mode = DELETE")


def rename_save(source: Path, path: Path) -> None:
    with explained(source), _sole_writer(source):
        copy_save(source, path)  # Unlike a move, this takes in a log that a crash left beside it.
        _remove(source)


def _remove(path: Path) -> None:
    for each in (path, _beside(path, "wal"), _beside(path, "shm")):
        each.unlink(missing_ok=True)


def delete_save(path: Path) -> None:
    with explained(path), _sole_writer(path):
        _remove(path)


@asynccontextmanager
async def open_save(path: Path, *, write: bool = True) -> AsyncIterator[SqliteStore]:
    """Any number may read a save, and one may write. A refused file is left as it was."""
    async with AsyncExitStack() as stack:
        with explained(path):
            _check_header(path)
            if write:
                if not os.access(path, os.W_OK):
                    raise save_error(path, say("save.read_only"))
                stack.enter_context(_sole_writer(path))
            database = await stack.enter_async_context(
                aiosqlite.connect(_uri(path), uri=True, isolation_level=None, timeout=_BUSY_SECONDS)
            )
            await database.executescript(
                "PRAGMA trusted_schema = OFF; PRAGMA synchronous = FULL;"
                + ("BEGIN IMMEDIATE; ROLLBACK;" if write else "PRAGMA query_only = ON; BEGIN;")
            )
            await _check_schema(path, database)
            store = await SqliteStore.load(path, database)
        try:
            yield store
        finally:
            if write:
                # Back to one self-contained file. A reader can prevent that, and nothing is lost.
                with suppress(sqlite3.Error):
                    await database.rollback()
                    await database.execute("PRAGMA journal_mode = DELETE")


def _uri(path: Path) -> str:
    return f"{path.resolve().as_uri()}?mode=rw"


def _beside(path: Path, kind: str) -> Path:
    path = path.resolve()
    return path.with_name(f"{path.name}-{kind}")


def _check_header(path: Path) -> None:
    """Read the facts from the bytes: merely opening a foreign database can change it."""
    with path.open("rb") as file:
        header = file.read(100)
    if not header or not SQLITE_MAGIC.startswith(header[:16]):
        raise save_error(path, say("save.foreign" if header else "save.empty"))
    if len(header) < 100:
        raise save_error(path, say("save.cut_off"))
    page_size, pages = int.from_bytes(header[16:18]), int.from_bytes(header[28:32])
    version, application = int.from_bytes(header[60:64]), int.from_bytes(header[68:72])
    if application != APPLICATION_ID:
        raise save_error(path, say("save.foreign"))
    if version > FORMAT_VERSION:
        raise save_error(path, say("save.newer", version=version, known=FORMAT_VERSION))
    # After a kill during a checkpoint, the missing pages are still in the log.
    if path.stat().st_size < page_size * pages and not _beside(path, "wal").exists():
        raise save_error(path, say("save.cut_off"))


async def _check_schema(path: Path, database: aiosqlite.Connection) -> None:
    """Only our own tables: a trigger or a view would be someone else's code."""
    found = await database.execute_fetchall(
        "SELECT sql FROM sqlite_master WHERE name NOT LIKE 'sqlite_stat_' OR type != 'table'"
    )
    expected = {" ".join(statement.split()) for statement in _schema().split(";")} - {""}
    if {" ".join(str(row[0]).split()) for row in found} != expected:
        raise save_error(path, say("save.altered"))


@contextmanager
def _sole_writer(path: Path) -> Iterator[None]:
    """SQLite's own lock on an empty file beside the save: portable, and it dies with us."""
    lock_path = _beside(path, "lock")
    with closing(sqlite3.connect(lock_path, timeout=0, isolation_level=None)) as lock:
        lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE;")
        try:
            yield
        finally:
            if os.name == "nt":  # Windows cannot remove an open file.
                lock.close()
            with suppress(OSError):
                lock_path.unlink()
