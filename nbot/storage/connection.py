"""The connection to a save. It keeps to the file when that is renamed, moved or deleted."""

import asyncio
import sqlite3
from collections.abc import AsyncIterator, Iterable
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager, suppress
from pathlib import Path
from typing import Any

import aiosqlite

from nbot.inputs import folders, in_use
from nbot.inputs.in_use import Identity, identity_of
from nbot.language.phrases import Phrase, say
from nbot.language.text import fold
from nbot.storage.faults import explained
from nbot.storage.locks import BUSY_SECONDS, sole_writer, uri_of
from nbot.storage.new_file import free_path, new_file, remove_companions


class Connection:
    """Every commit is synced to the log and then copied into the file itself.

    So the file alone holds the story, whatever becomes of its name. The log only lets others read
    meanwhile, and completes a copy that a kill interrupted.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.notices: list[Phrase] = []
        self._database: aiosqlite.Connection
        self._identity: Identity | None = None
        self._real_path = path
        self._open, self._lock = AsyncExitStack(), ExitStack()
        self._writing = asyncio.Lock()
        self._logging = False

    def lock(self) -> None:
        self._lock.enter_context(sole_writer(self.path))

    async def open(self) -> None:
        self._identity, self._real_path = identity_of(self.path), self.path.resolve()
        self._open.enter_context(in_use.holding(self.path))
        self._database = await self._open.enter_async_context(
            aiosqlite.connect(
                uri_of(self.path), uri=True, isolation_level=None, timeout=BUSY_SECONDS
            )
        )
        await self._database.create_function(
            "fold", 1, lambda text: fold(str(text)), deterministic=True
        )
        await self._database.executescript(
            "PRAGMA trusted_schema = OFF; PRAGMA synchronous = FULL; PRAGMA wal_autocheckpoint = 1;"
        )

    async def hold(self, preparation: str = "") -> None:
        """Start a read that lasts until the first write, so others see that the file is open."""
        await self._database.executescript(f"{preparation} BEGIN; SELECT 1 FROM sqlite_master;")

    async def close(self, *, tidy: bool = False) -> None:
        """`tidy` leaves one self-contained file. A reader can prevent that, and nothing is lost."""
        try:
            if tidy:
                with suppress(sqlite3.Error, OSError):
                    await self._database.rollback()
                    await self._keep_to_the_file(rescue=False)
                    await self._database.execute("PRAGMA journal_mode = DELETE")
        finally:
            await self._open.aclose()
            if tidy:
                self._clear_former_name()
            self._lock.close()

    async def rows(self, sql: str, values: Any = ()) -> list[Any]:
        with explained(self.path):
            return list(await self._database.execute_fetchall(sql, values))

    async def insert(self, sql: str, rows: Iterable[Any]) -> None:
        await self._database.executemany(sql, rows)

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator[None]:
        async with self._writing:
            with explained(self.path):
                if not self._logging:  # Only now, so that opening a save changes nothing.
                    await self._database.rollback()
                await self._keep_to_the_file()
                if not self._logging:
                    await self.rows("PRAGMA journal_mode = WAL")
                    self._logging = True
                try:
                    await self.rows("BEGIN IMMEDIATE")
                    yield
                    await self._database.commit()
                except BaseException:
                    await self._database.rollback()
                    raise
                await self._keep_to_the_file()

    async def vacuum(self) -> None:
        async with self._writing:
            await self.rows("VACUUM")
            await self.rows("PRAGMA wal_checkpoint(TRUNCATE)")

    async def _keep_to_the_file(self, *, rescue: bool = True) -> None:
        """Follow a file that has moved. If it is gone, write the whole story to a new one."""
        if identity_of(self._real_path) == self._identity:
            return
        if moved := _find(self._identity, self._real_path.parent):
            ((is_being_read, _, _),) = await self.rows("PRAGMA wal_checkpoint(TRUNCATE)")
            if not is_being_read:  # Otherwise the old log serves until the next write.
                self.notices.append(say("save.moved", path=str(moved)))
                await self._go_to(moved)
        elif rescue:
            folder = self._real_path.parent
            path = free_path(
                folder if folder.is_dir() else folders.saves_folder(), f"{self.path.stem} rescued"
            )
            with new_file(path) as copy:
                await self._database.backup(copy)
            self.notices.append(say("save.rescued", old=str(self.path), path=str(path)))
            await self._go_to(path)

    async def _go_to(self, path: Path) -> None:
        async def reopen() -> None:
            await self._open.aclose()
            self._clear_former_name()
            self._lock.close()
            self.path = path
            self.lock()
            await self.open()
            await self._database.execute_fetchall("PRAGMA journal_mode = WAL")
            self._logging = True

        # Half way there is no connection at all, so a cancellation waits.
        moving = asyncio.ensure_future(reopen())
        try:
            await asyncio.shield(moving)
        finally:
            await moving

    def _clear_former_name(self) -> None:
        if not self._real_path.exists():
            with suppress(OSError):
                remove_companions(self._real_path)


def _find(identity: Identity | None, folder: Path) -> Path | None:
    """The file's present name. Linux tells it for any open file; elsewhere we search its folder."""
    for place in (folder, Path("/proc/self/fd")):
        with suppress(OSError):
            for path in place.iterdir():
                if identity_of(path) == identity == identity_of(path.resolve()):
                    return path.resolve()
    return None
