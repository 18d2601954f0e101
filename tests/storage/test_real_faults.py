"""Real processes, killed and starved. NBOT_TEST_KILLS sets how many kills."""

import asyncio
import json
import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path
from random import Random

import pytest

from nbot_tui.cli.interrupts import run_until_interrupted
from tests.support.model_server import DONE, Answer, delta
from tests.support.table import objects

resource = pytest.importorskip("resource", reason="these faults are made with POSIX calls")
KILLS = int(os.environ.get("NBOT_TEST_KILLS", 16))


def start(*arguments, **options):
    command = [sys.executable, "-m", "nbot_tui", "run", *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options)


def assert_whole(nbot, out, save="s.nbot"):
    """Whatever was reported is in the save, with its effects, and the story can go on."""
    reported = [json.loads(line) for line in out.split(b"\n")[:-1]]
    saved = objects(nbot("export", save).out)
    messages = [row for row in reported if row["type"] == "message"]
    first = saved.index(messages[0])
    assert saved[first : first + len(messages)] == messages
    changes = nbot("export", save, "--format", "relations").out
    for row in (row for row in reported if row["type"] == "relation"):
        assert (
            ",".join([*row["between"], "relation", row["dimension"], f"{row['old']},{row['new']}"])
            in changes
        )
    with closing(sqlite3.connect(save)) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    assert nbot("run", save, script="/next tom\n/expect speaker tom").status == 0


BROWSING_PLUGIN = """
from contextlib import suppress
from pathlib import Path
from nbot.formats.inspection import inspect
from nbot.language.errors import NbotError

class Browser:  # Looks at every file in the folder, as the app's file picker does.
    def __init__(self, profile): pass
    async def reply(self, request):
        for path in Path().glob("*nbot*"):
            with suppress(NbotError):
                await inspect(path)
        yield "Thank you, friend."
"""


def read_on(process, count):
    return b"".join(process.stdout.readline() for _ in range(count))


def meddle(nbot, process, rng, save):
    """Do something to the save behind its player's back. Gives its name, and what was read."""
    action, out = rng.choice(["rename", "delete", "inspect", "nothing"]), b""
    if action == "rename":
        save = save.rename(f"s{rng.getrandbits(32)}.nbot")
    elif action == "inspect":
        assert nbot("inspect", save).status == 0
    elif action == "delete":
        save.unlink()
        while b"whole story is now kept" not in (line := process.stdout.readline()):
            assert line, process.stderr.read()
            out += line
        (save,) = Path().glob("*.nbot")
    return save, out


def test_a_kill_at_any_moment_loses_nothing_that_was_reported(nbot, write, server):
    server.otherwise = lambda _: Answer([delta("Thank you, "), 0.005, delta("friend."), DONE])
    voices = [[], ["--base-url", server.url], ["--responder", "browser:Browser"]]
    rng, save = Random(0), Path("s.nbot")
    write("go.txt", "I promise.\n/go 3\n" * 2000)
    write("browser.py", BROWSING_PLUGIN)
    for number in range(KILLS):
        if number % 8 == 0:
            save.unlink(missing_ok=True)
            nbot("run", "--save", save, "--seed", number, script="")
        with start("go.txt", save, "--json", *voices[number % 3]) as process:
            out = b""
            for _ in range(rng.randint(1, 3)):
                out += read_on(process, rng.randint(1, 15))
                save, more = meddle(nbot, process, rng, save)
                out += more
            time.sleep(rng.random() * 0.02 if rng.random() < 0.5 else 0)
            assert process.poll() is None, process.stderr.read()
            process.kill()
            out += process.stdout.read()
        if rng.random() < 0.25:
            save = save.rename(f"s{number}.nbot")
        assert_whole(nbot, out, save)


def test_a_generator_that_an_interruption_leaves_open_is_closed_quietly(caplog):
    left_open = []

    async def awkward():
        try:
            yield
        finally:
            raise RuntimeError("closed out of order")

    async def work():
        left_open.append(awkward())
        await anext(left_open[0])
        signal.raise_signal(signal.SIGINT)
        await asyncio.sleep(20)

    with pytest.raises(KeyboardInterrupt):
        run_until_interrupted(work())
    assert not caplog.records


@pytest.mark.parametrize(("fault", "status"), [("SIGINT", 130), ("SIGTERM", 130), ("pipe", 141)])
def test_run_ends_promptly_and_quietly(nbot, write, tmp_path, fault, status):
    with start(write("go.txt", "/go 100000"), "--json", "--save", "s.nbot") as process:
        out = b"".join(process.stdout.readline() for _ in range(20))
        if fault == "pipe":
            process.stdout.close()
        else:
            process.send_signal(getattr(signal, fault))
            out += process.stdout.read()
        assert (process.wait(20), process.stderr.read()) == (status, b"")
    assert [path.name for path in tmp_path.glob("s.nbot*")] == ["s.nbot"]
    assert_whole(nbot, out)


def test_a_disk_that_refuses_writes_is_named_and_the_save_survives(nbot, write):
    def limited():
        resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, 400_000))

    with start(
        write("go.txt", "/go 5000"), "--json", "--save", "s.nbot", preexec_fn=limited
    ) as process:
        out, err = process.communicate(timeout=60)
    assert (process.returncode, b"full" in err, b"Traceback" in err) == (2, True, False)
    assert_whole(nbot, out)


def test_a_read_only_folder_is_named_and_its_save_can_still_be_copied(nbot, write):
    nbot("run", "--save", "shelf/s.nbot", script="Hi")
    command = [sys.executable, "-m", "nbot_tui", "run", write("go.txt", "/go"), "shelf/s.nbot"]
    if os.geteuid() == 0:  # Permissions bind root only once it has given up this right.
        if not shutil.which("setpriv"):
            pytest.skip("root can write anywhere, and setpriv is not installed")
        command[:0] = ["setpriv", "--bounding-set", "-dac_override"]
    before = Path("shelf/s.nbot").read_bytes()
    Path("shelf").chmod(0o555)
    refused = subprocess.run(command, capture_output=True)
    copied = subprocess.run([*command, "--save", "copy.nbot"], capture_output=True)
    Path("shelf").chmod(0o755)
    assert (refused.returncode, b"read-only" in refused.stderr, copied.returncode) == (2, True, 0)
    assert Path("shelf/s.nbot").read_bytes() == before


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the memory cap")
@pytest.mark.parametrize(("kind", "megabytes"), [("card", 2000), ("script", 2000), ("chat", 600)])
def test_input_past_a_limit_is_refused_under_a_cap_on_memory_and_time(write, kind, megabytes):
    def capped():
        resource.setrlimit(resource.RLIMIT_AS, (300 << 20, 300 << 20))
        resource.setrlimit(resource.RLIMIT_CPU, (10, 10))

    os.truncate(
        huge := write("huge", '{"mes": "' if kind == "chat" else '{"name": "'), megabytes << 20
    )
    files = [huge] if kind == "script" else [write("go.txt", "Hi"), huge]
    with start(*files, preexec_fn=capped) as process:
        _, err = process.communicate()
    assert (process.returncode, b"Larger than the limit" in err) == (2, True), err
