import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from nbot.language.errors import SaveError
from nbot.storage.migrations import FORMAT_VERSION
from tests.support.table import objects

FORMATS = Path(__file__).with_name("formats")


def execute(path, sql):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(sql)


@pytest.fixture
def save(nbot):
    nbot("run", "--save", "s.nbot", script="Hello\n/go 20")
    return Path("s.nbot")


def as_far_as(released, now):
    """`now` without the fields that were added since."""
    if isinstance(released, dict):
        return {key: as_far_as(value, now[key]) for key, value in released.items()}
    if isinstance(released, list):
        return [as_far_as(*pair) for pair in zip(released, now, strict=True)]
    return now


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_save_of_each_released_format_opens_whole_and_plays_on(nbot, version):
    """These files are never made again. formats/README.md says what is in them."""
    shutil.copy(FORMATS / f"v{version}.nbot", "old.nbot")
    released = objects((FORMATS / f"v{version}.jsonl").read_text("utf-8"))
    assert as_far_as(released, objects(nbot("export", "old.nbot").out)) == released
    script = (
        "/why\n/redo\n/expect says user undone\n/goto other\n/expect says user elsewhere\n/go 3"
    )
    assert nbot("run", "old.nbot", script=script)[::2] == (0, "")
    for form in ("md", "script", "scene", "sillytavern"):
        assert nbot("export", "old.nbot", "--format", form, "--lang", "zh").status == 0


def test_after_a_clean_exit_a_save_is_one_file(save, nbot, tmp_path):
    nbot("run", save, script="More")
    assert [path.name for path in tmp_path.glob("*.nbot*")] == ["s.nbot"]
    assert "More" in nbot("export", shutil.copy(save, "copy")).out


def test_save_never_overwrites(save, nbot):
    before = save.read_bytes()
    status, _, err = nbot("run", "--save", save, script="Hi")
    assert (status, "will not overwrite" in err, save.read_bytes()) == (2, True, before)


DAMAGE = [
    ("cut off", lambda path: path.write_bytes(path.read_bytes()[:-5000])),
    ("cut off", lambda path: path.write_bytes(path.read_bytes()[:40])),
    ("empty", lambda path: path.write_bytes(b"")),
    ("not an nbot save", lambda path: path.write_text("Dear diary")),
    ("not an nbot save", lambda path: execute(path, "PRAGMA application_id = 0")),
    ("newer nbot", lambda path: execute(path, "PRAGMA user_version = 99")),
    (
        "triggers",
        lambda path: execute(path, "CREATE TRIGGER t AFTER INSERT ON nodes BEGIN SELECT 1; END"),
    ),
    ("damaged", lambda path: execute(path, "UPDATE nodes SET body = '{' WHERE id > 5")),
    (
        "damaged",
        lambda path: execute(path, "UPDATE changes SET key = 'base_url' WHERE key = 'seed'"),
    ),
    ("damaged", lambda path: execute(path, "DELETE FROM steps")),
]


@pytest.mark.parametrize(("cause", "damage"), DAMAGE)
def test_a_refused_save_names_the_cause_and_is_untouched(save, nbot, tmp_path, cause, damage):
    damage(save)
    before = save.read_bytes()
    status, _, err = nbot("run", save, script="Hi")
    assert (status, cause in err) == (2, True), err
    assert save.read_bytes() == before
    assert list(tmp_path.glob("*.nbot*")) == [tmp_path / save]


async def test_a_second_writer_is_refused_and_a_reader_is_not(seat):
    table = await seat(save=Path("s.nbot"))
    await table.play("Hi")
    with pytest.raises(SaveError, match="open in another nbot"):
        await seat(files=["s.nbot"])
    assert await (await seat(files=["s.nbot"], save=Path("c.nbot"))).texts() == await table.texts()
    assert (await table.play("Still here")).replies


def test_a_save_locked_by_another_program_is_untouched(save, nbot):
    before = save.read_bytes()
    with closing(sqlite3.connect(save)) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert "locked" in nbot("run", save, script="Hi").err
    assert save.read_bytes() == before


def test_control_codes_planted_in_a_save_are_removed(save, nbot):
    execute(save, r"UPDATE nodes SET body = replace(body, 'Hello', 'He\u001b[2J\ud800llo')")
    assert '"text":"Hello"' in nbot("export", save).out


async def test_a_full_disk_loses_nothing_and_play_goes_on_when_there_is_room(seat):
    table = await seat(save=Path("s.nbot"))
    await table.play("Hi")
    before, database = await table.export(), table.story.store._connection._database
    await database.execute("PRAGMA max_page_count = 1")
    with pytest.raises(SaveError, match="disk is full"):
        await table.play("word " * 9000)
    assert await table.export() == before
    await database.execute("PRAGMA max_page_count = 100000")
    assert (await table.play("Again")).replies


async def test_each_commit_waits_for_the_disk(seat):
    table = await seat(save=Path("s.nbot"))
    await table.play("Hello")
    settings = [
        await table.story.store._rows(f"PRAGMA {n}") for n in ("synchronous", "journal_mode")
    ]
    assert settings == [[(2,)], [("wal",)]]
