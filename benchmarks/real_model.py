"""A real model plays, as in the app: the wait before each answer, and whether the cast loops.

    python -m benchmarks.real_model MODEL.gguf [FILE...] [--lines FILE] [--seed 0] [--no-read-ahead]

The model reads ahead until it is done before each line is sent. The wait is counted in the tokens
that it then reads before the first word. A reply loops if it has twelve words in a row of an
earlier line. The transcript is printed, since only reading it tells whether it is any good.
"""

import argparse
import asyncio
import re
import time
from pathlib import Path
from statistics import median

from benchmarks.long_stories import print_table
from nbot.models.model import Reading
from nbot.session.events import Failure, Notice, Saved, Writing
from nbot.session.session import Session
from nbot.session.startup import Options, open_session

LINES = (
    "Good evening. I hoped to cross tonight.",
    "That is a hard loss, Mara.",
    "Tom, you look as if you have seen a ghost.",
    "*takes a seat by the fire* Go on.",
    "Edric, you seem very calm about all this.",
    "I think one of you is lying.",
    "Thank you. I could use a drink.",
    "Then we had better find out before dawn.",
)
LOOPING_WORDS = 12


class Tally:
    def __init__(self) -> None:
        self.tokens: list[int] = []
        self.seconds: list[float] = []
        self.lengths: list[int] = []
        self.loops = 0
        self._runs: set[tuple[str, ...]] = set()

    def note_line(self, text: str, is_reply: bool) -> None:
        words = re.findall(r"\w+", text.lower())
        runs = set(zip(*(words[start:] for start in range(LOOPING_WORDS)), strict=False))
        if is_reply:
            self.lengths.append(len(text))
            self.loops += bool(runs & self._runs)
        self._runs |= runs


async def send(session: Session, line: str, tally: Tally) -> None:
    started, read, is_waiting = time.perf_counter(), 0, not line.startswith("/")
    async for event in session.play(line):
        match event:
            case Reading(_, total):
                read = max(read, total)  # A second attempt finds the prompt in the cache.
            case Writing(text) if text and is_waiting:
                is_waiting = False
                tally.tokens.append(read)
                tally.seconds.append(time.perf_counter() - started)
            case Saved(node) if message := node.message:
                tally.note_line(message.text, message.role == "character")
                print(f"{message.name}: {message.text}", flush=True)
            case Notice(phrase) | Failure(phrase):
                print(f"-- {phrase} --", flush=True)


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("files", nargs="*")
    parser.add_argument("--lines", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--save", type=Path)
    parser.add_argument("--no-read-ahead", action="store_true")
    arguments = parser.parse_args()
    options = Options(arguments.files, arguments.save, arguments.seed, local=arguments.model)
    tally = Tally()
    async with open_session(options, []) as session:
        async for message in session.story.messages():
            tally.note_line(message.text, is_reply=False)
        for line in arguments.lines.read_text("utf-8").splitlines() if arguments.lines else LINES:
            if not arguments.no_read_ahead:
                session.idling.start()
                await session.writer.finish_jobs()
            await send(session, line, tally)
    print(f"\nTokens read before each first word: {tally.tokens}\n")
    figures = (
        median(tally.tokens),
        median(tally.seconds),
        tally.loops,
        len(tally.lengths),
        median(tally.lengths),
    )
    header = ["Median tokens", "Median seconds", "Loops", "Replies", "Median characters"]
    print_table(header, [[f"{figure:.0f}" for figure in figures]])


if __name__ == "__main__":
    asyncio.run(main())
