import json
from pathlib import Path

import pytest

from nbot.formats.detect import read_card, read_document
from tests.support.cards import ANN, charx, png, v2
from tests.support.table import objects

FORMS = {
    "v1.json": json.dumps(ANN),
    "v2.JSON": v2(),
    "future.json": json.dumps({"spec": "chara_card_v9", "data": ANN}),
    "bom.json": "\ufeff\r\n" + json.dumps(ANN, indent=1, ensure_ascii=False).replace("\n", "\r\n"),
    "é a.PNG": png(Chara=v2()),
    "both.png": png(chara=v2(name="Old"), ccv3=v2()),
    "misnamed.json": png(chara=v2()),
    "a.charx": charx(v2()),
    "picture.charx": b"\xff\xd8picture" + charx(v2()),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_wrapper_gives_the_same_card(write, name):
    card = read_card(write(name, FORMS[name])).character
    plain = read_card(write("plain.json", v2())).character
    assert card == plain.model_copy(update={"file_name": Path(name).stem})
    assert (card.id, card.talkativeness, len(card.lore)) == ("ann-ré", 0.8, 1)


@pytest.mark.parametrize(
    "text",
    [
        '{"char_name": "No", "char_persona": "Tall.", "char_greeting": "Hi."}',
        '{"name": "No", "basicInfo": "Tall.", "firstMessage": "Hi.", "rules": null}',
        "name: No\ncontext: Tall.\ngreeting: Hi.\n",
    ],
)
def test_other_tools_field_names(write, text):
    card = read_card(write("card", text)).character
    assert (card.name, card.description, card.greeting) == ("No", "Tall.", "Hi.")


async def test_what_a_card_carries_is_used(seat, write):
    table = await seat(files=[write("a.json", v2(nickname="Annie"))])
    assert await table.texts() == ["Hello, Guest."]
    await table.play("/flip", "/narrate A hive hums.")
    prompt = await table.prompt("ann-ré")
    for part in ("Good day.", "Annie keeps bees", "Speak softly", "End on a", "restless", "Nine"):
        assert part in prompt
    assert "Never for" not in prompt


async def test_a_folder_of_cards_gets_natural_and_one_opening(seat, write):
    write("cast/a.png", png(chara=v2()))
    write("cast/b.json", v2(name="Bob", group_only_greetings=["All of you!"]))
    write("cast/c.json", v2())
    write("cast/notes.txt", "not a card")
    table = await seat(files=["cast"])
    assert list(table.state.cast) == ["ann-ré", "bob", "ann-ré-2"]
    assert table.state.config.speaker_strategy == "natural"
    assert await table.texts() == ["All of you!"]


async def test_a_card_can_join_and_the_save_then_needs_it_no_more(seat, write):
    card = write("my cards/Di.png", png(chara=v2(name="Di")))
    await (await seat(save=Path("a.nbot"))).play(r"/join my\ cards/di.PNG")
    card.unlink()
    assert "Di keeps bees" in await (await seat(files=["a.nbot"], save=Path("b.nbot"))).prompt("di")


def test_a_world_file_and_an_embedded_book_read_alike(write):
    shared = {"content": "@@depth 4\nText.", "selectiveLogic": 2}
    world = {"7": {"key": ["a"], "keysecondary": ["b"], "disable": True, "order": 5, **shared}}
    book = [
        {"keys": ["a"], "secondary_keys": ["b"], "enabled": False, "insertion_order": 5, **shared}
    ]
    (entry,) = read_document(write("w.json", json.dumps({"entries": world}))).content
    assert (entry,) == read_card(
        write("c.json", v2(character_book={"entries": book}))
    ).character.lore
    assert (entry.content, entry.enabled, entry.logic) == ("Text.", False, 2)


BAD = {
    "holds no character card": png(),
    "PNG is cut off": png(chara=v2())[:200],
    "JSON is cut off": v2()[:-9],
    "archive is cut off": charx(v2())[:-30],
    "no card.json": charx("{}", "other.json"),
    "limit of 16 MB": charx(" " * 17_000_000),
    "not UTF-8": json.dumps({"name": "林", "first_mes": "你好"}, ensure_ascii=False).encode("gbk"),
    "is not UTF-8": v2().encode("utf-16"),
    "is empty": "",
    "JPEG": b"\xff\xd8\xff\xe0",
    "Nested more": '{"a":' + "[" * 100_000,
    "YAML aliases": "a: &a [1]\nname: *a",
    "not a card, lorebook": '{"name": "pkg", "version": "1", "description": "x"}',
    "nbot import": '{"mes": "hi"}',
}


@pytest.mark.parametrize("cause", BAD)
def test_a_bad_file_names_itself_and_the_cause_and_leaves_no_save(nbot, write, tmp_path, cause):
    status, out, err = nbot("run", write("bad.png", BAD[cause]), "--save", "s.nbot", script="Hi")
    assert (status, out) == (2, "")
    assert "bad.png" in err
    assert cause in err
    assert not list(tmp_path.glob("*nbot*"))


def test_inspect_says_what_is_read_and_ignored(nbot, write):
    (facts,) = objects(nbot("inspect", write("a.png", png(chara=v2(assets=[{}]))), "--json").out)
    assert (facts["kind"], facts["name"], facts["lorebook_entries"]) == ("card", "Ann Ré", 1)
    assert facts["ignored"] == ["assets"]
    assert "Ignored: assets" in nbot("inspect", "a.png").out


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("book.json", '// My book\n{"entries": {"0": {"key": ["a"]}}}', "Line 1 has a comment"),
        ("book.json", '{\n/* mine */ "entries": []}', "Line 2 has a comment"),
        ("a.fountain", "Title: A\n\nRain falls.\n", "No speeches"),
        ("a.txt", "INT. INN - NIGHT\n\nANN\n(low)\nWho: me?\n", "screenplay"),
        ("a.json", "Dear diary:\n- no: no: no", "JSON"),
        ("a.yaml", "name: [Ann", "YAML"),
    ],
)
def test_a_file_that_cannot_be_read_is_refused_with_its_real_cause(nbot, write, name, text, cause):
    status, _, err = nbot("inspect", write(name, text))
    assert (status, cause in err, "YAML" in err) == (2, True, cause == "YAML"), err
