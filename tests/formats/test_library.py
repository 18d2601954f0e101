"""The library, the cards that it writes, and other tools' lorebooks and chats."""

import json
import time
from datetime import UTC, datetime
from pathlib import Path

import pytest

from nbot.cast.characters import Character, LoreEntry
from nbot.formats import library
from nbot.formats.card_writer import write_card
from nbot.formats.detect import read_card, read_document
from nbot.formats.exports.passages import styled
from nbot.formats.sillytavern import parse_date
from tests.support.table import objects

SETTINGS = {
    "power_user": {
        "personas": {"me.png": "Jo"},
        "persona_descriptions": {"me.png": {"description": "A clerk."}},
    }
}


def card(name, **data):
    return json.dumps({"spec": "chara_card_v2", "data": {"name": name, **data}})


@pytest.fixture
def profile(write):
    write(
        "st/data/default-user/characters/Ann.JSON",
        card("Ann Pike", tags=["Sea"], extensions={"world": "Port"}),
    )
    write("st/data/default-user/characters/broken.png", b"\x89PNG\r\n\x1a\n")
    write(
        "st/data/default-user/worlds/Port.json",
        '\ufeff{"entries":\r\n[{}, {"constant": true, "content": "Fog."}]}',
    )
    write("st/data/default-user/settings.json", json.dumps(SETTINGS))
    return Path("st")


def test_a_profile_is_added_but_for_its_broken_file_and_is_left_as_it_was(nbot, profile):
    before = {path: path.read_bytes() for path in profile.rglob("*.*")}
    status, out, err = nbot("library", "add", profile)
    assert (status, "cards: 1, lorebooks: 1, personas: 1" in out, "broken.png" in err) == (
        0,
        True,
        True,
    )
    assert "Here already: 3" in nbot("library", "add", profile).out
    (found,) = objects(nbot("library", "list", "SEA", "--json").out)[0]["items"]
    assert (found["name"], found["tags"]) == ("Ann Pike", ["Sea"])
    library.remove(library.search("ann", 1)[0])
    assert "Ann" not in nbot("library").out
    assert {path: path.read_bytes() for path in profile.rglob("*.*")} == before


def test_names_serve_as_files_and_a_card_brings_its_world(nbot, profile):
    library.add([profile])
    out = nbot("run", "ann", "JO", script="Hi\n/prompt ann").out
    assert all(each in out for each in ("Jo: Hi", "A clerk.", "Fog."))
    out = nbot("run", "lantern-inn", script="/persona jo\n/join Ann Pike\n@Ann hi").out
    assert "Jo: @Ann hi\nAnn Pike:" in out


def test_a_changed_file_replaces_its_older_copy(write):
    for description in ("Old.", "New."):
        library.add([write("a.json", card("Ann", description=description))])
    assert [item.about for item in library.search("", 9)] == ["New."]


@pytest.mark.parametrize("suffix", [".png", ".json"])
def test_a_written_card_reads_back_with_every_field(suffix):
    entry = LoreEntry(
        content="x", keys=("k",), sticky=2, groups=("g",), characters=("Bob",), whole_words=False
    )
    texts = (
        "description",
        "personality",
        "scenario",
        "examples",
        "greeting",
        "depth_prompt",
        "private",
        "nickname",
    )
    lists = dict.fromkeys(("tags", "lines", "alternate_greetings", "group_greetings"), ("a", "b"))
    member = Character(
        id="ann", name="Ann", file_name="ann", lore=(entry,), **{n: n for n in texts}, **lists
    )
    write_card(member, path := Path(f"ann{suffix}"))
    assert read_card(path) == (member, "", [])


@pytest.mark.parametrize(
    "book",
    [
        {"lorebookVersion": 5, "entries": [{"text": "Fog.", "keys": ["port"]}]},
        {"kind": "memory", "entries": [{"entry": "Fog.", "keywords": ["port"]}]},
        {"type": "risu", "data": [{"content": "Fog.", "key": "port"}]},
    ],
)
def test_other_tools_lorebooks_are_read(write, book):
    (entry,) = read_document(write("b.json", json.dumps(book))).content
    assert (entry.content, entry.keys) == ("Fog.", ("port",))


def test_a_book_with_no_text_is_refused_and_what_is_ignored_is_named(nbot, write):
    assert "`content`" in nbot("inspect", write("b.json", '{"entries": [{"body": "x"}]}')).err
    entry = {"content": "@@depth 2\nx", "position": 4, "depth": 4, "vectorized": True, "sticky": 3}
    ignored = read_document(write("c.json", json.dumps({"entries": [entry]}))).ignored
    assert {name.removeprefix("entries.") for name in ignored} == {
        "vectorized",
        "position",
        "depth",
        "role",
        "@@depth",
    }


def test_a_chat_brings_its_note_scenario_and_world_and_survives_a_torn_line(nbot, write):
    metadata = {
        "note_prompt": "Hush.",
        "scenario": "A quay.",
        "world_info": "Port",
        "variables": {"a": 1},
    }
    rows = [
        {"chat_metadata": metadata},
        {"name": "Ann", "mes": {"message": "Hi."}, "swipes": ["Hi.", "I am {{char}}."]},
    ]
    chat = write("c.jsonl", "\n".join(map(json.dumps, rows)) + '\n{"name": "Ann", "mes": "Cut of')
    world = write("Port.json", '{"entries": [{"constant": true, "content": "Fog."}]}')
    status, _, err = nbot("import", chat, world, "--save", "s.nbot")
    assert (status, "Line 3" in err, "chat_metadata.variables" in err) == (0, True, True)
    assert "message" not in nbot("export", "s.nbot", "--format", "md").out
    prompt = nbot("run", "s.nbot", script="/flip\n/prompt ann").out
    assert all(each in prompt for each in ("Hush.", "A quay.", "Fog.", "Ann: I am Ann."))


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="this system cannot change its zone")
def test_a_date_with_no_zone_takes_the_offset_of_its_own_day(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
        time.tzset()
        found = [parse_date(f"{month} 1, 2026 12:00pm", None) for month in ("July", "December")]
    time.tzset()
    assert [datetime.fromtimestamp(each, UTC).hour for each in found] == [10, 11]


@pytest.mark.parametrize(
    ("text", "kinds"),
    [
        ("„Beta“ «Гамма»", ["speech", "plain", "speech"]),
        ('"One,\ntwo."', ["speech"]),
        ('"Open\nHe left. "Shut."', ["speech", "plain", "speech"]),
        ("**bold** _italic_ snake_case_name", ["strong", "plain", "action", "plain"]),
    ],
)
def test_speech_and_emphasis_are_found(text, kinds):
    assert [kind for kind, _ in styled(text)] == kinds


def test_an_interrupted_update_leaves_a_library_that_works(write):
    def interrupt(*_):
        raise KeyboardInterrupt

    library.add([write("a.json", card("Ann", description="Old."))])
    with pytest.raises(KeyboardInterrupt):
        library.add([write("a.json", card("Ann", description="New."))], interrupt)
    assert read_card(library.path_of("Ann")).character.description == "New."


def test_namesakes_are_all_kept_and_a_character_keeps_their_files_name():
    for story in ("One", "Two"):
        library.keep_character(
            Character(id="g", name="Guard", description=story, file_name="g2"), story
        )
    assert [read_card(item.path).character.file_name for item in library.search("", 9)] == [
        "g2",
        "g2",
    ]


def test_a_comma_inside_a_pattern_does_not_part_keys(write):
    book = write("b.json", '{"entries": [{"content": "x", "key": "b, /a{1,2}/i, c"}]}')
    assert read_document(book).content[0].keys == ("b", "/a{1,2}/i", "c")
