"""Saves of a given length, played by the stub, for the other benchmarks."""

import asyncio
import sys
from pathlib import Path

from nbot.session.session import Session
from nbot.session.startup import Options, new_story, scene_for
from nbot.storage.save_file import write_save
from nbot.story.story import Story

NBOT = [str(Path(sys.executable).with_name("nbot"))]
NEWEST = "Marigold"
"""A word that only the newest message holds."""
LINES = (
    "Who had the watch when the rope was cut?",
    "I promise I will speak to the magistrate about the cargo.",
    "Thank you, Tom. I trust you.",
    "Edric, I think you are lying about the debt.",
    "The river is still rising, and the lantern is gone.",
)


async def play(session: Session, entry: str) -> None:
    async for _ in session.play(entry):
        pass


def long_save(folder: Path, messages: int) -> Path:
    async def build() -> None:
        store = await new_story(scene_for(Options(), []), Options())
        session = Session(await Story.open(store))
        while store.head.number < messages - 1:
            await play(session, LINES[store.head.turn % len(LINES)])
        await play(session, f"/as mara {NEWEST} is the name of my new boat.")
        write_save(path, store)

    if not (path := folder / f"{messages}.nbot").exists():
        asyncio.run(build())
    return path


def print_table(header: list[str], rows: list[list[str]]) -> None:
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(row) + " |")
    print()
