"""How turns, rewinds, imports, exports and saves grow with a story's length. POSIX only.

python -m benchmarks.scaling [--folder DIR]
"""

import argparse
import asyncio
import shutil
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import AsyncExitStack
from pathlib import Path
from statistics import median

from benchmarks.long_stories import LINES, NBOT, long_save, play, print_table
from nbot.session.startup import Options, open_session

SIZES = (100, 1000, 100_000)
ROUNDS = 150
# A child's peak includes its parent's at the fork, so a small process stands between.
_PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
"""


async def entry_times(saves: dict[int, Path]) -> dict[tuple[str, int], float]:
    """Median milliseconds. Each round is taken back, so the story stays at its length."""
    times: dict[tuple[str, int], list[float]] = defaultdict(list)
    async with AsyncExitStack() as stack:
        sessions = {
            n: await stack.enter_async_context(open_session(Options([path]), []))
            for n, path in saves.items()
        }
        for session in sessions.values():
            await play(session, "/set auto_narrate false")
            await play(session, "/set allow_character_cross_talk false")
            await play(session, "/strategy world_engine")  # One reply a turn, at any length.
        for number in range(ROUNDS):
            entries = [
                ("turn", LINES[number % len(LINES)]),
                ("retry", "/retry"),
                ("switch branch", "/flip"),
            ]
            for name, entry in entries + [("undo", "/undo")] * 3:
                for size, session in sessions.items():
                    started = time.perf_counter()
                    await play(session, entry)
                    times[name, size].append(1000 * (time.perf_counter() - started))
    return {key: median(values) for key, values in times.items()}


def run(*arguments: object) -> tuple[float, float]:
    """Seconds, and peak megabytes."""
    started = time.perf_counter()
    command = [sys.executable, "-c", _PEAK, *NBOT, *map(str, arguments)]
    peak = float(subprocess.run(command, check=True, capture_output=True).stdout)
    return time.perf_counter() - started, peak


def comparisons(folder: Path, scratch: Path) -> list[tuple[str, int, float, float]]:
    """What was measured, the smaller length, and the figure there and at 100,000."""
    copies = {n: Path(shutil.copy(long_save(folder, n), scratch / f"copy-{n}.nbot")) for n in SIZES}
    times = asyncio.run(entry_times(copies))
    smaller = {"turn": 1000, "undo": 100, "retry": 100, "switch branch": 100}
    rows = [(f"{name}, ms", n, times[name, n], times[name, 100_000]) for name, n in smaller.items()]
    saves = [long_save(folder, n) for n in (10_000, 100_000)]
    for form in ("jsonl", "md", "fountain", "html", "csv", "sillytavern"):
        peaks = [
            run("export", save, "--format", form, "-o", scratch / f"{save.stem}.{form}")[1]
            for save in saves
        ]
        rows.append((f"export {form}, peak MB", 10_000, *peaks))
    imports = [
        run("import", scratch / f"{s.stem}.sillytavern", "--save", scratch / f"from-{s.name}")
        for s in saves
    ]
    rows.append(("import, s", 10_000, imports[0][0], imports[1][0]))
    rows.append(("import, peak MB", 10_000, imports[0][1], imports[1][1]))
    rows.append(
        ("save, KB a message", 10_000, *(s.stat().st_size / int(s.stem) / 1024 for s in saves))
    )
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, help="keeps the long saves between runs")
    folder = parser.parse_args().folder
    with tempfile.TemporaryDirectory() as scratch:
        found = comparisons(folder or Path(scratch), Path(scratch))
    rows = [[name, f"{a:.3g} at {n:,}", f"{b:.3g}", f"{b / a:.2f}"] for name, n, a, b in found]
    print_table(["", "Short story", "At 100,000", "Ratio"], rows)


if __name__ == "__main__":
    main()
