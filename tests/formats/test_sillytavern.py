import json
from datetime import datetime
from pathlib import Path

import pytest

from nbot.formats.sillytavern import parse_date
from tests.support.cards import png, v2
from tests.support.table import objects


def row(name, text, day=1, **fields):
    return {"name": name, "mes": text, "send_date": f"2026-03-{day:02}T12:00:00.000Z", **fields}


ROWS = [
    {"user_name": "unused", "character_name": "unused", "chat_metadata": {}},
    row("Sam", "Hello\u2028all", is_user=True),
    row("Ann", "Second", original_avatar="a1.png", swipes=["First", "Second", "Third"], swipe_id=1),
    row("Ann", "Zanzibar", original_avatar="a1.png", is_system=True),
    row("System", "It rains.", extra={"type": "narrator"}, is_system=""),
    row("Note", "To self", extra={"type": "comment"}, is_system=True),
    row("Sam", "Back again", day=5, is_user=True),
    row("Bob", "Late", day=4, original_avatar="b.png"),
]


@pytest.fixture
def chat(write):
    group = {"name": "Inn", "members": ["a1.png", "b.png"], "disabled_members": ["b.png"]}
    write("st/groups/1.json", json.dumps(group | {"chats": ["c"], "activation_strategy": 1}))
    write("st/characters/a1.png", png(chara=v2(name="Ann")))
    lines = [json.dumps(each, ensure_ascii=False) for each in ROWS]
    return write("st/group chats/c.jsonl", "\ufeff" + "\r\n\r\n".join(lines))


def test_a_chat_in_a_profile_finds_its_group_and_cards(nbot, chat):
    _, out, err = nbot("import", chat, "--save", "s.nbot", "--json")
    rows = {"user": 2, "character": 2, "narrator": 1, "hidden": 1, "comment": 1, "system": 0}
    assert objects(out) == [
        {"rows": rows, "alternatives": 2, "cast": ["ann", "bob"], "muted": ["bob"]}
    ]
    assert "Bob, who joins as a placeholder" in err
    prompt = nbot("run", "s.nbot", script="/prompt ann").out
    assert "Ann keeps bees" in prompt
    assert "Zanzibar" not in prompt
    assert "To self" not in prompt
    assert "*4 days later*" in nbot("export", "s.nbot", "--format", "md").out


def test_our_export_imports_again_with_nothing_lost(nbot, chat):
    nbot("import", chat, "--save", "a.nbot")
    nbot("run", "a.nbot", script="/whisper ann Psst\n/retry\n/leave bob\nWell?")
    first = nbot("export", "a.nbot", "--format", "sillytavern").out
    assert objects(first)[2]["swipes"] == ["First", "Second", "Third"]
    Path("again.jsonl").write_text(first, "utf-8")
    nbot("import", "again.jsonl", "--save", "b.nbot")
    assert nbot("export", "b.nbot", "--format", "sillytavern").out == first


def test_a_broken_row_names_its_line_and_leaves_no_save(nbot, write):
    chat = write("c.jsonl", "\n".join(map(json.dumps, ROWS))[:-5] + "\n" + json.dumps(ROWS[-1]))
    status, _, err = nbot("import", chat, "--save", "s.nbot")
    assert (status, "cut off at line 8" in err, Path("s.nbot").exists()) == (2, True, False)


@pytest.mark.parametrize(
    "date",
    [
        1798216920000,
        "1798216920000",
        "December 26, 2026 12:42am",
        "2026-12-26@00h42m00s",
        "2026-12-26 @00h 42m 00s 489ms",
        "2026-12-26@00h42m00s123ms",
        "2026-12-25T16:42:00.692Z",
    ],
)
def test_every_spelling_of_a_date(date):
    assert (
        parse_date(date, 8 * 3600) == datetime.fromisoformat("2026-12-26T00:42+08:00").timestamp()
    )


@pytest.mark.parametrize("date", [None, "", "soon", 1e300, "2026-13-45@00h00m00s", {}])
def test_an_unreadable_date_is_none(date):
    assert parse_date(date, 0) is None


def test_a_name_in_another_case_or_unicode_form_is_the_same_member(nbot, write):
    rows = [
        f'{{"name":"{name}","is_user":false,"mes":"Hi"}}' for name in ("Zoë", "Zoe\u0308", "ZOË")
    ]
    chat = write("chat.jsonl", "\n".join(['{"user_name":"Jo"}', *rows]))
    assert objects(nbot("import", chat, "--save", "s.nbot", "--json").out)[0]["cast"] == ["zoë"]


def test_a_name_in_another_letter_case_is_one_person(nbot, write):
    rows = [{"user_name": "Jo"}, *({"name": name, "mes": "Hi."} for name in ("Ann", "ANN"))]
    chat = write("chat.jsonl", "\n".join(map(json.dumps, rows)))
    assert json.loads(nbot("inspect", chat, "--json").out)["cast"] == ["Ann"]
    assert json.loads(nbot("import", chat, "--save", "c.nbot", "--json").out)["cast"] == ["ann"]
