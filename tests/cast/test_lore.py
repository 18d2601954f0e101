import json

import pytest

from nbot.cast.characters import LoreEntry
from nbot.cast.lore import Moment, activate
from nbot.language.text import estimate_tokens
from tests.support.table import scene_with


def fired(text, *entries, budget=100, seed=0):
    found = activate([[LoreEntry(**e) for e in entries]], [text], budget, str, Moment(9, seed))
    return [each.entry.content for each in found.fired]


@pytest.mark.parametrize(
    ("key", "text", "fires"),
    [
        ("ring", "The RING!", True),
        ("ring", "spring", False),
        ("青石", "去青石镇", True),
        ("등대", "등대에 갔다", True),
        ("дракон", "У дракона", True),
        ("goblin", "goblins", False),
        ("a.c", "abc", False),
        ("/dra(gon|ke)/i", "A Drake", True),
        ("/(/", "(", False),
        ("/(a|a)+$/", "a" * 5000 + "!", False),
        ("/((a{999}){999}){999}/", "a", False),
    ],
    ids=lambda value: str(value)[:20],
)
def test_keys_are_words_unless_written_as_a_regex_which_cannot_hang(key, text, fires):
    assert fired(text, {"keys": [key], "content": "x"}) == ["x"] * fires


@pytest.mark.parametrize(
    ("logic", "wanted"),
    [
        (0, [False, True, True]),
        (1, [True, True, False]),
        (2, [True, False, False]),
        (3, [False, False, True]),
    ],
)
def test_secondary_keys_follow_their_logic(logic, wanted):
    entry = {"keys": ["k"], "secondary_keys": ["a", "b"], "logic": logic, "content": "x"}
    assert [bool(fired(text, entry)) for text in ("k", "k a", "k a b")] == wanted


def test_constant_entries_fire_fired_text_fires_more_and_the_budget_holds():
    entries = [
        {"constant": True, "content": "A well."},
        {"keys": ["well"], "content": "It is deep."},
        {"keys": ["well"], "content": "Off.", "enabled": False},
    ]
    assert fired("", *entries) == ["A well.", "It is deep."]
    assert fired("", *entries, budget=3) == ["A well."]


async def test_only_the_last_two_messages_are_scanned(seat):
    table = await seat('[[cast]]\nname="Ann"\n[[lore]]\nkeys=["ring"]\ncontent="Cursed."')
    await table.play("/narrate A ring.", "/narrate Rain.")
    assert "Cursed." in await table.prompt("ann")
    await table.play("/narrate More rain.")
    assert "Cursed." not in await table.prompt("ann")


@pytest.mark.parametrize(("budget", "fits"), [(4400, True), (3600, False)])
async def test_lore_takes_at_most_a_quarter_of_the_budget(seat, budget, fits):
    content = "a" * next(n for n in range(9000) if estimate_tokens("a" * n) == 1000)
    table = await seat(f'[[cast]]\nname="Ann"\n[[lore]]\nconstant=true\ncontent="{content}"')
    await table.play(f"/set token_budget {budget}")
    assert (content in await table.prompt("ann")) is fits


def test_the_last_of_many_regex_keys_still_matches():
    entries = [{"keys": [f"/word{n}s?\\b/i"], "content": str(n)} for n in range(4000)]
    assert fired("A long tale. " * 200 + "WORD3999", *entries) == ["3999"]


async def test_keys_that_are_given_up_on_are_named_and_cost_the_others_nothing(seat):
    slow = "".join(f'[[lore]]\nkeys=["/(a|a)+{n}?$/"]\ncontent="Slow."\n' for n in range(200))
    table = await seat(f'[[cast]]\nname="Ann"\n{slow}[[lore]]\nkeys=["/ri.g/"]\ncontent="Cursed."')
    await table.play("/narrate A ring.")
    assert "/(a|a)+0?$/" in (await table.play("a" * 60 + "! ring")).notices
    assert "Cursed." in await table.prompt("ann")


WELL = {"constant": True, "content": "A well."}
DEEP = {"keys": ["well"], "content": "Deep."}


@pytest.mark.parametrize(
    ("text", "entries", "wanted"),
    [
        ("goblins", [{"keys": ["goblin"], "content": "x", "whole_words": False}], ["x"]),
        ("", [WELL | {"prevent_recursion": True}, DEEP], ["A well."]),
        ("", [WELL, DEEP | {"exclude_recursion": True}], ["A well."]),
        ("well", [DEEP | {"delay_until_recursion": 1}], []),
        ("", [WELL, DEEP | {"delay_until_recursion": 1}], ["A well.", "Deep."]),
        ("well", [DEEP | {"scan_depth": 0}], []),
        ("well", [DEEP | {"delay": 10}], []),
        ("well", [WELL | {"order": 1}, DEEP | {"order": 2}], ["Deep.", "A well."]),
        (
            "well",
            [WELL | {"groups": ["g"]}, DEEP | {"groups": ["g"], "group_override": True}],
            ["Deep."],
        ),
    ],
)
def test_an_entrys_switches_are_honoured(text, entries, wanted):
    assert fired(text, *entries) == wanted


def test_dice_and_groups_follow_their_odds():
    rolls = [fired("", WELL | {"probability": 25}, seed=seed) for seed in range(400)]
    assert 70 < sum(map(len, rolls)) < 130
    group = [
        WELL | {"groups": ["g"], "group_weight": 300},
        WELL | {"groups": ["g"], "content": "B"},
    ]
    winners = [tuple(fired("", *group, seed=seed)) for seed in range(400)]
    assert set(winners) == {("A well.",), ("B",)}
    assert 70 < winners.count(("B",)) < 130


@pytest.mark.parametrize(("excludes", "reached"), [(False, ["bram"]), (True, ["ann"])])
async def test_a_character_filter_keeps_a_secret(seat, write, excludes, reached):
    only = {"names": ["Bram"], "tags": [], "isExclude": excludes}
    entry = {"key": [], "constant": True, "content": "Walrus.", "characterFilter": only}
    write("w.json", json.dumps({"entries": {"0": entry}}))
    table = await seat('lorebooks = ["w.json"]\n[[cast]]\nname="Ann"\n[[cast]]\nname="Bram"')
    assert [w for w in ("ann", "bram", "narrator") if "Walrus" in await table.prompt(w)] == reached


async def test_sticky_and_cooldown_count_messages_and_rewind(seat):
    entry = 'keys=["ring"]\ncontent="Cursed."\nsticky=4\ncooldown=4\nscan_depth=1'
    table = await seat(scene_with("Ann", more=f"[[lore]]\n{entry}"))
    lines = ["A ring.", "Rain.", "A ring.", "A ring.", "A ring."]
    causes = [[f.cause for f in (await table.play(line)).replies[0].lore] for line in lines]
    assert causes == [["key"], ["sticky"], [], [], ["key"]]
    assert 'by the key "ring"' in (await table.play("/lore")).report
    await table.play(*["/undo"] * 5)
    assert "Cursed." not in await table.prompt("ann")
