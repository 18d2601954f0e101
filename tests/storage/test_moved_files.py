"""A save is the file that it is, whatever happens to its name while it is played."""

import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import pytest

from nbot.formats.inspection import inspect
from nbot.language.errors import NbotError
from tests.support.table import objects

pytest.importorskip("resource", reason="only POSIX lets an open file be renamed")
NBOT = [sys.executable, "-m", "nbot_tui"]


class Player:
    """Another process, which plays each line as it is given."""

    def __init__(self, process):
        self.process, self.notices = process, []

    def say(self, text):
        self.process.stdin.write(f"/as tom {text}\n".encode())
        self.process.stdin.flush()
        for row in map(json.loads, self.process.stdout):
            if row["type"] == "notice":
                self.notices.append(row["message"])
            if row.get("text") == text:
                return
        pytest.fail(self.process.stderr.read().decode())

    def kill(self):
        self.process.kill()
        self.process.wait()


@contextmanager
def playing(*arguments):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*NBOT, "run", "-", "--json", *arguments], **pipes) as process:
        try:
            yield Player(process)
        finally:
            process.kill()


def texts_in(path):
    out = subprocess.run([*NBOT, "export", path], capture_output=True, text=True, check=True).stdout
    return [row["text"] for row in objects(out)[1:-1]]


async def test_browsing_an_open_save_and_its_companions_keeps_its_locks(seat, tmp_path):
    table = await seat(files=["lantern-inn"], save=Path("a.nbot"))
    await table.play("/as tom One.")
    Path("alias.json").hardlink_to("a.nbot")
    for path in sorted(tmp_path.glob("*a*")) + sorted(tmp_path.glob(".nbot*")):
        if path.is_file():
            with suppress(NbotError):
                await inspect(path)
    Path("alias.json").unlink()
    subprocess.run([*NBOT, "inspect", "a.nbot"], check=True, capture_output=True)
    assert Path("a.nbot-wal").exists()
    await table.play("/as tom Two.")
    assert texts_in("a.nbot") == ["One.", "Two."]


@pytest.mark.parametrize("name", ["b.nbot", "elsewhere/b.nbot"])
@pytest.mark.parametrize("has_written", [True, False])
async def test_a_second_nbot_is_refused_under_any_name(seat, nbot, name, has_written):
    table = await seat(save=Path("a.nbot"))
    if has_written:
        await table.play("Hello")
    Path("elsewhere").mkdir()
    Path("a.nbot").rename(name)
    second = subprocess.run([*NBOT, "run", "-", name], input=b"Hi", capture_output=True)
    assert (second.returncode, b"open in another nbot" in second.stderr) == (2, True)
    assert (await table.play("Still here")).replies


@pytest.mark.parametrize("name", ["b.nbot", "elsewhere/b.nbot"])
def test_play_follows_a_renamed_save_and_a_kill_loses_nothing(name):
    Path("elsewhere").mkdir()
    with playing("--save", "a.nbot") as player:
        player.say("One.")
        Path("a.nbot").rename(name)
        player.say("Two.")
        player.kill()
    assert name in player.notices[0]
    assert texts_in(name) == ["One.", "Two."]
    assert list(Path().glob("a.nbot*")) == []


def test_a_killed_save_can_be_moved_or_copied_without_its_log():
    with playing("--save", "a.nbot") as player:
        player.say("One.")
        player.kill()
    assert texts_in(shutil.copy("a.nbot", "home/copy.nbot")) == ["One."]


def test_lines_that_only_the_log_holds_are_found_after_a_rename(nbot):
    with playing("--save", "a.nbot") as player:
        player.say("One.")
        with closing(sqlite3.connect("a.nbot")) as reader:  # It keeps new lines out of the file.
            reader.executescript("BEGIN; SELECT 1 FROM nodes;")
            player.say("Two.")
            player.kill()
            Path("a.nbot").rename("b.nbot")
    assert texts_in("b.nbot") == ["One.", "Two."]


def test_a_backup_put_over_a_killed_save_does_not_get_its_log(nbot):
    nbot("run", "--save", "backup.nbot", script="/as tom Old.")
    with playing("--save", "a.nbot") as player:
        player.say("New.")
        player.kill()
    shutil.copy("backup.nbot", "a.nbot")
    assert texts_in("a.nbot") == ["Old."]


@pytest.mark.parametrize("fate", ["deleted", "replaced", "its folder deleted"])
def test_a_deleted_save_is_told_and_kept_whole_elsewhere(nbot, home, fate):
    nbot("run", "--save", "other.nbot", script="/as tom Other.")
    with playing("--save", "shelf/a.nbot") as player:
        player.say("One.")
        if fate == "deleted":
            Path("shelf/a.nbot").unlink()
        elif fate == "replaced":
            Path("other.nbot").replace("shelf/a.nbot")
        else:
            shutil.rmtree("shelf")
        player.say("Two.")
        player.kill()
    rescued = (home / "saves" if "folder" in fate else Path("shelf")) / "a-rescued.nbot"
    assert "was deleted or replaced" in player.notices[0]
    assert str(rescued) in player.notices[0]
    assert texts_in(rescued) == ["One.", "Two."]
    if fate == "replaced":
        assert texts_in("shelf/a.nbot") == ["Other."]
