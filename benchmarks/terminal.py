"""The real app in a real terminal, beside a bare Textual app, elia and oterm. Linux only.

    python -m benchmarks.terminal [--folder DIR] [--runs N] [--no-peers]

DIR keeps the long saves and the two other clients between runs.
"""

import argparse
import compileall
import shutil
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import median, quantiles

from benchmarks import peers
from benchmarks.long_stories import NBOT, NEWEST, long_save, print_table
from tests.support.model_server import DONE, Answer, ModelServer, delta
from tests.support.terminal import Terminal

BARE = f"""
from textual.app import App
from textual.widgets import TextArea

class Bare(App):
    def compose(self):
        yield TextArea(placeholder=" {NEWEST}")

Bare().run()
"""
TYPED = "zqxjkvwzqpfgzxqjvkbzqwxjmyhdzq" * 2
TOKENS_A_SECOND = 50
Figures = dict[str, float]


def echo_times(terminal: Terminal, typed: str = TYPED) -> list[float]:
    terminal.seconds_until(typed[:3], typed[:3])
    times = []
    for end in range(4, len(typed) + 1):
        terminal.idle(0.06)
        times.append(1000 * terminal.seconds_until(typed[:end], typed[end - 1]))
    return times


def cpu_percent(terminal: Terminal, seconds: float) -> float:
    before = terminal.cpu_seconds()
    terminal.idle(seconds)
    return 100 * (terminal.cpu_seconds() - before) / seconds


def at_rest(terminal: Terminal) -> Figures:
    launch = terminal.seconds_until(NEWEST, timeout=200)
    for _ in range(200):
        if cpu_percent(terminal, 0.3) < 20:
            break
    echoes = echo_times(terminal)
    terminal.idle(1)
    return {
        "launch, s": launch,
        "echo median, ms": median(echoes),
        "echo p95, ms": quantiles(echoes, n=20)[-1],
        "idle CPU, %": cpu_percent(terminal, 4),
        "peak memory, MB": terminal.peak_megabytes(),
    }


def moving_about(terminal: Terminal) -> Figures:
    figures = {
        "page up, ms": terminal.seconds_until("newer", "pageup"),
        "to the start, ms": terminal.seconds_until("shutters", "ctrl+home"),
        "to the end, ms": terminal.seconds_until(NEWEST, "ctrl+end"),
    }
    terminal.idle(0.3)
    terminal.resize(100, 36)
    figures["resize, ms"] = terminal.seconds_until(NEWEST, "")
    return {name: 1000 * seconds for name, seconds in figures.items()}


def while_streaming(terminal: Terminal) -> Figures:
    terminal.seconds_until(NEWEST)
    terminal.seconds_until("ripple", "Mara, tell me everything.", "enter")
    echoes = echo_times(terminal)
    return {
        "streaming: echo p95, ms": quantiles(echoes, n=20)[-1],
        "streaming: CPU, %": cpu_percent(terminal, 0.5),
        "streaming: peak memory, MB": terminal.peak_megabytes(),
    }


def measure(folder: Path, scratch: Path, runs: int, with_peers: bool) -> dict[str, Figures]:
    found: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))

    def note(name: str, figures: Figures) -> None:
        for figure, value in figures.items():
            found[name][figure].append(value)

    def nbot(messages: int, *flags: str) -> Terminal:
        for leftover in scratch.glob("story.nbot*"):
            leftover.unlink()
        save = shutil.copy(long_save(folder, messages), scratch / "story.nbot")
        return Terminal([*NBOT, "play", save, *flags], env={"NBOT_HOME": str(scratch)})

    with ModelServer() as server:
        words = [
            each
            for n in range(390)
            for each in (delta("i " if n else "ripple "), 1 / TOKENS_A_SECOND)
        ]
        server.otherwise = lambda _: Answer([*words, DONE])
        for _ in range(runs):  # In turn, so that a busy moment falls on all alike.
            with Terminal([sys.executable, "-c", BARE]) as terminal:
                note("bare Textual", at_rest(terminal))
            for messages in (100, 100_000):
                with nbot(messages) as terminal:
                    note(f"nbot, {messages:,}", at_rest(terminal) | moving_about(terminal))
                with nbot(messages, "--base-url", server.url) as terminal:
                    note(f"nbot, {messages:,}", while_streaming(terminal))
        for name, start in [("elia", peers.start_elia), ("oterm", peers.start_oterm)] * with_peers:
            with start(folder, scratch / name, server.url) as terminal:
                note(f"{name}, {peers.MESSAGES:,}", at_rest(terminal))
    return {name: {k: median(v) for k, v in figures.items()} for name, figures in found.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--no-peers", action="store_true")
    arguments = parser.parse_args()
    for package in ("nbot", "nbot_tui"):  # As pip has done for Textual and the other two.
        compileall.compile_dir(package, quiet=1)
    with tempfile.TemporaryDirectory() as scratch:
        found = measure(
            arguments.folder or Path(scratch), Path(scratch), arguments.runs, not arguments.no_peers
        )
    bare, short, long = found["bare Textual"], found["nbot, 100"], found["nbot, 100,000"]
    rows = [
        [name, *(f"{each[name]:.3g}" if name in each else "" for each in found.values())]
        for name in long
    ]
    print_table(["", *found], rows)
    targets = [
        ("launch / bare", long["launch, s"] / bare["launch, s"], 2.0),
        ("launch / own at 100", long["launch, s"] / short["launch, s"], 1.15),
        ("echo median / bare", long["echo median, ms"] / bare["echo median, ms"], 1.5),
        (
            "streaming echo p95 / bare p95",
            long["streaming: echo p95, ms"] / bare["echo p95, ms"],
            2.0,
        ),
        ("peak memory / bare", long["peak memory, MB"] / bare["peak memory, MB"], 1.7),
        (
            "streaming peak memory / bare",
            long["streaming: peak memory, MB"] / bare["peak memory, MB"],
            2.2,
        ),
        ("idle CPU / bare", long["idle CPU, %"] / bare["idle CPU, %"], 2),
    ]
    print_table(
        ["At 100,000", "ratio", "at most"], [[n, f"{r:.2f}", str(t)] for n, r, t in targets]
    )


if __name__ == "__main__":
    main()
