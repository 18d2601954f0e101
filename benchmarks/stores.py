"""What the store in memory is worth: the same rehearsal on it, and on SQLite with no disk.

python -m benchmarks.stores
"""

import asyncio
import sqlite3
import tempfile
import time
from contextlib import closing
from pathlib import Path
from statistics import median

import aiosqlite

from benchmarks.long_stories import play, print_table
from nbot.session.session import Session
from nbot.session.startup import Options, new_story, scene_for
from nbot.storage.connection import Connection
from nbot.storage.save_file import write_save
from nbot.storage.sqlite_store import SqliteStore
from nbot.story.store import Store
from nbot.story.story import Story

ROUNDS = 7


class InMemoryConnection(Connection):
    async def open(self) -> None:
        self._database = await self._open.enter_async_context(
            aiosqlite.connect(":memory:", isolation_level=None, check_same_thread=False)
        )
        with closing(sqlite3.connect(self.path)) as save:
            save.backup(self._database._conn)

    async def _keep_to_the_file(self, *, rescue: bool = True) -> None:
        """There is no file."""


async def replies_a_second(store: Store) -> float:
    session, started = Session(await Story.open(store)), time.perf_counter()
    await play(session, "/go 200")
    return store.head.number / (time.perf_counter() - started)


async def main() -> None:
    rounds = []
    for seed in range(ROUNDS):
        store = await new_story(scene_for(Options(), []), Options(seed=seed))
        with tempfile.TemporaryDirectory() as scratch:
            write_save(path := Path(scratch, "story.nbot"), store)
            await (connection := InMemoryConnection(path)).open()
        on_sqlite = await replies_a_second(await SqliteStore.load(connection))
        await connection.close()
        ours = await replies_a_second(store)
        rounds.append((ours, on_sqlite, ours / on_sqlite))
    row = [f"{median(column):.1f}" for column in zip(*rounds, strict=True)]
    print_table(["In memory", "SQLite in memory", "Ratio"], [row])


if __name__ == "__main__":
    asyncio.run(main())
